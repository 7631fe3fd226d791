package io.sinter.benchmark;

import java.nio.file.Path;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * An engine's runs of one case, as kept in the work directory.
 *
 * @param notes what the last run had to say besides its figures
 * @param failure why the last run, which is not among the runs, failed
 */
record Result(
    String finished,
    String heap,
    List<String> options,
    List<Run> runs,
    List<String> notes,
    @Nullable String failure) {

  static Path file(Case work, Engine engine, Settings settings) {
    String jvm = settings.jvmDefaults && engine.isSinter() ? ".jvm-defaults" : "";
    return settings
        .work()
        .resolve("results/scale-" + settings.scaleName() + "-slots-" + settings.slots)
        .resolve(work.asRunBy(engine) + "." + engine + jvm + ".json");
  }

  double median(ToDoubleFunction<Run> figure) {
    double[] sorted = runs.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
