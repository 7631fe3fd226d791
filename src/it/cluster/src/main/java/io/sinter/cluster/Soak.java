package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cluster.FlinkCluster.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;

/** Watches Sinter's processes and its tables for a long time, and requires them to stay level. */
record Soak(Stack stack, Writer writer) {
  private static final List<String> TABLES = List.of(Lake.ORDERS, Lake.ACCOUNTS);
  private static final int OUTAGE_EVERY_MINUTES = 10;

  /** Sums over the JobManager and both TaskManagers, or over both tables. */
  private enum Figure {
    HEAP_MB(10),
    THREADS(10),
    OPEN_FILES(20),
    TEMP_FILES(4),
    DATA_FILES(20),
    DELETE_FILES(40);

    /** How far it may rise by chance, beyond a tenth of itself. */
    private final long noise;

    Figure(long noise) {
      this.noise = noise;
    }
  }

  void run(int minutes) throws Exception {
    List<Map<Figure, Long>> samples = new ArrayList<>();
    Instant start = Instant.now();
    for (int minute = 1; minute <= minutes; minute++) {
      Thread.sleep(
          Math.max(0, Duration.between(Instant.now(), start.plusSeconds(60L * minute)).toMillis()));
      samples.add(sample());
      Waiting.say("minute %d: %s", minute, samples.get(minute - 1));
      for (String table : TABLES) {
        // Sinter's own vacuum keeps a day of history, which would still be growing.
        long cutoff = System.currentTimeMillis() - Duration.ofMinutes(5).toMillis();
        Waiting.until(
            "snapshots expire",
            () -> {
              stack.lake().table(table).expireSnapshots().expireOlderThan(cutoff).commit();
              return true;
            });
      }
      if (minute % OUTAGE_EVERY_MINUTES == OUTAGE_EVERY_MINUTES / 2) {
        new Faults(stack, writer).restartCatalog();
        writer.checkLastCompaction(Lake.ACCOUNTS);
      }
    }
    assertThat(stack.application().failures(Stack.JOB)).as("restarts of the job").isEmpty();
    Waiting.say("Sinter made %d commits", Monitoring.total(stack.application(), "commits"));
    assertLevel(samples.subList(minutes / 6, minutes));
  }

  /** Compares the first and last thirds, by their medians. */
  private static void assertLevel(List<Map<Figure, Long>> warm) {
    int third = warm.size() / 3;
    SoftAssertions all = new SoftAssertions();
    for (Figure figure : Figure.values()) {
      List<Long> values = warm.stream().map(sample -> sample.get(figure)).toList();
      long early = median(values.subList(0, third));
      long late = median(values.subList(values.size() - third, values.size()));
      Waiting.say(
          "%s: %d early, %d late, %d at most", figure, early, late, Collections.max(values));
      all.assertThat(late).as("%s", figure).isLessThanOrEqualTo(early + early / 10 + figure.noise);
    }
    all.assertAll();
  }

  private static long median(List<Long> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }

  private Map<Figure, Long> sample() throws IOException, InterruptedException {
    Map<Figure, Long> sample = new EnumMap<>(Figure.class);
    assertThat(stack.application().nodes()).hasSize(3);
    for (Node node : stack.application().nodes()) {
      long pid = node.child().process().pid();
      sample.merge(Figure.THREADS, count(Files.list(Path.of("/proc/" + pid, "task"))), Long::sum);
      sample.merge(Figure.OPEN_FILES, count(Files.list(Path.of("/proc/" + pid, "fd"))), Long::sum);
      // Last, because it collects garbage, which may close what was left open.
      sample.merge(Figure.HEAP_MB, liveBytes(pid) >> 20, Long::sum);
    }
    sample.put(Figure.TEMP_FILES, temporaryFiles());
    for (String table : TABLES) {
      sample.merge(Figure.DATA_FILES, stack.lake().files(table, "data"), Long::sum);
      sample.merge(Figure.DELETE_FILES, stack.lake().files(table, "delete"), Long::sum);
    }
    return sample;
  }

  private long temporaryFiles() throws IOException {
    return count(Files.list(stack.application().home().temporary()));
  }

  private long liveBytes(long pid) throws IOException, InterruptedException {
    String histogram =
        stack
            .processes()
            .start(
                "heap-" + pid,
                Map.of(),
                List.of(Processes.jdkTool("jcmd"), pid, "GC.class_histogram"))
            .expect(0)
            .strip();
    return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
  }

  private static long count(Stream<Path> files) {
    try (files) {
      return files.count();
    }
  }
}
