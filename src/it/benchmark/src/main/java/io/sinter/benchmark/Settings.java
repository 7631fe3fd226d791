package io.sinter.benchmark;

import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that every case shares. */
final class Settings {
  static final Path ROOT = Path.of(System.getProperty("sinter.root", "")).toAbsolutePath();

  @Option(names = "--work", description = "Directory for tables, logs and results.")
  private Path work = ROOT.resolve("src/it/benchmark/target/work");

  @Option(
      names = "--baseline",
      paramLabel = "CHECKOUT",
      description = "Another checkout of Sinter, to run as the engine 'baseline'.")
  @Nullable Path baseline;

  @Option(names = "--scale", description = "Multiplies every table's rows.")
  double scale = 1;

  @Option(names = "--slots", description = "Task slots, or Spark's threads.")
  int slots = 2;

  @Option(names = "--heap", description = "Sinter's heap. Default: 1g, and 512m for wide-keys.")
  @Nullable String heap;

  @Option(
      names = "--jvm-defaults",
      description = "Give Sinter the JVM's own compiler and collector, as a Flink cluster does.")
  boolean jvmDefaults;

  @Option(names = "--peer-heap", description = "The heap of the other engines.")
  String peerHeap = "4g";

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A further option for Sinter.")
  List<String> options = new ArrayList<>();

  @Option(
      names = "--skip-check",
      description = "Do not read the rows afterwards. The results say so.")
  boolean skipCheck;

  @Option(
      names = "--check-old-snapshot",
      description = "Also read the snapshot from before the run.")
  boolean checkOldSnapshot;

  @Option(names = "--commits", description = "Upsert commits in the steady cases, one a second.")
  int commits = 500;

  @Option(names = "--timeout-minutes", description = "Limit for each process.")
  int timeoutMinutes = 60;

  Path work() {
    return work.toAbsolutePath().normalize();
  }

  String scaleName() {
    return BigDecimal.valueOf(scale).stripTrailingZeros().toPlainString();
  }

  Path launcher(Engine engine) {
    Path checkout = engine == Engine.BASELINE ? Objects.requireNonNull(baseline) : ROOT;
    return checkout.toAbsolutePath().resolve("bin/sinter");
  }

  static Path classes(String module) {
    return ROOT.resolve("src/it/" + module + "/target/classes");
  }

  /** The command that starts a main class of the benchmark or spark module. */
  List<String> java(String module, String maxHeap, String mainClass) throws IOException {
    String classPath =
        String.join(
            File.pathSeparator,
            classes("benchmark").toString(),
            classes("spark").toString(),
            Files.readString(classes(module).resolveSibling("classpath")).strip());
    return jvm(maxHeap, classPath, mainClass);
  }

  static List<String> jvm(String maxHeap, String classPath, String mainClass) {
    return new ArrayList<>(
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx" + maxHeap,
            "@" + ROOT.resolve("src/it/jvm.options"),
            "-cp",
            classPath,
            mainClass));
  }
}
