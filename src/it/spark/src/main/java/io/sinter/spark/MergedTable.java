package io.sinter.spark;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** A merge-on-read table that Spark changes, and a model of the rows that it must hold. */
final class MergedTable {
  private static final int FIRST_ROWS = 2_000;
  private static final int MAX_ATTEMPTS = 20;

  /** A row's values and, on format v3, its lineage. */
  private record Line(int version, String payload, long rowId, long lastUpdated) {}

  private final SparkSession spark;
  private final String name;
  private final Table table;
  private final boolean lineage;
  private final Random random;
  private final Map<Long, Line> model = new TreeMap<>();
  private final Set<Long> rowIds = new HashSet<>();
  private long nextId;
  private int version;
  private int statements;
  private int conflicts;

  MergedTable(SparkSession spark, Catalog catalog, int formatVersion, long seed) {
    this.spark = spark;
    this.name = "db.v" + formatVersion;
    this.lineage = formatVersion >= 3;
    this.random = new Random(seed);
    spark.sql(
        """
        CREATE TABLE %s (id bigint, version int, payload string) USING iceberg
        PARTITIONED BY (bucket(2, id))
        TBLPROPERTIES ('format-version' = '%d',
          'write.merge.mode' = 'merge-on-read', 'write.delete.mode' = 'merge-on-read')
        """
            .formatted(name, formatVersion));
    this.table = catalog.loadTable(TableIdentifier.parse(name));
    merge(Set.of(), FIRST_ROWS);
  }

  String name() {
    return name;
  }

  /** Updates some rows and inserts others. */
  void merge() {
    merge(someIds(60), 40);
  }

  void delete() {
    Set<Long> ids = someIds(25);
    execute(
        "DELETE FROM %s WHERE id IN (%s)"
            .formatted(name, ids.stream().map(String::valueOf).collect(Collectors.joining(", "))));
    model.keySet().removeAll(ids);
  }

  void rewrite() {
    execute(
        "CALL system.rewrite_data_files(table => '%s', options => map('rewrite-all', 'true'))"
            .formatted(name));
  }

  void checkHead() {
    table.refresh();
    check(read(table.currentSnapshot()), table.currentSnapshot());
  }

  long sinterCommits() {
    table.refresh();
    return snapshots().filter(MergedTable::bySinter).count();
  }

  @Override
  public String toString() {
    return "%s: %d rows, %d statements, %d conflicts retried, %d commits by Sinter"
        .formatted(name, model.size(), statements, conflicts, sinterCommits());
  }

  private void merge(Set<Long> updated, int inserts) {
    version++;
    Map<Long, String> payloads = new TreeMap<>();
    updated.forEach(id -> payloads.put(id, Long.toHexString(random.nextLong())));
    for (int i = 0; i < inserts; i++) {
      payloads.put(nextId++, Long.toHexString(random.nextLong()));
    }
    List<Row> changes =
        payloads.entrySet().stream()
            .map(change -> RowFactory.create(change.getKey(), version, change.getValue()))
            .toList();
    spark
        .createDataFrame(changes, StructType.fromDDL("id bigint, version int, payload string"))
        .createOrReplaceTempView("changes");
    execute(
        """
        MERGE INTO %s t USING changes c ON t.id = c.id
        WHEN MATCHED THEN UPDATE SET t.version = c.version, t.payload = c.payload
        WHEN NOT MATCHED THEN INSERT *
        """
            .formatted(name));
    // Row ids are learned at the statement's own snapshot, before Sinter can have moved the rows.
    table.refresh();
    Snapshot own =
        snapshots()
            .filter(snapshot -> !bySinter(snapshot))
            .max(Comparator.comparingLong(Snapshot::sequenceNumber))
            .orElseThrow();
    Map<Long, Line> rows = read(own);
    payloads.forEach(
        (id, payload) -> {
          long rowId = model.containsKey(id) ? model.get(id).rowId() : newRowId(id, rows);
          model.put(id, new Line(version, payload, rowId, lineage ? own.sequenceNumber() : 0));
        });
    check(rows, own);
  }

  private long newRowId(long id, Map<Long, Line> rows) {
    if (!rows.containsKey(id)) {
      throw new AssertionError("%s lacks the inserted id %d".formatted(name, id));
    }
    long rowId = rows.get(id).rowId();
    if (lineage && !rowIds.add(rowId)) {
      throw new AssertionError("%s gave id %d the used _row_id %d".formatted(name, id, rowId));
    }
    return rowId;
  }

  private void check(Map<Long, Line> rows, Snapshot snapshot) {
    Set<Long> ids = new TreeSet<>(rows.keySet());
    ids.addAll(model.keySet());
    for (long id : ids) {
      if (!Objects.equals(rows.get(id), model.get(id))) {
        throw new AssertionError(
            "%s at snapshot %d, id %d: expected %s, read %s"
                .formatted(name, snapshot.snapshotId(), id, model.get(id), rows.get(id)));
      }
    }
  }

  private Map<Long, Line> read(Snapshot snapshot) {
    String query =
        "SELECT id, version, payload, %s FROM %s VERSION AS OF %d"
            .formatted(
                lineage ? "_row_id, _last_updated_sequence_number" : "0L, 0L",
                name,
                snapshot.snapshotId());
    Map<Long, Line> rows = new HashMap<>();
    for (Row row : spark.sql(query).collectAsList()) {
      if (row.anyNull()) {
        throw new AssertionError(
            "%s at snapshot %d has a null in %s".formatted(name, snapshot.snapshotId(), row));
      }
      if (rows.put(
              row.getLong(0),
              new Line(row.getInt(1), row.getString(2), row.getLong(3), row.getLong(4)))
          != null) {
        throw new AssertionError(
            "%s at snapshot %d has id %d twice"
                .formatted(name, snapshot.snapshotId(), row.getLong(0)));
      }
    }
    return rows;
  }

  /** A statement whose files Sinter has replaced aborts, and its user runs it again. */
  private void execute(String statement) {
    statements++;
    for (int attempt = 1; ; attempt++) {
      try {
        spark.sql(statement).collectAsList();
        return;
      } catch (Exception e) { // Scala throws checked exceptions without declaring them.
        if (!isConflict(e) || attempt == MAX_ATTEMPTS) {
          throw new AssertionError(
              "%s: attempt %d of a statement failed: %s".formatted(name, attempt, e), e);
        }
        conflicts++;
      }
    }
  }

  private static boolean isConflict(Throwable error) {
    return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
        .anyMatch(
            cause ->
                cause instanceof ValidationException || cause instanceof CommitFailedException);
  }

  private Set<Long> someIds(int count) {
    List<Long> ids = new ArrayList<>(model.keySet());
    Collections.shuffle(ids, random);
    return new TreeSet<>(ids.subList(0, count));
  }

  private Stream<Snapshot> snapshots() {
    return StreamSupport.stream(table.snapshots().spliterator(), false);
  }

  private static boolean bySinter(Snapshot snapshot) {
    return snapshot.summary().containsKey("sinter.token");
  }
}
