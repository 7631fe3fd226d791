package io.sinter.testing;

import io.sinter.compat.iceberg.IcebergCompat;
import java.io.IOException;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.orc.GenericOrcWriter;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.parquet.Parquet;

/** Opens one of Iceberg's record writers on a file. No factory for them is in every release. */
record StockWriters(
    Table table, OutputFile file, FileFormat format, PartitionSpec spec, StructLike partition) {

  DataWriter<Record> data(Schema schema) throws IOException {
    FileAppender<Record> appender =
        switch (format) {
          case AVRO ->
              Avro.write(file)
                  .schema(schema)
                  .setAll(table.properties())
                  .metricsConfig(metrics())
                  .createWriterFunc(org.apache.iceberg.data.avro.DataWriter::create)
                  .build();
          case ORC ->
              ORC.write(file)
                  .schema(schema)
                  .setAll(table.properties())
                  .metricsConfig(metrics())
                  .createWriterFunc(GenericOrcWriter::buildWriter)
                  .build();
          default ->
              Parquet.write(file)
                  .schema(schema)
                  .setAll(table.properties())
                  .metricsConfig(metrics())
                  .createWriterFunc(GenericParquetWriter::create)
                  .build();
        };
    return new DataWriter<>(appender, format, file.location(), spec, partition, null);
  }

  EqualityDeleteWriter<Record> equalityDeletes(Schema schema, int[] ids) throws IOException {
    return switch (format) {
      case AVRO ->
          avroDeletes()
              .rowSchema(schema)
              .equalityFieldIds(ids)
              .createWriterFunc(org.apache.iceberg.data.avro.DataWriter::create)
              .buildEqualityWriter();
      case ORC ->
          orcDeletes()
              .rowSchema(schema)
              .equalityFieldIds(ids)
              .metricsConfig(metrics())
              .createWriterFunc(GenericOrcWriter::buildWriter)
              .buildEqualityWriter();
      default ->
          parquetDeletes()
              .rowSchema(schema)
              .equalityFieldIds(ids)
              .metricsConfig(metrics())
              .createWriterFunc(GenericParquetWriter::create)
              .buildEqualityWriter();
    };
  }

  PositionDeleteWriter<Record> positionDeletes() throws IOException {
    MetricsConfig metrics = IcebergCompat.positionDeleteMetrics(table);
    return switch (format) {
      case AVRO -> avroDeletes().buildPositionWriter();
      case ORC -> orcDeletes().buildPositionWriter();
      default -> parquetDeletes().metricsConfig(metrics).buildPositionWriter();
    };
  }

  /** From the properties alone, since a file's schema need not be the table's. */
  @SuppressWarnings("deprecation")
  private MetricsConfig metrics() {
    return MetricsConfig.fromProperties(table.properties());
  }

  private Avro.DeleteWriteBuilder avroDeletes() {
    return Avro.writeDeletes(file)
        .setAll(table.properties())
        .withSpec(spec)
        .withPartition(partition);
  }

  private ORC.DeleteWriteBuilder orcDeletes() {
    return ORC.writeDeletes(file)
        .setAll(table.properties())
        .withSpec(spec)
        .withPartition(partition);
  }

  private Parquet.DeleteWriteBuilder parquetDeletes() {
    return Parquet.writeDeletes(file)
        .setAll(table.properties())
        .withSpec(spec)
        .withPartition(partition);
  }
}
