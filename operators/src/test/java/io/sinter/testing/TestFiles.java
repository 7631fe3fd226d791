package io.sinter.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.io.FileWriter;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.StructLikeMap;

/** Writes real files for a table with Iceberg's stock writers. It commits nothing. */
public final class TestFiles {
  private final Table table;

  public TestFiles(Table table) {
    this.table = table;
  }

  /** One data file for each partition of the current spec that the rows fall in. */
  public List<DataFile> data(List<Record> rows) {
    List<DataFile> files = new ArrayList<>();
    byPartition(table.spec(), rows)
        .forEach((partition, part) -> files.add(data(table.spec(), partition, part)));
    return files;
  }

  /** One data file, in the schema of its rows. */
  public DataFile data(PartitionSpec spec, StructLike partition, List<Record> rows) {
    Schema schema = new Schema(rows.get(0).struct().fields());
    return write(() -> newFile("data", spec, partition).data(schema), rows).dataFiles().get(0);
  }

  /** One equality delete file for each partition of the current spec that the rows fall in. */
  public List<DeleteFile> equalityDeletes(List<Record> rows, String... keys) {
    return equalityDeletes(table.spec(), rows, keys);
  }

  /** Under an unpartitioned spec the deletes are global. Only the key columns are written. */
  public List<DeleteFile> equalityDeletes(PartitionSpec spec, List<Record> rows, String... keys) {
    Schema schema = table.schema().select(keys);
    int[] ids = Arrays.stream(keys).mapToInt(key -> schema.findField(key).fieldId()).toArray();
    List<DeleteFile> files = new ArrayList<>();
    byPartition(spec, rows)
        .forEach(
            (partition, part) -> {
              List<Record> projected =
                  part.stream().map(row -> project(row, schema.asStruct())).toList();
              StockWriters file = newFile("equality", spec, partition);
              files.addAll(write(() -> file.equalityDeletes(schema, ids), projected).deleteFiles());
            });
    return files;
  }

  /**
   * One position delete file for rows of one partition. It is file-scoped if they are all in one
   * data file and the format keeps bounds, as Parquet and ORC do. Otherwise it is partition-scoped.
   */
  public DeleteFile positionDeletes(Collection<Position> positions) {
    DataFile first = positions.iterator().next().file();
    List<PositionDelete<Record>> deletes =
        positions.stream()
            .sorted(Comparator.comparing(Position::path).thenComparing(Position::row))
            .map(position -> PositionDelete.<Record>create().set(position.path(), position.row()))
            .toList();
    return write(
            newFile("position", table.specs().get(first.specId()), first.partition())
                ::positionDeletes,
            deletes)
        .deleteFiles()
        .get(0);
  }

  /** One deletion vector for each data file, all in one Puffin file, as Spark writes them. */
  public List<DeleteFile> vectors(Collection<Position> positions) {
    OutputFileFactory files =
        OutputFileFactory.builderFor(table, 0, 0).format(FileFormat.PUFFIN).build();
    BaseDVFileWriter writer = new BaseDVFileWriter(files, previous -> null);
    try (writer) {
      for (Position position : positions) {
        DataFile file = position.file();
        writer.delete(
            file.location(), position.row(), table.specs().get(file.specId()), file.partition());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.result().deleteFiles();
  }

  /** The rows by partition, in order of first appearance. */
  public static Map<StructLike, List<Record>> byPartition(PartitionSpec spec, List<Record> rows) {
    // A tuple's own equality compares binary values by identity.
    Map<StructLike, StructLike> first = StructLikeMap.create(spec.partitionType());
    Map<StructLike, List<Record>> parts = new LinkedHashMap<>();
    for (Record row : rows) {
      StructLike partition = first.computeIfAbsent(partition(spec, row), same -> same);
      parts.computeIfAbsent(partition, key -> new ArrayList<>()).add(row);
    }
    return parts;
  }

  @SuppressWarnings("unchecked")
  public static StructLike partition(PartitionSpec spec, Record row) {
    PartitionData partition = new PartitionData(spec.partitionType());
    Schema schema = new Schema(row.struct().fields());
    for (int i = 0; i < spec.fields().size(); i++) {
      PartitionField field = spec.fields().get(i);
      Object value =
          schema
              .accessorForField(field.sourceId())
              .get(new InternalRecordWrapper(row.struct()).wrap(row));
      Transform<Object, ?> transform = (Transform<Object, ?>) field.transform();
      partition.set(i, transform.bind(schema.findType(field.sourceId())).apply(value));
    }
    return partition;
  }

  /** The row with just these columns, found by field id. A column that it lacks is null. */
  public static Record project(Record row, Types.StructType columns) {
    Record projected = GenericRecord.create(columns);
    for (Types.NestedField field : columns.fields()) {
      Types.NestedField source = row.struct().field(field.fieldId());
      Object value = source == null ? null : row.getField(source.name());
      projected.setField(
          field.name(),
          value instanceof Record nested ? project(nested, field.type().asStructType()) : value);
    }
    return projected;
  }

  private FileFormat format() {
    return FileFormat.fromString(
        table.properties().getOrDefault(TableProperties.DEFAULT_FILE_FORMAT, "parquet"));
  }

  private StockWriters newFile(String kind, PartitionSpec spec, StructLike partition) {
    String name = format().addExtension(kind + "-" + UUID.randomUUID());
    OutputFile file = table.io().newOutputFile(table.locationProvider().newDataLocation(name));
    return new StockWriters(table, file, format(), spec, partition);
  }

  private interface Opener<T, R> {
    FileWriter<T, R> open() throws IOException;
  }

  private static <T, R> R write(Opener<T, R> opener, List<T> rows) {
    try {
      FileWriter<T, R> writer = opener.open();
      try (writer) {
        writer.write(rows);
      }
      return writer.result();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
