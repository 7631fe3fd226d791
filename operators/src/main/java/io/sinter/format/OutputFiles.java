package io.sinter.format;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.delta.schema.DeltaColumns;
import io.sinter.format.bind.DeltaParquetSchema;
import io.sinter.format.bind.SparkCalendar;
import io.sinter.format.column.SchemaLeaves;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.OutputFileFactory;

/** Names and places the new files of a plan, as the table's properties ask. */
@Internal
public final class OutputFiles {
  private final TableView table;
  private final String prefix;
  private final AtomicInteger count = new AtomicInteger();

  public OutputFiles(TableView table, String planId) {
    this.table = table;
    this.prefix = "sinter-" + planId + "-" + UUID.randomUUID().toString().substring(0, 8);
  }

  public TableView table() {
    return table;
  }

  /** What a data file holds, as the table's format stores it. */
  public SchemaLeaves columns() {
    DeltaColumns delta = table.deltaColumns();
    return delta == null
        ? new SchemaLeaves(table.rowSchema())
        : new SchemaLeaves(
            table.rowSchema(),
            DeltaParquetSchema.withAllIds(delta),
            new SchemaLeaves.Footer(DeltaParquetSchema.forFooter(delta), SparkCalendar.PROLEPTIC));
  }

  public FileFormat dataFormat() {
    return FileFormat.fromString(
        table
            .metadata()
            .property(
                TableProperties.DEFAULT_FILE_FORMAT, TableProperties.DEFAULT_FILE_FORMAT_DEFAULT));
  }

  public FileFormat deleteFormat() {
    return FileFormat.fromString(
        table.metadata().property(TableProperties.DELETE_DEFAULT_FILE_FORMAT, dataFormat().name()));
  }

  /** A new file in the spec and partition of an existing one. */
  public OutputFile beside(ContentFile<?> sibling, FileFormat format) {
    String name = format.addExtension(nextName());
    PartitionSpec spec = table.spec(sibling);
    return table
        .io()
        .newOutputFile(
            spec.isUnpartitioned()
                ? table.locations().newDataLocation(name)
                : table.locations().newDataLocation(spec, sibling.partition(), name));
  }

  /** A file that the table will never refer to. */
  public OutputFile scratch() {
    return table.io().newOutputFile(table.locations().newDataLocation(nextName() + ".tmp"));
  }

  public OutputFileFactory puffinFiles() {
    return OutputFileFactory.builderFor(table.table(), 0, 0)
        .format(FileFormat.PUFFIN)
        .operationId(nextName())
        .build();
  }

  private String nextName() {
    return prefix + "-" + count.incrementAndGet();
  }
}
