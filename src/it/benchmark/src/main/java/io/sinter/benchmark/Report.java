package io.sinter.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Prints medians and ratios from the stored results, and marks those of earlier invocations. */
final class Report {
  private static final String ROW = "  %-8s %4s %5s %8s %9s %7s %8s %8s %10s %7s  %s%n";

  private final Settings settings;
  private final Set<Path> fresh;
  private boolean earlierShown;

  Report(Settings settings, Set<Path> fresh) {
    this.settings = settings;
    this.fresh = fresh;
  }

  void print(List<Case> cases) throws IOException {
    System.out.printf(
        "%nScale %s, %d slots, %d processors%s. Medians.%n",
        settings.scaleName(),
        settings.slots,
        Runtime.getRuntime().availableProcessors(),
        settings.jvmDefaults ? ", Sinter with the JVM's defaults" : "");
    System.out.printf(
        ROW,
        "engine",
        "runs",
        "heap",
        "work s",
        "process s",
        "CPU s",
        "peak MB",
        "read MB",
        "written MB",
        "scan s",
        "data/position/equality files");
    for (Case work : cases) {
      print(work);
    }
    if (earlierShown) {
      System.out.println(
          "\n* From an earlier invocation, perhaps under another load. Quote no ratio that uses it.");
    }
  }

  static String number(double value) {
    return Double.isNaN(value) ? "-" : String.format(Locale.ROOT, "%.2f", value);
  }

  private void print(Case work) throws IOException {
    System.out.printf("%n%s%n", work);
    Map<Engine, Result> finished = new TreeMap<>();
    for (Engine engine : work.engines()) {
      Result result = stored(work, engine);
      if (result != null) {
        print(work, engine, result);
        if (result.failure() == null) {
          finished.put(engine, result);
        }
      }
    }
    Result sinter = finished.remove(Engine.SINTER);
    if (sinter == null) {
      return;
    }
    finished.forEach((peer, result) -> printRatios(peer + mark(work, peer), result, sinter));
    finished.remove(Engine.BASELINE);
    Result amoro = finished.remove(Engine.AMORO);
    if (amoro != null && work.targetOverAmoro(settings) > 0) {
      printSpeedUp("Amoro", amoro.median(Run::seconds), sinter, work.targetOverAmoro(settings));
    }
    if (work.target() > 0 && !finished.isEmpty()) {
      double fastest =
          finished.values().stream()
              .mapToDouble(peer -> peer.median(Run::seconds))
              .min()
              .orElseThrow();
      printSpeedUp("the faster of Spark and Flink", fastest, sinter, work.target());
    }
    if (work.clears() && work != Case.CLEAR_1M) {
      printGrowth(work, sinter);
    }
    Case local = work.withoutLatency().orElse(null);
    Result baseline = local == null ? null : stored(local, Engine.SINTER);
    if (baseline != null && baseline.failure() == null) {
      System.out.printf(
          "  %sx Sinter's time on the local disk%s; target at most 2x%n",
          number(sinter.median(Run::seconds) / baseline.median(Run::seconds)),
          mark(local, Engine.SINTER));
    }
  }

  private static void printSpeedUp(String peer, double seconds, Result sinter, double target) {
    double speedUp = seconds / sinter.median(Run::seconds);
    System.out.printf(
        "  %sx as fast as %s; target %sx %s%n",
        number(speedUp), peer, target, speedUp >= target ? "met" : "MISSED");
  }

  private void printGrowth(Case work, Result large) throws IOException {
    Result small = stored(Case.CLEAR_1M, Engine.SINTER);
    if (small != null && small.failure() == null) {
      double bytes = large.median(Run::bytesRead) / small.median(Run::bytesRead);
      double cpu = large.median(Run::cpuSeconds) / small.median(Run::cpuSeconds);
      String verdict = Math.max(bytes, cpu) <= 2 ? "met" : "MISSED";
      System.out.printf(
          "  %sx the bytes read and %sx the CPU of %s%s%s%n",
          number(bytes),
          number(cpu),
          Case.CLEAR_1M,
          mark(Case.CLEAR_1M, Engine.SINTER),
          work == Case.CLEAR_10M ? "; target at most 2x " + verdict : "");
    }
  }

  private void print(Case work, Engine engine, Result result) {
    String mark = mark(work, engine);
    String when = mark.isEmpty() ? "" : "  (" + result.finished() + ")";
    if (result.failure() != null) {
      System.out.printf("  %-8s FAILED: %s%s%n", engine + mark, result.failure(), when);
    } else {
      System.out.printf(
          ROW,
          engine + mark,
          result.runs().size(),
          result.heap(),
          number(result.median(Run::seconds)),
          number(result.median(Run::processSeconds)),
          number(result.median(Run::cpuSeconds)),
          Math.round(result.median(Run::peakBytes) / 1e6),
          number(
              result.median(Run::bytesRead) > 0 ? result.median(Run::bytesRead) / 1e6 : Double.NaN),
          number(result.median(Run::bytesWritten) / 1e6),
          number(result.median(Run::scanSeconds)),
          result.runs().get(result.runs().size() - 1).files() + when);
    }
    result.options().forEach(option -> System.out.println("           with " + option));
    result.notes().forEach(note -> System.out.println("           " + note));
  }

  private static void printRatios(String name, Result peer, Result sinter) {
    Function<ToDoubleFunction<Run>, String> ratio =
        figure -> number(peer.median(figure) / sinter.median(figure));
    System.out.printf(
        ROW,
        name,
        "/",
        "ours",
        ratio.apply(Run::seconds),
        ratio.apply(Run::processSeconds),
        ratio.apply(Run::cpuSeconds),
        ratio.apply(Run::peakBytes),
        peer.median(Run::bytesRead) > 0 ? ratio.apply(Run::bytesRead) : "-",
        ratio.apply(Run::bytesWritten),
        ratio.apply(Run::scanSeconds),
        "");
  }

  private String mark(Case work, Engine engine) {
    boolean earlier = !fresh.contains(Result.file(work, engine, settings));
    earlierShown |= earlier;
    return earlier ? "*" : "";
  }

  private @Nullable Result stored(Case work, Engine engine) throws IOException {
    Path file = Result.file(work, engine, settings);
    return Files.exists(file) ? Json.read(file, Result.class) : null;
  }
}
