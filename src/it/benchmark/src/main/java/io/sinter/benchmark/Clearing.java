package io.sinter.benchmark;

import io.sinter.benchmark.SparkReader.Query;
import io.sinter.benchmark.SparkReader.Scan;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * What it costs the running job to clear ten upsert commits. The first round only warms the job,
 * and the figures are the means of the rounds after it.
 */
final class Clearing {
  private static final int COMMITS = 10;
  private static final int ROUNDS = 3;

  /** Lets work that follows the last commit of a round count towards that round. */
  private static final Duration SETTLE = Duration.ofSeconds(2);

  private record Cost(double seconds, double cpuSeconds, long bytesRead, long bytesWritten) {}

  private final Fixture fixture;
  private final Settings settings;
  private final List<String> notes;
  private final Table table;
  private final Orders orders;

  Clearing(Fixture fixture, Settings settings, List<String> notes) {
    this.fixture = fixture;
    this.settings = settings;
    this.notes = notes;
    this.table = Tables.load(fixture.location());
    this.orders = Orders.of(table);
  }

  /** Nothing is due until the last commit of a round, and then only its deletes are. */
  static String[] options() {
    return new String[] {
      "poll-interval=1s",
      "min-commit-interval=1s",
      "equality-delete-file-threshold=" + COMMITS,
      "min-input-files=1000"
    };
  }

  Run run(Case work, Engine engine) throws IOException {
    Child sinter = engine.start(work, fixture.location(), AtomicFileSystem.SETTINGS, settings);
    Cost[] costs = new Cost[ROUNDS];
    try (sinter) {
      notes.add("round  seconds  CPU s  tasks read MB  process read MB");
      round("cold", sinter);
      for (int i = 0; i < ROUNDS; i++) {
        costs[i] = round(Integer.toString(i + 1), sinter);
      }
    }
    List<Cost> warm = List.of(costs);
    table.refresh();
    return new Run(
        warm.stream().mapToDouble(Cost::seconds).sum() / ROUNDS,
        Double.NaN,
        warm.stream().mapToDouble(Cost::cpuSeconds).sum() / ROUNDS,
        sinter.usage().peakBytes(),
        warm.stream().mapToLong(Cost::bytesRead).sum() / ROUNDS,
        warm.stream().mapToLong(Cost::bytesWritten).sum() / ROUNDS,
        FileCounts.of(table, table.currentSnapshot()),
        settings.skipCheck ? Double.NaN : check());
  }

  private Cost round(String name, Child sinter) throws IOException {
    long before = table.currentSnapshot().snapshotId();
    double cpu = sinter.cpuSeconds();
    long processRead = sinter.bytesRead();
    for (int commit = 0; commit < COMMITS; commit++) {
      orders.change(Tables.scaled(5_000, settings.scale));
    }
    long start = System.nanoTime();
    Duration limit = Duration.ofMinutes(settings.timeoutMinutes);
    if (!Tables.await(table, Tables::hasNoEqualityDeletes, sinter, limit)) {
      throw new RunFailure("Round %s left equality deletes. See %s", name, sinter.log());
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    if (!sinter.runsAfter(SETTLE)) {
      throw new RunFailure("Sinter stopped after round %s. See %s", name, sinter.log());
    }
    table.refresh();
    List<Snapshot> commits =
        Tables.snapshotsAfter(table, before).stream().filter(Tables::isSinters).toList();
    Cost cost =
        new Cost(
            seconds,
            sinter.cpuSeconds() - cpu,
            commits.stream().mapToLong(each -> Tables.summary(each, "sinter.bytes-read")).sum(),
            Tables.addedBytes(commits));
    notes.add(
        String.format(
            Locale.ROOT,
            "%5s  %7.2f  %5.2f  %13.2f  %15.2f",
            name,
            cost.seconds(),
            cost.cpuSeconds(),
            cost.bytesRead() / 1e6,
            (sinter.bytesRead() - processRead) / 1e6));
    return cost;
  }

  private double check() throws IOException {
    Query head = Query.once(table.currentSnapshot().snapshotId(), Orders.FINGERPRINT);
    Scan scan = SparkReader.read(fixture.location(), List.of(head), settings).get(0);
    scan.rows().require(orders.model(), "at the head");
    return scan.seconds();
  }
}
