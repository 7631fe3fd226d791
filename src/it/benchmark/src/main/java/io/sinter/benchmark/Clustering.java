package io.sinter.benchmark;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types;

/** The continuous job keeps a table sorted, beside one append a second in random key order. */
final class Clustering {
  private static final int ROWS_PER_COMMIT = 10_000;
  private static final Duration DRAIN = Duration.ofMinutes(3);

  private final Fixture fixture;
  private final Settings settings;
  private final List<String> notes;
  private final Table table;
  private final int rowsPerCommit;
  private final int keys;

  Clustering(Fixture fixture, Settings settings, List<String> notes) {
    this.fixture = fixture;
    this.settings = settings;
    this.notes = notes;
    this.table = Tables.load(fixture.location());
    this.rowsPerCommit = Tables.scaled(ROWS_PER_COMMIT, settings.scale);
    this.keys = rowsPerCommit * settings.commits;
  }

  static String[] options() {
    return new String[] {"poll-interval=1s", "min-commit-interval=1s", "cluster-after=20s"};
  }

  Run run() throws IOException {
    Orders orders = Orders.unwritten(table, keys);
    long ingested = 0;
    Child sinter =
        Engine.SINTER.start(Case.CLUSTER, fixture.location(), AtomicFileSystem.SETTINGS, settings);
    try (sinter) {
      // Or the first appends would wait for the job to start.
      table.updateProperties().set("sinter.request.ready", "compact").commit();
      Tables.await(
          table, each -> !each.properties().containsKey("sinter.request.ready"), sinter, DRAIN);
      List<Integer> shuffled = new ArrayList<>(IntStream.range(0, keys).boxed().toList());
      Collections.shuffle(shuffled, new Random(1));
      long start = System.nanoTime();
      for (int commit = 0; commit < settings.commits; commit++) {
        if (!sinter.runsAfter(Duration.ofSeconds(commit).minusNanos(System.nanoTime() - start))) {
          throw new RunFailure("Sinter stopped before commit %d. See %s", commit, sinter.log());
        }
        ingested +=
            orders.append(shuffled.subList(commit * rowsPerCommit, (commit + 1) * rowsPerCommit));
      }
      if (!Tables.await(table, each -> mostFiles(each.currentSnapshot()) == 1, sinter, DRAIN)) {
        throw new RunFailure("A point query still plans several files. See %s", sinter.log());
      }
    }
    List<Snapshot> commits = Tables.sinterSnapshots(table);
    long written =
        commits.stream().mapToLong(each -> Tables.summary(each, "sinter.bytes-written")).sum();
    describe(commits.size(), (double) written / ingested);
    Child.Exit exit = sinter.usage();
    return new Run(
        Double.NaN,
        exit.seconds(),
        exit.cpuSeconds(),
        exit.peakBytes(),
        commits.stream().mapToLong(each -> Tables.summary(each, "sinter.bytes-read")).sum(),
        written,
        FileCounts.of(table, table.currentSnapshot()),
        settings.skipCheck
            ? Double.NaN
            : orders.check(fixture.location(), "at the head", settings));
  }

  private void describe(int commits, double amplification) throws IOException {
    IntSummaryStatistics planned =
        Tables.snapshotsAfter(table, fixture.snapshotId()).stream()
            .mapToInt(this::mostFiles)
            .summaryStatistics();
    notes.add(
        "over all %d snapshots a point query plans %s files on average and %d at most (target: 10), and 1 once quiet"
            .formatted(planned.getCount(), Report.number(planned.getAverage()), planned.getMax()));
    notes.add(
        "%d commits wrote %s bytes per byte ingested (target: at most 8)"
            .formatted(commits, Report.number(amplification)));
    List<String> compact =
        List.of(
            settings.launcher(Engine.SINTER).toString(),
            "compact",
            fixture.location().toString(),
            "--json");
    int again =
        Child.start(settings, "cluster-again", compact, Map.of())
            .await()
            .json()
            .required("commits")
            .asInt();
    if (again > 0) {
      throw new RunFailure("A second pass made %d commits", again);
    }
    notes.add("a second pass commits nothing");
  }

  /** For keys across the range, in each of the partitions. */
  private int mostFiles(Snapshot snapshot) {
    Map<Integer, Integer> seen = new HashMap<>();
    Function<Long, Integer> bucket =
        Transforms.<Long>bucket(Tables.BUCKETS).bind(Types.LongType.get());
    Random random = new Random(snapshot.sequenceNumber());
    while (seen.size() < Tables.BUCKETS) {
      long key = random.nextInt(keys);
      seen.computeIfAbsent(
          bucket.apply(key),
          first ->
              PointQueries.files(table, snapshot.snapshotId(), Expressions.equal("o_orderkey", key))
                  .size());
    }
    return Collections.max(seen.values());
  }
}
