package io.sinter.format;

import io.sinter.catalog.NamespaceProperties;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.format.bind.Binding;
import io.sinter.format.bind.BoundBatches;
import io.sinter.format.column.BatchWriter;
import io.sinter.format.column.Batches;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.fetch.ReadAhead;
import io.sinter.format.parquet.read.ParquetOpener;
import io.sinter.format.parquet.write.ColumnarWriter;
import io.sinter.format.parquet.write.WriteSettings;
import io.sinter.io.IoParallelism;
import io.sinter.testing.TestTable;
import io.sinter.verify.read.HashedRows;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.shaded.org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.iceberg.shaded.org.apache.parquet.io.LocalInputFile;

/** Parquet files in memory, written and read by Iceberg's stock code or by the columnar path. */
final class ParquetStore implements AutoCloseable {
  /** Without values to inherit, Iceberg's reader would not read the stored lineage either. */
  private static final Map<Integer, Long> NO_LINEAGE =
      Map.of(
          MetadataColumns.ROW_ID.fieldId(),
          -1L,
          MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId(),
          -1L);

  final InMemoryFileIO io = new InMemoryFileIO();
  private final List<String> locations = new ArrayList<>();

  private OutputFile newFile() {
    locations.add(UUID.randomUUID() + ".parquet");
    return io.newOutputFile(locations.get(locations.size() - 1));
  }

  /** Iceberg keeps the files of all instances in one static map. */
  @Override
  public void close() {
    locations.stream().filter(io::fileExists).forEach(io::deleteFile);
  }

  DataFile write(Schema schema, List<Record> rows, Map<String, String> layout) throws IOException {
    return write(schema, rows, layout, WriterVersion.PARQUET_1_0);
  }

  DataFile write(Schema schema, List<Record> rows, Map<String, String> layout, WriterVersion pages)
      throws IOException {
    OutputFile out = newFile();
    FileAppender<Record> appender =
        Parquet.write(out)
            .schema(schema)
            .setAll(layout)
            .writerVersion(pages)
            .metricsConfig(MetricsConfig.fromProperties(layout))
            .createWriterFunc(GenericParquetWriter::create)
            .build();
    try (appender) {
      appender.addAll(rows);
    }
    return describe(out.location(), appender.length(), appender.metrics(), appender.splitOffsets());
  }

  static DataFile describe(String location, long length, Metrics metrics, List<Long> offsets) {
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath(location)
        .withFileSizeInBytes(length)
        .withMetrics(metrics)
        .withSplitOffsets(offsets)
        .build();
  }

  List<Record> read(DataFile file, Schema schema) throws IOException {
    List<Record> rows = new ArrayList<>();
    try (CloseableIterable<Record> reader =
        Parquet.read(io.newInputFile(file.location()))
            .project(schema)
            .createReaderFunc(type -> GenericParquetReaders.buildReader(schema, type, NO_LINEAGE))
            .build()) {
      reader.forEach(rows::add);
    }
    return rows;
  }

  byte[] bytes(DataFile file) throws IOException {
    try (InputStream in = io.newInputFile(file.location()).newStream()) {
      return in.readAllBytes();
    }
  }

  /** For Parquet's own tools. */
  LocalInputFile onDisk(DataFile file, Path path) throws IOException {
    return new LocalInputFile(Files.write(path, bytes(file)));
  }

  <T> T open(
      DataFile file, SchemaLeaves columns, Map<Integer, ?> constants, Function<Batches, T> use) {
    try (ParquetOpener parquet =
        new ParquetOpener(new ReadAhead(io, List.of(file), IoParallelism.DEFAULT))) {
      return use.apply(next(file, parquet, columns, constants));
    }
  }

  private static Batches next(
      DataFile file, ParquetOpener parquet, SchemaLeaves columns, Map<Integer, ?> constants) {
    try {
      return new BoundBatches(
          file,
          FileFormats.read(FileFormat.PARQUET, parquet.reads().next(), parquet),
          new Binding(columns, null, Binding.Omissions.ANY),
          constants);
    } catch (IOException | RuntimeException e) {
      throw FetchedFile.unreadable(file.location(), e);
    }
  }

  /** What the gate makes of each row. It checks the statistics of a file that is an output. */
  List<Long> hashes(DataFile file, Schema schema, boolean isOutput) {
    TableView table =
        new TableView(
            new TableName("t"),
            TestTable.builder().metadata("t"),
            io,
            null,
            NamespaceProperties.NONE,
            null,
            this);
    HashedRows rows = new HashedRows(table, schema, 0);
    List<Long> all = new ArrayList<>();
    HashedRows.HashConsumer collect =
        (first, hashes, count) -> Arrays.stream(hashes, 0, count).forEach(all::add);
    if (isOutput) {
      rows.readOutputs(List.of(file), index -> collect);
    } else {
      rows.read(List.of(file), index -> collect);
    }
    return all;
  }

  /** Copies into one file the rows that are not dead, which are numbered through all inputs. */
  DataFile copy(
      List<DataFile> inputs,
      Schema schema,
      Map<Integer, ?> constants,
      BitSet dead,
      Map<String, String> layout)
      throws IOException {
    SchemaLeaves columns = new SchemaLeaves(schema);
    OutputFile out = newFile();
    try (ParquetOpener parquet =
            new ParquetOpener(new ReadAhead(io, inputs, IoParallelism.DEFAULT));
        ColumnarWriter writer = new ColumnarWriter(out, columns, WriteSettings.forData(layout))) {
      boolean[] live = new boolean[Batches.MAX_ROWS];
      int position = 0;
      for (int i = 0; i < inputs.size(); i++) {
        Batches file = next(inputs.get(i), parquet, columns, constants);
        for (int rows = file.next(writer.room()); rows > 0; rows = file.next(writer.room())) {
          for (int row = 0; row < rows; row++) {
            live[row] = !dead.get(position++);
          }
          writer.write(file, rows, live);
        }
      }
      BatchWriter.Written done = writer.finish(MetricsConfig.fromProperties(layout), Map.of());
      return describe(out.location(), done.length(), done.metrics(), done.splitOffsets());
    }
  }

  /** A value that is equal to another only if they hold the same, byte arrays included. */
  static Object comparable(Object value) {
    if (value instanceof Record record) {
      return IntStream.range(0, record.size()).mapToObj(i -> comparable(record.get(i))).toList();
    } else if (value instanceof Map<?, ?> map) {
      return comparable(List.of(new ArrayList<>(map.keySet()), new ArrayList<>(map.values())));
    } else if (value instanceof List<?> list) {
      return list.stream().map(ParquetStore::comparable).toList();
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }
}
