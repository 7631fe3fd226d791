package io.sinter.benchmark;

import static org.apache.iceberg.types.Types.NestedField.required;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.types.Types;

/**
 * An unpartitioned table with more equality-deleted keys than a small heap can hold. Of every 21
 * rows 20 are deleted, and one deleted key in a thousand is written again afterwards.
 */
final class WideKeys {
  /** The Spark expression whose sum {@link #model} predicts. */
  static final String FINGERPRINT = "crc32(concat(id, '|', amount))";

  private static final Schema SCHEMA =
      new Schema(
          List.of(
              required(1, "id", Types.StringType.get()),
              required(2, "amount", Types.LongType.get())),
          Set.of(1));
  private static final int STRIDE = 21;

  private WideKeys() {}

  static void generate(Path location, double scale) throws IOException {
    Table table = Tables.create(location, SCHEMA, PartitionSpec.unpartitioned(), Map.of());
    int fileRows = fileRows(scale);
    int rows = fileRows * STRIDE;
    AppendFiles append = table.newAppend();
    for (int from = 0; from < rows; from += fileRows) {
      append.appendFile(data(table, IntStream.range(from, from + fileRows), 1));
    }
    append.commit();
    // Each delete file has keys from every data file, so statistics rule nothing out.
    for (int residue = 1; residue < STRIDE; residue++) {
      IntStream deleted = IntStream.iterate(residue, row -> row < rows, row -> row + STRIDE);
      table.newRowDelta().addDeletes(deletes(table, deleted)).commit();
    }
    table.newAppend().appendFile(data(table, rewritten(rows), -1)).commit();
  }

  /** A stock reader would need many gigabytes to apply the deletes, so the rows are predicted. */
  static Rows model(double scale) {
    int rows = fileRows(scale) * STRIDE;
    return Rows.ofText(
        Stream.concat(
            IntStream.iterate(0, row -> row < rows, row -> row + STRIDE)
                .mapToObj(row -> key(row) + "|" + row),
            rewritten(rows).mapToObj(row -> key(row) + "|" + -row)));
  }

  private static int fileRows(double scale) {
    return Tables.scaled(1_000_000, scale);
  }

  private static IntStream rewritten(int rows) {
    return IntStream.iterate(1, row -> row < rows, row -> row + 1_000)
        .filter(row -> row % STRIDE != 0);
  }

  /** Multiplying by an odd number permutes the longs, so keys are distinct but look random. */
  private static String key(long row) {
    return new UUID((row + 1) * 0x9E3779B97F4A7C15L, (row + 1) * 0xC2B2AE3D27D4EB4FL).toString();
  }

  private static DataFile data(Table table, IntStream rows, long sign) throws IOException {
    DataWriter<Record> writer =
        Tables.writers(table)
            .newDataWriter(
                Tables.files(table, FileFormat.PARQUET).newOutputFile(), FileFormat.PARQUET, null);
    try (writer) {
      Record record = GenericRecord.create(SCHEMA);
      rows.forEach(
          row -> {
            record.set(0, key(row));
            record.set(1, sign * row);
            writer.write(record);
          });
    }
    return writer.toDataFile();
  }

  private static DeleteFile deletes(Table table, IntStream rows) throws IOException {
    EqualityDeleteWriter<Record> writer =
        Tables.writers(table)
            .newEqDeleteWriter(
                Tables.files(table, FileFormat.PARQUET).newOutputFile(), FileFormat.PARQUET, null);
    try (writer) {
      Record record = GenericRecord.create(SCHEMA.select("id"));
      rows.forEach(
          row -> {
            record.set(0, key(row));
            writer.write(record);
          });
    }
    return writer.toDeleteFile();
  }
}
