package io.sinter.demo;

import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;

/** Small tables that no job keeps, each in another state, for the console to show. */
final class SampleFleet {
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));
  private static final int DUE_FILES = 8;

  private SampleFleet() {}

  static void create(Catalog catalog) throws IOException {
    table(catalog, "countries", 1, Map.of());
    table(catalog, "clicks", DUE_FILES, Map.of());
    table(catalog, "archive", DUE_FILES, Map.of("sinter.enabled", "false"));
    table(catalog, "metrics", DUE_FILES, Map.of("sinter.daily-budget", "1"));
    table(catalog, "payments", DUE_FILES, Map.of("sinter.daily-budget", "plenty"));
  }

  private static void table(Catalog catalog, String name, int files, Map<String, String> properties)
      throws IOException {
    Table table =
        catalog.createTable(
            TableIdentifier.of("demo", name), SCHEMA, PartitionSpec.unpartitioned(), properties);
    OutputFileFactory names = OutputFileFactory.builderFor(table, 0, 0).build();
    AppendFiles append = table.newFastAppend();
    for (long id = 0; id < files; id++) {
      DataWriter<Record> writer =
          new RecordWriters(table, GenericRecord.create(table.spec().partitionType()))
              .data(names.newOutputFile());
      try (writer) {
        writer.write(GenericRecord.create(SCHEMA).copy("id", id));
      }
      append.appendFile(writer.toDataFile());
    }
    append.commit();
  }
}
