package io.sinter.benchmark;

import io.sinter.benchmark.SparkReader.Query;
import io.sinter.benchmark.SparkReader.Scan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import picocli.CommandLine;

/**
 * Other engines read a published main during upserts. Arguments: an empty directory, and the
 * command that starts the Python readers.
 */
final class PublishedReaders {
  private static final double SCALE = 0.002;
  private static final int KEYS = 200;
  private static final int SPARK_SAMPLES = 4;
  private static final String ROW_IDS = "xxhash64(o_orderkey, _row_id)";

  private final Settings settings;
  private final Path location;
  private final int version;
  private final String deletes;

  /** By the sequence number of each of the writer's commits. */
  private final NavigableMap<Long, Rows> models = new TreeMap<>();

  private PublishedReaders(Settings settings, int version, String deletes) {
    this.settings = settings;
    this.location = settings.work().resolve("v" + version + "-" + deletes);
    this.version = version;
    this.deletes = deletes;
  }

  public static void main(String[] args) throws IOException {
    Settings settings = CommandLine.populateCommand(new Settings(), "--work", args[0]);
    List<String> python = List.of(args).subList(1, args.length);
    new PublishedReaders(settings, 2, "positions").run(python);
    new PublishedReaders(settings, 3, "positions").run(python);
    new PublishedReaders(settings, 2, "none").run(python);
    new PublishedReaders(settings, 3, "none").run(python);
    System.out.println("PASS");
  }

  private void run(List<String> python) throws IOException {
    Orders.generateAppended(location, SCALE);
    Table table = Tables.load(location);
    table
        .updateProperties()
        .set(TableProperties.FORMAT_VERSION, String.valueOf(version))
        .set("sinter.publish-deletes", deletes)
        .set("sinter.min-commit-interval", "5s")
        .commit();
    Orders orders = Orders.of(table);
    orders.moveTo(Publishing.SOURCE);
    List<String> readers = new ArrayList<>(python);
    readers.addAll(List.of(location.toString(), deletes));
    try (Child sinter =
        Engine.SINTER.start(Case.PUBLISH, location, AtomicFileSystem.SETTINGS, settings)) {
      Publishing.awaitPublication(table, change(table, orders), sinter);
      Child reading = Child.start(settings, "read-" + location.getFileName(), readers, Map.of());
      while (reading.runsAfter(Duration.ofMillis(500))) {
        change(table, orders);
      }
      System.out.println(location.getFileName() + ": " + reading.await().stdout().strip());
    }
    table.refresh();
    checkWithSpark(table);
  }

  private Snapshot change(Table table, Orders orders) throws IOException {
    Snapshot commit = Publishing.change(table, orders, KEYS);
    models.put(commit.sequenceNumber(), orders.model());
    Path draft = location.resolve("model.new");
    Json.write(draft, orders.model());
    Files.move(
        draft, location.resolve("model-" + commit.snapshotId()), StandardCopyOption.ATOMIC_MOVE);
    return commit;
  }

  private void checkWithSpark(Table table) throws IOException {
    List<Snapshot> all = Publishing.publications(table);
    List<Snapshot> samples = new ArrayList<>();
    List<Query> queries = new ArrayList<>();
    for (int i = 1; i <= SPARK_SAMPLES; i++) {
      Snapshot sample = all.get((all.size() - 1) * i / SPARK_SAMPLES);
      samples.add(sample);
      queries.add(Query.once(sample.snapshotId(), Orders.FINGERPRINT));
      String hash = version >= 3 ? ROW_IDS : Rows.ALL_COLUMNS;
      queries.add(Query.once(sample.snapshotId(), hash));
      queries.add(Query.once(Tables.summary(sample, "sinter.source-snapshot-id"), hash));
    }
    List<Scan> scans = SparkReader.read(location, queries, settings);
    for (int i = 0; i < samples.size(); i++) {
      long sequence = Tables.summary(samples.get(i), "sinter.source-sequence-number");
      String where = "in publication " + samples.get(i).snapshotId();
      scans.get(3 * i).rows().require(models.floorEntry(sequence).getValue(), where);
      scans
          .get(3 * i + 1)
          .rows()
          .require(scans.get(3 * i + 2).rows(), where + ", beside its source");
    }
    System.out.printf(
        "%s: Spark agrees on %d of %d publications%s%n",
        location.getFileName(), samples.size(), all.size(), version >= 3 ? ", with row ids" : "");
  }
}
