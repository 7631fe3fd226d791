package io.sinter.benchmark;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.expressions.Expressions;

/** The continuous job moves an unpartitioned table into 16 buckets, beside a Flink upsert sink. */
final class Migration {
  private static final Duration DRAIN = Duration.ofMinutes(3);
  private static final Duration BEFORE_CHANGE = Duration.ofSeconds(15);
  private static final int SECONDS = 90;

  private final Fixture fixture;
  private final Settings settings;
  private final List<String> notes;
  private final Table table;

  Migration(Fixture fixture, Settings settings, List<String> notes) {
    this.fixture = fixture;
    this.settings = settings;
    this.notes = notes;
    this.table = Tables.load(fixture.location());
  }

  static String[] options() {
    return new String[] {"poll-interval=1s", "min-commit-interval=5s", "migrate-spec=true"};
  }

  Run run() throws IOException {
    Orders orders = Orders.of(table);
    int keys = Tables.scaled(5_000, settings.scale);
    Child sinter =
        Engine.SINTER.start(Case.MIGRATE, fixture.location(), AtomicFileSystem.SETTINGS, settings);
    try (sinter) {
      // The sink keeps the spec with which it started.
      CompletableFuture<Long> changed =
          CompletableFuture.supplyAsync(
              this::changeSpec,
              CompletableFuture.delayedExecutor(BEFORE_CHANGE.toSeconds(), TimeUnit.SECONDS));
      UpsertSink.run(table, orders, SnapshotRef.MAIN_BRANCH, keys, SECONDS);
      table.refresh();
      describeMove(changed.join());
      if (!Tables.await(table, Migration::hasMoved, sinter, DRAIN)) {
        throw new RunFailure("Files of the old spec are left. See %s", sinter.log());
      }
      orders.check(fixture.location(), "after the move", settings);
      UpsertSink.run(table, orders, SnapshotRef.MAIN_BRANCH, keys, SECONDS / 3);
    }
    table.refresh();
    List<Snapshot> commits = Tables.sinterSnapshots(table);
    Child.Exit exit = sinter.usage();
    double scan = orders.check(fixture.location(), "after upserts in the new spec", settings);
    notes.add("Spark reads the model's rows after the move, and after upserts in the new spec");
    return new Run(
        Double.NaN,
        exit.seconds(),
        exit.cpuSeconds(),
        exit.peakBytes(),
        commits.stream().mapToLong(each -> Tables.summary(each, "sinter.bytes-read")).sum(),
        Tables.addedBytes(commits),
        FileCounts.of(table, table.currentSnapshot()),
        scan);
  }

  private long changeSpec() {
    for (int attempt = 1; ; attempt++) {
      try {
        Tables.load(fixture.location())
            .updateSpec()
            .addField(Expressions.bucket("o_orderkey", 16))
            .commit();
        return System.currentTimeMillis();
      } catch (CommitFailedException lostRace) {
        if (attempt == 10) {
          throw lostRace;
        }
      }
    }
  }

  private void describeMove(long changedMillis) {
    List<Snapshot> all = Tables.snapshotsAfter(table, fixture.snapshotId());
    long firstRows =
        Tables.summary(table.snapshot(fixture.snapshotId()), SnapshotSummary.TOTAL_RECORDS_PROP);
    Snapshot move =
        all.stream()
            .filter(
                each ->
                    Tables.isSinters(each)
                        && each.dataManifests(table.io()).stream()
                            .anyMatch(manifest -> manifest.partitionSpecId() > 0))
            .filter(each -> Tables.summary(each, SnapshotSummary.DELETED_RECORDS_PROP) >= firstRows)
            .findFirst()
            .orElseThrow(() -> new RunFailure("The first rows were not moved while the sink ran"));
    long meanwhile =
        all.stream()
            .filter(
                each -> !Tables.isSinters(each) && each.sequenceNumber() < move.sequenceNumber())
            .filter(
                each ->
                    each.sequenceNumber() > Tables.summary(move, "sinter.source-sequence-number"))
            .count();
    notes.add(
        "%d rows were moved %s s after the spec changed, over %d commits of the sink"
            .formatted(
                Tables.summary(move, "sinter.rows"),
                Report.number((move.timestampMillis() - changedMillis) / 1e3),
                meanwhile));
  }

  private static boolean hasMoved(Table table) {
    return table.currentSnapshot().dataManifests(table.io()).stream()
        .noneMatch(
            manifest ->
                manifest.partitionSpecId() == 0
                    && (manifest.hasAddedFiles() || manifest.hasExistingFiles()));
  }
}
