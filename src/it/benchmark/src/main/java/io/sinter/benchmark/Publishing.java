package io.sinter.benchmark;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/** The continuous job publishes main, beside a Flink upsert sink that commits to a branch. */
final class Publishing {
  static final String SOURCE = "ingest";
  private static final Duration DRAIN = Duration.ofMinutes(2);

  private final Fixture fixture;
  private final Settings settings;
  private final List<String> notes;
  private final Table table;
  private final Orders orders;

  Publishing(Fixture fixture, Settings settings, List<String> notes) {
    this.fixture = fixture;
    this.settings = settings;
    this.notes = notes;
    this.table = Tables.load(fixture.location());
    this.orders = Orders.of(table);
  }

  static String[] options() {
    return new String[] {
      "poll-interval=1s", "branch=" + SOURCE, "publish-to=main", "publish-interval=2s"
    };
  }

  /** Oldest first. */
  static List<Snapshot> publications(Table table) {
    List<Snapshot> all = new ArrayList<>();
    SnapshotUtil.currentAncestors(table).forEach(all::add);
    all.removeIf(each -> !Tables.isSinters(each));
    Collections.reverse(all);
    return all;
  }

  private static long sourceSequence(Snapshot publication) {
    return Tables.summary(publication, "sinter.source-sequence-number");
  }

  /** Commits a change, and returns its snapshot, which Sinter may have followed up already. */
  static Snapshot change(Table table, Orders orders, int keys) throws IOException {
    orders.change(keys);
    Snapshot snapshot = table.snapshot(SOURCE);
    while (Tables.isSinters(snapshot)) {
      snapshot = table.snapshot(snapshot.parentId());
    }
    return snapshot;
  }

  static void awaitPublication(Table table, Snapshot commit, Child sinter) {
    if (!Tables.await(
        table,
        now -> sourceSequence(now.currentSnapshot()) >= commit.sequenceNumber(),
        sinter,
        DRAIN)) {
      throw new RunFailure(
          "Snapshot %d was not published. See %s", commit.snapshotId(), sinter.log());
    }
  }

  Run run() throws IOException {
    orders.moveTo(SOURCE);
    int keys = Tables.scaled(5_000, settings.scale);
    List<Snapshot> commits = new ArrayList<>();
    Child sinter =
        Engine.SINTER.start(Case.PUBLISH, fixture.location(), AtomicFileSystem.SETTINGS, settings);
    try (sinter) {
      // Or the first changes would wait for the job to start.
      Snapshot first = change(table, orders, keys);
      awaitPublication(table, first, sinter);
      double cpuBefore = sinter.cpuSeconds();
      long start = System.nanoTime();
      UpsertSink.run(table, orders, SOURCE, keys, settings.commits);
      double seconds = (System.nanoTime() - start) / 1e9;
      double cores = (sinter.cpuSeconds() - cpuBefore) / seconds;
      table.refresh();
      commits.addAll(Tables.snapshotsAfter(table, first.snapshotId()));
      commits.removeIf(each -> !each.summary().containsKey("flink.job-id"));
      notes.add(
          "the sink made %d commits of %d changes in %s s, in which Sinter used %s of a core"
              .formatted(
                  commits.size(),
                  (long) keys * settings.commits,
                  Report.number(seconds),
                  Report.number(cores)));
      awaitPublication(table, commits.get(commits.size() - 1), sinter);
    }
    table.refresh();
    describeLag(commits);
    List<Snapshot> onSource = new ArrayList<>(Tables.sinterSnapshots(table));
    onSource.removeAll(publications(table));
    Child.Exit exit = sinter.usage();
    return new Run(
        Double.NaN,
        exit.seconds(),
        exit.cpuSeconds(),
        exit.peakBytes(),
        onSource.stream().mapToLong(each -> Tables.summary(each, "sinter.bytes-read")).sum(),
        onSource.stream().mapToLong(each -> Tables.summary(each, "sinter.bytes-written")).sum(),
        FileCounts.of(table, table.currentSnapshot()),
        settings.skipCheck ? Double.NaN : orders.check(fixture.location(), "on main", settings));
  }

  /** A change trails from its commit until that of the first publication that has it. */
  private void describeLag(List<Snapshot> commits) {
    List<Snapshot> publications = publications(table);
    LongStream.Builder lags = LongStream.builder();
    int next = 0;
    for (Snapshot commit : commits) {
      while (sourceSequence(publications.get(next)) < commit.sequenceNumber()) {
        next++;
      }
      lags.add(publications.get(next).timestampMillis() - commit.timestampMillis());
    }
    long[] sorted = lags.build().sorted().toArray();
    notes.add(
        String.format(
            Locale.ROOT,
            "in %d publications main trailed by %.1f s at the median, %.1f s at the 95th percentile (target: 10 s) and %.1f s at most",
            publications.size(),
            DeleteLifetimes.percentile(sorted, 50),
            DeleteLifetimes.percentile(sorted, 95),
            DeleteLifetimes.percentile(sorted, 100)));
  }
}
