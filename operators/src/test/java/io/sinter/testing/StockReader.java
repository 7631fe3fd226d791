package io.sinter.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.stream.IntStream;
import org.apache.flink.util.concurrent.Executors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.common.DynConstructors;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.ByteBuffers;

/** Reads one snapshot, in the table's current schema, with Iceberg's own reader: the oracle. */
public final class StockReader {
  private static final Schema POSITION = new Schema(MetadataColumns.ROW_POSITION);
  private static final String READER = "org.apache.iceberg.data.GenericReader";
  private static final DynConstructors.Ctor<Object> NEW_READER =
      DynConstructors.builder().hiddenImpl(READER, TableScan.class, boolean.class).build();
  private static final DynMethods.UnboundMethod OPEN =
      DynMethods.builder("open").hiddenImpl(READER, FileScanTask.class).build();

  /** Iceberg's shared pool is polled every 10 ms, which would be most of a small test's time. */
  private static final ExecutorService SAME_THREAD = Executors.newDirectExecutorService();

  /** A live row, with just the columns that were asked for, and where it is stored. */
  public record Stored(Record row, Position position) {}

  private final Table table;
  private final Snapshot snapshot;

  /** A null snapshot stands for a table that was never written to. */
  public StockReader(Table table, Snapshot snapshot) {
    this.table = table;
    this.snapshot = snapshot;
  }

  /** Every row as a list of plain values, sorted, so that two readings compare with equals. */
  public List<List<Object>> rows() {
    int width = table.schema().columns().size();
    return sorted(
        records(table.schema()).stream().map(row -> values(row).subList(0, width)).toList());
  }

  /** As {@link #rows}, each followed by its row id and last updated sequence number. */
  public List<List<Object>> rowsWithLineage() {
    return sorted(storedWithLineage().stream().map(stored -> values(stored.row())).toList());
  }

  /** The {@code id} column, sorted. */
  public List<Long> ids() {
    return records(table.schema()).stream()
        .map(row -> ((Number) row.getField("id")).longValue())
        .sorted()
        .toList();
  }

  public List<Stored> stored() {
    return tasks().stream().flatMap(task -> stored(task, false).stream()).toList();
  }

  public List<Stored> storedWithLineage() {
    return tasks().stream().flatMap(task -> stored(task, true).stream()).toList();
  }

  /** Opens one task as {@link IcebergGenerics} does, which does not say whose rows it returns. */
  public List<Stored> stored(FileScanTask task, boolean withLineage) {
    Schema columns =
        withLineage ? MetadataColumns.schemaWithRowLineage(table.schema()) : table.schema();
    Object reader =
        NEW_READER.newInstance(table.newScan().project(TypeUtil.join(columns, POSITION)), false);
    List<Stored> rows = new ArrayList<>();
    for (Record row : drain(OPEN.<CloseableIterable<Record>>invoke(reader, task))) {
      long position = (Long) row.getField(MetadataColumns.ROW_POSITION.name());
      Record asked = TestFiles.project(row, columns.asStruct());
      rows.add(new Stored(asked, new Position(task.file(), position)));
    }
    if (withLineage) {
      rows.forEach(StockReader::inheritAsSpecified);
    }
    return rows;
  }

  /** Mends two faults of Iceberg 1.10.0 in inherited lineage. Stored values are left as read. */
  private static void inheritAsSpecified(Stored stored) {
    DataFile file = stored.position().file();
    Record row = stored.row();
    int at = row.size() - 2;
    // Every row of an Avro file gets the file's first id.
    if (file.format() == FileFormat.AVRO
        && row.get(at) instanceof Long id
        && id.equals(file.firstRowId())) {
      row.set(at, id + stored.position().row());
    }
    // Rows get the file sequence number, which in a compacted file is not that of its data.
    if (row.get(at + 1) instanceof Long updated && updated.equals(file.fileSequenceNumber())) {
      row.set(at + 1, file.dataSequenceNumber());
    }
  }

  /** Each live data file, with the deletes that Iceberg applies to it. */
  public List<FileScanTask> tasks() {
    return snapshot == null
        ? List.of()
        : drain(
            table.newScan().useSnapshot(snapshot.snapshotId()).planWith(SAME_THREAD).planFiles());
  }

  private List<Record> records(Schema columns) {
    return snapshot == null
        ? List.of()
        : drain(
            IcebergGenerics.read(table)
                .useSnapshot(snapshot.snapshotId())
                .project(columns)
                .build());
  }

  /** A record as a list. Nested structs become lists too, and bytes become hexadecimal text. */
  public static List<Object> values(Record row) {
    return IntStream.range(0, row.size()).mapToObj(i -> plain(row.get(i))).toList();
  }

  /** The rows as {@link #rows} would return them, to compare with a model. */
  public static List<List<Object>> asRows(List<Record> rows) {
    return sorted(rows.stream().map(StockReader::values).toList());
  }

  private static List<List<Object>> sorted(List<List<Object>> rows) {
    return rows.stream()
        .map(row -> Map.entry(row.toString(), row))
        .sorted(Comparator.comparing(Map.Entry::getKey))
        .map(Map.Entry::getValue)
        .toList();
  }

  private static Object plain(Object value) {
    if (value instanceof Record struct) {
      return values(struct);
    } else if (value instanceof List<?> list) {
      return list.stream().map(StockReader::plain).toList();
    } else if (value instanceof Map<?, ?> map) {
      Map<Object, Object> entries = new HashMap<>();
      map.forEach((key, entry) -> entries.put(plain(key), plain(entry)));
      return entries;
    } else if (value instanceof ByteBuffer buffer) {
      return plain(ByteBuffers.toByteArray(buffer));
    } else if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    }
    return value instanceof CharSequence text ? text.toString() : value;
  }

  static <T> List<T> drain(CloseableIterable<T> source) {
    try (source) {
      List<T> items = new ArrayList<>();
      source.forEach(items::add);
      return items;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
