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
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.ByteBuffers;

/** Reads one snapshot, in the table's current schema, with Iceberg's own reader: the oracle. */
public final class StockReader {
  private static final Schema WHERE =
      new Schema(MetadataColumns.FILE_PATH, MetadataColumns.ROW_POSITION);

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
    return stored(table.schema());
  }

  public List<Stored> storedWithLineage() {
    List<Stored> rows = stored(MetadataColumns.schemaWithRowLineage(table.schema()));
    String name = MetadataColumns.ROW_ID.name();
    for (Stored stored : rows) {
      DataFile file = stored.position().file();
      // Iceberg 1.10.0 gives every row of an Avro file that stores no ids the file's first id.
      if (file.format() == FileFormat.AVRO
          && stored.row().getField(name) instanceof Long id
          && id.equals(file.firstRowId())) {
        stored.row().setField(name, id + stored.position().row());
      }
    }
    return rows;
  }

  /** Each live data file, with the deletes that Iceberg applies to it. */
  public List<FileScanTask> tasks() {
    return snapshot == null
        ? List.of()
        : drain(table.newScan().useSnapshot(snapshot.snapshotId()).planFiles());
  }

  private List<Stored> stored(Schema columns) {
    Map<String, DataFile> files = new HashMap<>();
    tasks().forEach(task -> files.put(task.file().location(), task.file()));
    List<Stored> rows = new ArrayList<>();
    for (Record row : records(TypeUtil.join(columns, WHERE))) {
      DataFile file = files.get(row.getField(MetadataColumns.FILE_PATH.name()).toString());
      long position = (Long) row.getField(MetadataColumns.ROW_POSITION.name());
      rows.add(
          new Stored(TestFiles.project(row, columns.asStruct()), new Position(file, position)));
    }
    return rows;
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
