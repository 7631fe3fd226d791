package io.sinter.benchmark;

import io.sinter.benchmark.SparkReader.Query;
import io.sinter.benchmark.SparkReader.Scan;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;

/**
 * The continuous job beside one upsert commit a second. Scans are timed afterwards, by time travel
 * to sampled snapshots, so that they take no CPU from the job.
 */
final class Steady {
  private static final int SAMPLES = 10;
  private static final int FULL_REWRITE_EVERY = 20;

  private record Sample(int commit, Snapshot snapshot, Rows model, long ingested, long written) {}

  private final Fixture fixture;
  private final Settings settings;
  private final List<String> notes;
  private final Table table;
  private final Orders orders;

  Steady(Fixture fixture, Settings settings, List<String> notes) {
    this.fixture = fixture;
    this.settings = settings;
    this.notes = notes;
    this.table = Tables.load(fixture.location());
    this.orders = new Orders(table, Math.toIntExact(pristine(SnapshotSummary.TOTAL_RECORDS_PROP)));
  }

  Run run() throws IOException {
    List<Sample> samples;
    Child sinter =
        Engine.SINTER.start(Case.STEADY, fixture.location(), AtomicFileSystem.SETTINGS, settings);
    try (sinter) {
      samples = ingest(sinter);
    }
    table.refresh();
    List<Snapshot> commits = Tables.sinterSnapshots(table);
    if (commits.isEmpty()) {
      throw new RunFailure("Sinter never committed");
    }
    Sample last = samples.get(samples.size() - 1);
    long written = Tables.addedBytes(commits);
    // Few rows are deleted for good, so each full rewrite would write about the first size again.
    double fullRewrites =
        pristine(SnapshotSummary.TOTAL_FILE_SIZE_PROP)
            * (double) settings.commits
            / FULL_REWRITE_EVERY;
    notes.add(
        String.format(
            Locale.ROOT,
            "%d commits wrote %.2f bytes per byte ingested, %.3f of a full rewrite every %d commits (target: at most 0.2)",
            commits.size(),
            (double) written / last.ingested(),
            written / fullRewrites,
            FULL_REWRITE_EVERY));
    double scanSeconds = describe(samples);
    Child.Exit exit = sinter.usage();
    return new Run(
        Double.NaN,
        exit.seconds(),
        exit.cpuSeconds(),
        exit.peakBytes(),
        written,
        FileCounts.of(table, table.currentSnapshot()),
        scanSeconds);
  }

  private List<Sample> ingest(Child sinter) throws IOException {
    List<Sample> samples = new ArrayList<>();
    long ingested = 0;
    long start = System.nanoTime();
    for (int commit = 1; commit <= settings.commits; commit++) {
      if (!sinter.runsAfter(Duration.ofSeconds(commit).minusNanos(System.nanoTime() - start))) {
        throw new RunFailure("Sinter stopped before commit %d. See %s", commit, sinter.log());
      }
      ingested += orders.change(Tables.scaled(5_000, settings.scale));
      if (commit % Math.max(1, settings.commits / SAMPLES) == 0 || commit == settings.commits) {
        samples.add(
            new Sample(
                commit,
                table.currentSnapshot(),
                orders.model(),
                ingested,
                Tables.addedBytes(Tables.sinterSnapshots(table))));
      }
    }
    return samples;
  }

  /** Checks the samples and the head, notes a line for each sample, and returns the head's time. */
  private double describe(List<Sample> samples) throws IOException {
    List<Scan> scans = settings.skipCheck ? List.of() : scan(samples);
    notes.add("commit  data/position/equality files  ingested MB  written MB  scan s");
    for (int i = 0; i < samples.size(); i++) {
      Sample sample = samples.get(i);
      notes.add(
          String.format(
              Locale.ROOT,
              "%6d  %28s  %11.1f  %10.1f  %6s",
              sample.commit(),
              FileCounts.of(table, sample.snapshot()),
              sample.ingested() / 1e6,
              sample.written() / 1e6,
              Report.number(scans.isEmpty() ? Double.NaN : scans.get(i).seconds())));
    }
    return scans.isEmpty() ? Double.NaN : scans.get(samples.size()).seconds();
  }

  private List<Scan> scan(List<Sample> samples) throws IOException {
    List<Query> queries = new ArrayList<>();
    for (Sample sample : samples) {
      long snapshotId = sample.snapshot().snapshotId();
      queries.add(
          queries.isEmpty()
              ? Query.timed(snapshotId, Orders.FINGERPRINT)
              : Query.once(snapshotId, Orders.FINGERPRINT));
    }
    queries.add(Query.once(table.currentSnapshot().snapshotId(), Orders.FINGERPRINT));
    List<Scan> scans = SparkReader.read(fixture.location(), queries, settings);
    for (int i = 0; i < samples.size(); i++) {
      scans
          .get(i)
          .rows()
          .require(samples.get(i).model(), "after commit " + samples.get(i).commit());
    }
    scans.get(samples.size()).rows().require(orders.model(), "at the head");
    return scans;
  }

  private long pristine(String key) {
    return Tables.summary(table.snapshot(fixture.snapshotId()), key);
  }
}
