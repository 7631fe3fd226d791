package io.sinter.cli;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.sinter.Internal;
import io.sinter.catalog.CatalogConfig;
import io.sinter.demo.RecordWriters;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.Map;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;

/**
 * Compacts a tiny table in the given empty directory. {@code bin/sinter} runs this once after a
 * build, so that the JVM can archive the classes that a compaction loads and start faster.
 */
@Internal
public final class ClassArchiveWarmup {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "name", Types.StringType.get()),
          optional(3, "price", Types.DoubleType.get()),
          optional(4, "amount", Types.DecimalType.of(12, 2)),
          optional(5, "day", Types.DateType.get()));

  private ClassArchiveWarmup() {}

  public static void main(String[] args) throws IOException {
    // With a scheme, since the default file system may be a cluster's.
    String location = "file:" + args[0];
    Table table =
        new HadoopTables(new CatalogConfig(Map.of()).hadoop())
            .create(SCHEMA, PartitionSpec.builderFor(SCHEMA).bucket("id", 1).build(), location);
    upsert(table, 0);
    upsert(table, 1);
    int failures = compact(table, "strategy=rewrite-deletes");
    table.updateProperties().set(TableProperties.FORMAT_VERSION, "3").commit();
    upsert(table, 2);
    failures += compact(table, "strategy=rewrite-deletes");
    failures += compact(table, "rewrite-all=true");
    System.exit(failures);
  }

  private static int compact(Table table, String option) {
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    int code = Main.run(nowhere, nowhere, "compact", table.location(), "--json", "--set", option);
    table.refresh();
    return code;
  }

  private static void upsert(Table table, long first) throws IOException {
    OutputFileFactory files = OutputFileFactory.builderFor(table, 0, 0).build();
    PartitionKey partition = new PartitionKey(table.spec(), SCHEMA);
    partition.set(0, 0);
    RecordWriters writers = new RecordWriters(table, partition);
    DataWriter<Record> rows = writers.data(files.newOutputFile(partition));
    EqualityDeleteWriter<Record> keys =
        writers.equalityDeletes(files.newOutputFile(partition), SCHEMA, 1);
    try (rows;
        keys) {
      for (long id = first; id < first + 10; id++) {
        Record row = GenericRecord.create(SCHEMA).copy("id", id, "name", "name", "price", 1.0);
        rows.write(row);
        keys.write(row);
      }
    }
    table.newRowDelta().addRows(rows.toDataFile()).addDeletes(keys.toDeleteFile()).commit();
  }
}
