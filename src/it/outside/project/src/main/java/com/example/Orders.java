package com.example;

import static org.apache.iceberg.types.Types.NestedField.required;

import java.io.IOException;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericAppenderFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;

/** {@code Orders WAREHOUSE [create]}: prints a table's file counts and rows, with Iceberg alone. */
public final class Orders {
  static final TableIdentifier NAME = TableIdentifier.of("db", "orders");

  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()), required(2, "status", Types.StringType.get()));

  private Orders() {}

  public static void main(String[] args) throws IOException {
    Catalog catalog = catalog(args[0]);
    if (args.length > 1) {
      Table table = catalog.createTable(NAME, SCHEMA);
      // Each commit replaces half of the rows of the one before.
      for (int commit = 0; commit < 12; commit++) {
        upsert(table, commit * 50L, "status " + commit);
      }
    }
    print(catalog.loadTable(NAME));
  }

  static Catalog catalog(String warehouse) {
    return new HadoopCatalog(new Configuration(), warehouse);
  }

  private static void upsert(Table table, long firstId, String status) throws IOException {
    Schema key = SCHEMA.select("id");
    GenericAppenderFactory writers =
        new GenericAppenderFactory(SCHEMA, table.spec(), new int[] {1}, key, null);
    OutputFileFactory files = OutputFileFactory.builderFor(table, 0, 0).build();
    DataWriter<Record> rows =
        writers.newDataWriter(files.newOutputFile(), FileFormat.PARQUET, null);
    EqualityDeleteWriter<Record> keys =
        writers.newEqDeleteWriter(files.newOutputFile(), FileFormat.PARQUET, null);
    try (rows;
        keys) {
      for (long id = firstId; id < firstId + 100; id++) {
        rows.write(GenericRecord.create(SCHEMA).copy("id", id, "status", status));
        keys.write(GenericRecord.create(key).copy("id", id));
      }
    }
    table.newRowDelta().addRows(rows.toDataFile()).addDeletes(keys.toDeleteFile()).commit();
  }

  private static void print(Table table) throws IOException {
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles();
        CloseableIterable<Record> rows = IcebergGenerics.read(table).build()) {
      System.out.printf(
          "%d data files, %d with deletes%n",
          stream(tasks).count(), stream(tasks).filter(task -> !task.deletes().isEmpty()).count());
      stream(rows).map(Record::toString).sorted().forEach(System.out::println);
    }
  }

  private static <T> Stream<T> stream(Iterable<T> items) {
    return StreamSupport.stream(items.spliterator(), false);
  }
}
