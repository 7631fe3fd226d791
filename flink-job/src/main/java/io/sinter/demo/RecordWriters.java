package io.sinter.demo;

import io.sinter.Internal;
import io.sinter.compat.iceberg.IcebergCompat;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;

/** Opens Iceberg's own Parquet writers for new files in one partition of a sample table. */
@Internal
public record RecordWriters(Table table, StructLike partition) {
  public DataWriter<Record> data(EncryptedOutputFile file) {
    try {
      return Parquet.writeData(file)
          .forTable(table)
          .withPartition(partition)
          .createWriterFunc(GenericParquetWriter::create)
          .build();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Its records have the columns of {@code rows}, and match by the field {@code keyId}. */
  public EqualityDeleteWriter<Record> equalityDeletes(
      EncryptedOutputFile file, Schema rows, int keyId) {
    try {
      return Parquet.writeDeletes(file)
          .forTable(table)
          .withPartition(partition)
          .rowSchema(rows)
          .equalityFieldIds(keyId)
          .createWriterFunc(GenericParquetWriter::create)
          .buildEqualityWriter();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  PositionDeleteWriter<Record> positionDeletes(EncryptedOutputFile file) {
    try {
      return Parquet.writeDeletes(file)
          .setAll(table.properties())
          .metricsConfig(IcebergCompat.positionDeleteMetrics(table))
          .withSpec(table.spec())
          .withPartition(partition)
          .buildPositionWriter();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
