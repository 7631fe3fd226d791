package io.sinter.benchmark;

import io.sinter.benchmark.SparkReader.Query;
import io.sinter.benchmark.SparkReader.Scan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;

/** One run of one case by one engine, from the pristine table to the check of its rows. */
final class Trial {
  private final Case work;
  private final Engine engine;
  private final Fixture fixture;
  private final Settings settings;
  private final List<String> notes;

  /** Adds to {@code notes} as it goes, so that they outlive a failure. */
  Trial(Case work, Engine engine, Fixture fixture, Settings settings, List<String> notes) {
    this.work = work;
    this.engine = engine;
    this.fixture = fixture;
    this.settings = settings;
    this.notes = notes;
  }

  Run run() throws IOException {
    fixture.reset();
    if (settings.skipCheck) {
      notes.add("rows NOT checked");
    }
    if (!work.orderBy().isEmpty()) {
      PointQueries.prepare(Tables.load(fixture.location()), work.orderBy());
    }
    if (work.isContinuous()) {
      return continuous();
    }
    if (work == Case.PLAN) {
      return figures(start(Map.of()).await(), Double.NaN);
    }
    if (work.contended()) {
      return contended();
    }
    Child.Exit exit = work.withoutLatency().isPresent() ? withLatency() : start(Map.of()).await();
    Table table = Tables.load(fixture.location());
    if (table.currentSnapshot().snapshotId() == fixture.snapshotId()) {
      throw new RunFailure("Exit 0, but nothing was committed");
    }
    long equality = FileCounts.of(table, table.currentSnapshot()).equality();
    if (engine.isSinter() && equality > 0) {
      throw new RunFailure("%d equality delete files are left", equality);
    }
    for (String column : work.orderBy()) {
      notes.add(PointQueries.describe(table, column));
    }
    if (work == Case.WIDE_KEYS) {
      long size =
          Tables.summary(
              table.snapshot(fixture.snapshotId()), SnapshotSummary.TOTAL_FILE_SIZE_PROP);
      notes.add(
          "read %sx the table's bytes (target: at most 4x)"
              .formatted(Report.number(exit.json().required("bytes_read").asDouble() / size)));
    }
    return figures(exit, settings.skipCheck ? Double.NaN : check(table));
  }

  private Run continuous() throws IOException {
    return switch (work) {
      case CLUSTER -> new Clustering(fixture, settings, notes).run();
      case MIGRATE -> new Migration(fixture, settings, notes).run();
      case PUBLISH -> new Publishing(fixture, settings, notes).run();
      default ->
          work.clears()
              ? new Clearing(fixture, settings, notes).run(work, engine)
              : new Steady(fixture, settings, notes).run(work);
    };
  }

  private Child start(Map<String, String> hadoop) throws IOException {
    return engine.start(work, fixture.location(), hadoop, settings);
  }

  private Child.Exit withLatency() throws IOException {
    Path counts =
        settings.work().resolve("logs/" + work + "-" + settings.scaleName() + ".requests");
    Files.deleteIfExists(counts);
    Child.Exit exit = start(SlowFileSystem.settings(counts.toString())).await();
    if (!Files.exists(counts)) {
      throw new RunFailure("The engine did not use the slow file system");
    }
    notes.add("requests: " + Files.readString(counts));
    return exit;
  }

  /** Compares the rows with the pristine table's, and returns the time of a scan of the head. */
  private double check(Table table) throws IOException {
    long head = table.currentSnapshot().snapshotId();
    if (work == Case.WIDE_KEYS) {
      Scan scan = read(List.of(Query.timed(head, WideKeys.FINGERPRINT))).get(0);
      scan.rows().require(WideKeys.model(settings.scale), "at the head");
      return scan.seconds();
    }
    List<Query> queries = new ArrayList<>(List.of(Query.timed(head, Rows.ALL_COLUMNS)));
    if (settings.checkOldSnapshot) {
      queries.add(Query.once(fixture.snapshotId(), Rows.ALL_COLUMNS));
    }
    Rows expected = Json.read(fixture.rowsFile(), Rows.class);
    List<Scan> scans = read(queries);
    scans.get(0).rows().require(expected, "at the head");
    if (settings.checkOldSnapshot) {
      scans.get(1).rows().require(expected, "at the old snapshot");
    }
    return scans.get(0).seconds();
  }

  private Run contended() throws IOException {
    Deleter deleter = new Deleter(Tables.load(fixture.location()));
    // The first delete is slow, and would leave the engine a quiet spell.
    deleter.deleteOne();
    Child child = start(AtomicFileSystem.SETTINGS);
    long start = System.nanoTime();
    try {
      for (long second = 1;
          child.runsAfter(Duration.ofSeconds(second).minusNanos(System.nanoTime() - start));
          second++) {
        if (second > settings.timeoutMinutes * 60L) {
          throw new RunFailure("No exit in %d minutes", settings.timeoutMinutes);
        }
        deleter.deleteOne();
      }
    } catch (IOException | RuntimeException e) {
      child.close();
      throw e;
    }
    notes.add(deleter.toString());
    Table table = Tables.load(fixture.location());
    if (!settings.skipCheck) {
      checkDeleted(table, deleter);
    }
    Child.Exit exit = child.await();
    requireRewrittenOnce(table, exit);
    return figures(exit, Double.NaN);
  }

  private void checkDeleted(Table table, Deleter deleter) throws IOException {
    List<Scan> scans =
        read(
            List.of(
                Query.once(table.currentSnapshot().snapshotId(), Rows.ALL_COLUMNS),
                new Query(fixture.snapshotId(), Rows.ALL_COLUMNS, deleter.survivors(), 1)));
    Rows expected = scans.get(1).rows();
    long gone = Json.read(fixture.rowsFile(), Rows.class).count() - expected.count();
    if (gone != deleter.deleted()) {
      throw new RunFailure(
          Rows.WRONG + " at the old snapshot: %d rows were deleted since, but it has %d of them",
          deleter.deleted(),
          gone);
    }
    scans.get(0).rows().require(expected, "at the head");
    notes.add("exactly the deleted rows are gone");
  }

  private void requireRewrittenOnce(Table table, Child.Exit exit) throws IOException {
    List<Snapshot> commits =
        Tables.snapshotsAfter(table, fixture.snapshotId()).stream()
            .filter(s -> !Deleter.committed(s))
            .toList();
    long removed =
        commits.stream()
            .mapToLong(s -> Tables.summary(s, SnapshotSummary.DELETED_FILES_PROP))
            .sum();
    long inputs =
        Tables.summary(table.snapshot(fixture.snapshotId()), SnapshotSummary.TOTAL_DATA_FILES_PROP);
    if (removed != inputs) {
      throw new RunFailure(
          "Exit 0, but %d commits replaced %d data files of %d", commits.size(), removed, inputs);
    }
    if (!engine.isSinter()) {
      return;
    }
    for (Snapshot commit : commits) {
      Map<String, String> receipt = new TreeMap<>(commit.summary());
      receipt.keySet().removeIf(key -> !key.startsWith("sinter."));
      notes.add(commit.operation() + " " + receipt);
    }
    long written = exit.json().required("bytes_written").asLong();
    long added = Tables.addedBytes(commits);
    notes.add(
        "commits="
            + exit.json().required("commits")
            + " bytes_written="
            + written
            + ", of which committed "
            + added);
    // A commit attempt that loses a race wastes its few remapped deletes, but no data file.
    // A sort also writes where each row went, in under four bytes.
    long rows = Tables.summary(table.currentSnapshot(), SnapshotSummary.TOTAL_RECORDS_PROP);
    if (written > added * 1.05 + (work.orderBy().isEmpty() ? 0 : 4 * rows)) {
      throw new RunFailure(
          "Data was rewritten twice: %d bytes written, %d committed", written, added);
    }
  }

  private List<Scan> read(List<Query> queries) throws IOException {
    return SparkReader.read(fixture.location(), queries, settings);
  }

  private Run figures(Child.Exit exit, double scanSeconds) throws IOException {
    Table table = Tables.load(fixture.location());
    return new Run(
        exit.json().path("seconds").asDouble(Double.NaN),
        exit.seconds(),
        exit.cpuSeconds(),
        exit.peakBytes(),
        exit.json().path("bytes_read").asLong(),
        fixture.bytesWritten(),
        FileCounts.of(table, table.currentSnapshot()),
        scanSeconds);
  }
}
