package io.sinter.format.deletes;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.compat.iceberg.IcebergCompat;
import io.sinter.delta.log.VectorDescriptor;
import io.sinter.format.OutputFiles;
import io.sinter.format.column.BatchWriter;
import io.sinter.format.column.Batches;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.parquet.write.ColumnarWriter;
import io.sinter.format.parquet.write.WriteSettings;
import io.sinter.snapshot.LiveFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsUtil;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.orc.ORC;
import org.roaringbitmap.IntConsumer;
import org.roaringbitmap.RoaringBitmap;

/** Writes delete files. */
@Internal
public final class DeleteWriter {
  private final OutputFiles outputs;
  private final TableView table;

  public DeleteWriter(OutputFiles outputs) {
    this.outputs = outputs;
    this.table = outputs.table();
  }

  /** One file for one data file: a deletion vector on v3, or else sorted position deletes. */
  public DeleteFile write(DataFile target, RoaringBitmap positions) {
    try {
      if (table.isDelta()) {
        return writeDeltaVector(target, positions);
      }
      return table.isV3() ? writeVector(target, positions) : writePositions(target, positions);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Alone in its Puffin file: expiry deletes a shared one while other vectors in it are live. */
  private DeleteFile writeVector(DataFile target, RoaringBitmap positions) throws IOException {
    PartitionSpec spec = table.spec(target);
    String path = target.location();
    BaseDVFileWriter writer = new BaseDVFileWriter(outputs.puffinFiles(), previous -> null);
    try (writer) {
      positions.forEach((IntConsumer) row -> writer.delete(path, row, spec, target.partition()));
    }
    return writer.result().deleteFiles().get(0);
  }

  /** The same blob, after the one byte that Delta has in place of Puffin's header. */
  private DeleteFile writeDeltaVector(DataFile target, RoaringBitmap positions) throws IOException {
    byte[] blob = VectorDescriptor.blob(DeletionVectors.serialize(positions));
    OutputFile file =
        table.io().newOutputFile(table.locations().newDataLocation(VectorDescriptor.newFileName()));
    try (OutputStream out = file.create()) {
      out.write(VectorDescriptor.FILE_VERSION);
      out.write(blob);
    }
    return FileMetadata.deleteFileBuilder(table.spec(target))
        .ofPositionDeletes()
        .withFormat(FileFormat.PUFFIN)
        .withPath(file.location())
        .withPartition(target.partition())
        .withReferencedDataFile(target.location())
        .withContentOffset(1)
        .withContentSizeInBytes(blob.length)
        .withFileSizeInBytes(1L + blob.length)
        .withRecordCount(positions.getLongCardinality())
        .build();
  }

  private DeleteFile writePositions(DataFile target, RoaringBitmap positions) throws IOException {
    PartitionSpec spec = table.spec(target);
    String path = target.location();
    FileFormat format = outputs.deleteFormat();
    if (format == FileFormat.PARQUET) {
      return writeParquet(target, positions);
    }
    PositionDelete<Record> delete = PositionDelete.create();
    PositionDeleteWriter<Record> writer =
        open(outputs.beside(target, format), format, spec, target.partition());
    try (writer) {
      positions.forEach((IntConsumer) row -> writer.write(delete.set(path, row)));
    }
    return FileMetadata.deleteFileBuilder(spec)
        .copy(writer.toDeleteFile())
        .withReferencedDataFile(path)
        .build();
  }

  private DeleteFile writeParquet(DataFile target, RoaringBitmap positions) throws IOException {
    OutputFile file = outputs.beside(target, FileFormat.PARQUET);
    SchemaLeaves columns = PositionRows.columns();
    Batches rows = PositionRows.of(columns, target.location(), positions);
    boolean[] all = new boolean[Batches.MAX_ROWS];
    Arrays.fill(all, true);
    BatchWriter.Written written;
    try (ColumnarWriter writer =
        new ColumnarWriter(file, columns, WriteSettings.forDeletes(table.properties()))) {
      for (int count = rows.next(writer.room()); count > 0; count = rows.next(writer.room())) {
        writer.write(rows, count, all);
      }
      written = writer.finish(metricsConfig(), Map.of("delete-type", "position"));
    }
    return FileMetadata.deleteFileBuilder(table.spec(target))
        .ofPositionDeletes()
        .withFormat(FileFormat.PARQUET)
        .withPath(file.location())
        .withPartition(target.partition())
        .withFileSizeInBytes(written.length())
        .withSplitOffsets(written.splitOffsets())
        .withMetrics(
            MetricsUtil.copyWithoutFieldCounts(
                written.metrics(), columns.schema().idToName().keySet()))
        .withReferencedDataFile(target.location())
        .build();
  }

  /** Keeps the path's bounds whole, by which older readers know the file's scope. */
  private MetricsConfig metricsConfig() {
    return IcebergCompat.positionDeleteMetrics(table.table());
  }

  private PositionDeleteWriter<Record> open(
      OutputFile file, FileFormat format, PartitionSpec spec, StructLike partition)
      throws IOException {
    Table settings = table.table();
    MetricsConfig metrics = metricsConfig();
    return switch (format) {
      case AVRO ->
          Avro.writeDeletes(file)
              .setAll(settings.properties())
              .metricsConfig(metrics)
              .withSpec(spec)
              .withPartition(partition)
              .buildPositionWriter();
      case ORC ->
          ORC.writeDeletes(file)
              .setAll(settings.properties())
              .metricsConfig(metrics)
              .withSpec(spec)
              .withPartition(partition)
              .buildPositionWriter();
      default -> throw new IllegalArgumentException("Cannot write deletes as " + format);
    };
  }

  /**
   * A shared delete file, byte for byte, under a new name. A path that was removed must never be
   * added again, because expiry would then delete it.
   */
  public DeleteFile copy(DeleteFile file) {
    OutputFile copy = outputs.beside(file, file.format());
    long length;
    try (InputStream in = table.io().newInputFile(file.location()).newStream();
        OutputStream out = copy.create()) {
      length = in.transferTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    FileMetadata.Builder builder =
        FileMetadata.deleteFileBuilder(table.spec(file))
            .copy(file)
            .withPath(copy.location())
            .withFileSizeInBytes(length);
    List<Integer> keys = file.equalityFieldIds();
    if (LiveFiles.isEquality(file)) {
      builder.ofEqualityDeletes(keys.stream().mapToInt(Integer::intValue).toArray());
    }
    return builder.build();
  }
}
