package io.sinter.report;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.sinter.catalog.TableView;
import io.sinter.report.ReportData.Reading;
import io.sinter.report.ReportData.Rows;
import io.sinter.report.ReportData.ScanTime;
import io.sinter.text.Figures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * Reads a snapshot with Iceberg's generic reader, which shares no code with Sinter's. Every
 * snapshot is read in the current schema, so that their digests compare.
 */
final class GenericScan {
  private static final Hasher64 HASHER = Hashing.xxh3_64();

  /** About what could be read in the time it takes to open a file. */
  private static final long OPEN_BYTES = 32 << 10;

  private final boolean isDelta;
  private final Table table;
  private final Schema schema;
  private final Snapshot snapshot;

  GenericScan(TableView view, Snapshot snapshot) {
    this.table = view.withDroppedSources().table();
    this.schema = view.metadata().schema();
    this.snapshot = snapshot;
    this.isDelta = view.isDelta();
  }

  Reading read(List<String> roles, ReportCollector.Scans scans) {
    String skipped = null;
    if (isDelta) {
      skipped = "Iceberg's generic reader cannot read the files of a Delta table";
    } else if (table.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING)) {
      skipped = "Iceberg's generic reader ignores the table's name mapping, so it could misread";
    } else if (readsMoreThan(scans.maxBytes())) {
      skipped = "a scan would read over " + Figures.bytes(scans.maxBytes()) + ". Raise --max-scan";
    }
    // The digest's scan comes first, so that it warms the caches for those that are timed.
    Rows rows = skipped == null ? rows() : null;
    ScanTime time = rows == null || scans.timedRuns() == 0 ? null : time(scans.timedRuns());
    return new Reading(
        snapshot.snapshotId(), snapshot.sequenceNumber(), roles, rows, time, skipped);
  }

  /** This reader opens a delete file again for each data file that it applies to. */
  private boolean readsMoreThan(long limit) {
    long bytes = 0;
    try (CloseableIterable<FileScanTask> tasks =
        table.newScan().useSnapshot(snapshot.snapshotId()).planFiles()) {
      for (FileScanTask task : tasks) {
        bytes += task.sizeBytes() + OPEN_BYTES * task.filesCount();
        if (bytes > limit) {
          return true;
        }
      }
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Rows rows() {
    long[] countAndSum = new long[2];
    Types.StructType columns = schema.asStruct();
    scan(
        row -> {
          countAndSum[0]++;
          countAndSum[1] += hash(row, columns);
        });
    return new Rows(countAndSum[0], "%016x".formatted(countAndSum[1]));
  }

  private ScanTime time(int runs) {
    double[] millis = new double[runs];
    for (int run = 0; run < runs; run++) {
      long start = System.nanoTime();
      scan(row -> {});
      millis[run] = (System.nanoTime() - start) / 1e6;
    }
    Arrays.sort(millis);
    return new ScanTime(runs, percentile(millis, 50), percentile(millis, 95));
  }

  static double percentile(double[] sorted, int percent) {
    return sorted[(sorted.length * percent + 99) / 100 - 1];
  }

  private void scan(Consumer<Record> consumer) {
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(table).useSnapshot(snapshot.snapshotId()).project(schema).build()) {
      rows.forEach(consumer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** It follows the type, because the reader appends the columns that it needed for deletes. */
  private static long hash(@Nullable Object value, Type type) {
    HashStream64 hash = HASHER.hashStream().putBoolean(value == null);
    if (value instanceof Record struct) {
      List<Types.NestedField> fields = type.asStructType().fields();
      for (int i = 0; i < fields.size(); i++) {
        hash.putLong(hash(struct.get(i), fields.get(i).type()));
      }
    } else if (value instanceof List<?> list) {
      list.forEach(item -> hash.putLong(hash(item, type.asListType().elementType())));
    } else if (value instanceof Map<?, ?> map) {
      hash.putUnorderedIterable(
          map.entrySet(),
          entry ->
              HASHER.hashLongLongToLong(
                  hash(entry.getKey(), type.asMapType().keyType()),
                  hash(entry.getValue(), type.asMapType().valueType())));
    } else if (value instanceof ByteBuffer buffer) {
      hash.putByteArray(ByteBuffers.toByteArray(buffer));
    } else if (value instanceof byte[] bytes) {
      hash.putByteArray(bytes);
    } else if (value != null) {
      hash.putString(value.toString());
    }
    return hash.getAsLong();
  }
}
