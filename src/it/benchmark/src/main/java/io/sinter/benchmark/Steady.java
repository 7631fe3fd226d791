package io.sinter.benchmark;

import io.sinter.benchmark.SparkReader.Query;
import io.sinter.benchmark.SparkReader.Scan;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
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

  private static final String REQUEST = "sinter.request.benchmark";

  /** How long the job gets to clear the last equality deletes. */
  private static final Duration DRAIN = Duration.ofMinutes(1);

  /** The share of the run that the long rewrite takes: five minutes of 500 commits. */
  private static final double REWRITE_SHARE = 0.6;

  private record Sample(int commit, Snapshot snapshot, Rows model, long ingested, long written) {}

  private final Fixture fixture;
  private final Settings settings;
  private final List<String> notes;
  private final Table table;
  private final Orders orders;
  private long startMillis;
  private long requestedMillis;

  Steady(Fixture fixture, Settings settings, List<String> notes) {
    this.fixture = fixture;
    this.settings = settings;
    this.notes = notes;
    this.table = Tables.load(fixture.location());
    this.orders = Orders.of(table);
  }

  static String[] eagerOptions() {
    return new String[] {
      "poll-interval=1s", "min-commit-interval=1s", "equality-delete-file-threshold=1"
    };
  }

  Run run(Case work) throws IOException {
    List<Sample> samples;
    Child sinter = Engine.SINTER.start(work, fixture.location(), fileSystem(work), settings);
    try (sinter) {
      Duration limit = Duration.ofMinutes(settings.timeoutMinutes);
      if (work != Case.STEADY) {
        // Or the first deletes would wait for the job to start.
        orders.change(Tables.scaled(5_000, settings.scale));
        Tables.await(table, Tables::hasNoEqualityDeletes, sinter, limit);
      }
      startMillis = System.currentTimeMillis();
      samples = ingest(work, sinter);
      if (work != Case.STEADY) {
        Tables.await(table, each -> !each.properties().containsKey(REQUEST), sinter, limit);
        Tables.await(table, Tables::hasNoEqualityDeletes, sinter, DRAIN);
      }
    }
    table.refresh();
    describeLifetimes(work, System.currentTimeMillis());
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
        commits.stream().mapToLong(each -> Tables.summary(each, "sinter.bytes-read")).sum(),
        written,
        FileCounts.of(table, table.currentSnapshot()),
        scanSeconds);
  }

  /** The first eighth of a partition's bytes is free, which covers every other file. */
  private Map<String, String> fileSystem(Case work) {
    long size = pristine(SnapshotSummary.TOTAL_FILE_SIZE_PROP);
    return work == Case.STEADY_REWRITE
        ? PacedFileSystem.settings(
            size / 8 / Tables.BUCKETS,
            (long) ((size - size / 8.0) / (REWRITE_SHARE * settings.commits)))
        : AtomicFileSystem.SETTINGS;
  }

  private void describeLifetimes(Case work, long endMillis) throws IOException {
    DeleteLifetimes lifetimes = new DeleteLifetimes(table, fixture.snapshotId(), endMillis);
    String target = work == Case.STEADY ? "" : " (target: 10 s at the 95th)";
    notes.add(lifetimes.describe(startMillis, endMillis) + target);
    if (work == Case.STEADY_REWRITE) {
      long finished = rewriteFinishedMillis();
      notes.add(
          "the rewrite took %d s, in which %s%s"
              .formatted(
                  (finished - requestedMillis) / 1000,
                  lifetimes.describe(requestedMillis, finished),
                  target));
    }
  }

  /** When the last of the table's first files was replaced. */
  private long rewriteFinishedMillis() {
    Set<String> left = new HashSet<>();
    table
        .snapshot(fixture.snapshotId())
        .addedDataFiles(table.io())
        .forEach(file -> left.add(file.location()));
    for (Snapshot commit : Tables.sinterSnapshots(table)) {
      commit.removedDataFiles(table.io()).forEach(file -> left.remove(file.location()));
      if (left.isEmpty()) {
        return commit.timestampMillis();
      }
    }
    throw new RunFailure("The rewrite did not finish: %d of the first files are left", left.size());
  }

  private List<Sample> ingest(Case work, Child sinter) throws IOException {
    List<Sample> samples = new ArrayList<>();
    long ingested = 0;
    double cpuBefore = sinter.cpuSeconds();
    long start = System.nanoTime();
    for (int commit = 1; commit <= settings.commits; commit++) {
      if (!sinter.runsAfter(Duration.ofSeconds(commit).minusNanos(System.nanoTime() - start))) {
        throw new RunFailure("Sinter stopped before commit %d. See %s", commit, sinter.log());
      }
      if (work == Case.STEADY_REWRITE && commit == settings.commits / 10 + 1) {
        table.updateProperties().set(REQUEST, "optimize").commit();
        requestedMillis = System.currentTimeMillis();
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
    notes.add(
        "Sinter used %s of a core during the commits%s"
            .formatted(
                Report.number(
                    (sinter.cpuSeconds() - cpuBefore) / ((System.nanoTime() - start) / 1e9)),
                work == Case.STEADY_EAGER ? " (target: at most 0.5)" : ""));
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
