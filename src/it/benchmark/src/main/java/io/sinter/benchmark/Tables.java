package io.sinter.benchmark;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericAppenderFactory;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.OutputFileFactory;

/** Creates, loads and writes the benchmark's path-based tables. */
final class Tables {
  static final int BUCKETS = 4;

  private Tables() {}

  /** The codec and level are table properties, so that every engine writes the same. */
  static Table create(Path location, Schema schema, PartitionSpec spec, Map<String, String> extra) {
    Map<String, String> properties = new HashMap<>();
    properties.put(TableProperties.FORMAT_VERSION, "2");
    properties.put(TableProperties.PARQUET_COMPRESSION, "zstd");
    properties.put(TableProperties.PARQUET_COMPRESSION_LEVEL, "3");
    properties.put(TableProperties.DELETE_PARQUET_COMPRESSION, "zstd");
    properties.put(TableProperties.DELETE_PARQUET_COMPRESSION_LEVEL, "3");
    properties.putAll(extra);
    return new HadoopTables().create(schema, spec, properties, location.toString());
  }

  /** Loads a table so that it can be written beside a Sinter with the same file system. */
  static Table load(Path location) {
    return new HadoopTables(hadoop()).load(location.toString());
  }

  static Configuration hadoop() {
    Configuration conf = new Configuration();
    AtomicFileSystem.SETTINGS.forEach(conf::set);
    return conf;
  }

  static OutputFileFactory files(Table table, FileFormat format) {
    return OutputFileFactory.builderFor(table, 0, 0).format(format).build();
  }

  /** Writers whose equality deletes, if any, hold the table's identifier fields. */
  static GenericAppenderFactory writers(Table table) {
    Schema schema = table.schema();
    return new GenericAppenderFactory(
        table,
        schema,
        table.spec(),
        table.properties(),
        schema.identifierFieldIds().stream().mapToInt(id -> id).toArray(),
        schema.select(schema.identifierFieldNames()),
        null);
  }

  /** A total or a change from a snapshot's summary, which leaves zeros out. */
  static long summary(Snapshot snapshot, String key) {
    return Long.parseLong(snapshot.summary().getOrDefault(key, "0"));
  }

  static List<Snapshot> snapshotsAfter(Table table, long snapshotId) {
    long sequenceNumber = table.snapshot(snapshotId).sequenceNumber();
    return StreamSupport.stream(table.snapshots().spliterator(), false)
        .filter(snapshot -> snapshot.sequenceNumber() > sequenceNumber)
        .toList();
  }

  static List<Snapshot> sinterSnapshots(Table table) {
    return StreamSupport.stream(table.snapshots().spliterator(), false)
        .filter(Tables::isSinters)
        .toList();
  }

  static boolean isSinters(Snapshot snapshot) {
    return snapshot.summary().containsKey("sinter.token");
  }

  static long addedBytes(List<Snapshot> snapshots) {
    return snapshots.stream()
        .mapToLong(s -> summary(s, SnapshotSummary.ADDED_FILE_SIZE_PROP))
        .sum();
  }

  static boolean hasNoEqualityDeletes(Table table) {
    return summary(table.currentSnapshot(), SnapshotSummary.TOTAL_EQ_DELETES_PROP) == 0;
  }

  /** Waits for a running Sinter to bring the table to a state, and says whether it did in time. */
  static boolean await(Table table, Predicate<Table> state, Child sinter, Duration limit) {
    long start = System.nanoTime();
    do {
      table.refresh();
      if (state.test(table)) {
        return true;
      }
    } while (System.nanoTime() - start < limit.toNanos()
        && sinter.runsAfter(Duration.ofMillis(100)));
    return false;
  }

  static int scaled(int count, double scale) {
    return Math.toIntExact(Math.max(1, Math.round(count * scale)));
  }
}
