package io.sinter.foreign;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.error.Problem;
import io.sinter.testing.Compactor;
import io.sinter.testing.Mutant;
import io.sinter.testing.TestTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.shaded.org.apache.parquet.example.data.Group;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes one line of the source at a time, and requires the gate to reject what comes of it. */
public class PlantedFaultsTest {
  private static final Path SOURCES =
      Path.of(System.getProperty("sinter.root"), "operators/src/main/java/io/sinter");

  @TempDir Path dir;

  /** Compacts a table that needs each part of the copier. Returns what went wrong, if anything. */
  public static String compact(Path directory, String format) {
    Type item = Types.StructType.of(optional(7, "sku", Types.IntegerType.get()));
    Schema schema =
        new Schema(
            optional(1, "payer", Types.StringType.get()),
            optional(2, "payee", Types.StringType.get()),
            optional(3, "hits", Types.LongType.get()),
            optional(4, "at", Types.TimestampType.withZone()),
            optional(5, "items", Types.ListType.ofOptional(6, item)));
    ForeignTable foreign = new ForeignTable(directory, TestTable.builder().schema(schema)).mapped();
    List<Consumer<Group>> rows = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      int n = i;
      rows.add(
          row -> {
            row.append("payee", "to" + n % 5).append("payer", "from" + n % 7);
            row.append("hits", n * 20_000_000).append("at", n * 7L);
            IntStream.range(0, n % 3).forEach(sku -> row.addGroup("items").append("sku", sku));
          });
    }
    String fields =
        """
        optional binary payee; optional binary payer; optional int32 hits (INTEGER(32,false));
        optional int64 at (TIMESTAMP(MILLIS,true)); repeated group items { optional int32 sku; }
        """;
    foreign.add(foreign.write(fields, layout -> layout, rows), rows.size());
    foreign
        .table
        .table()
        .updateSchema()
        .addColumn("items", "qty", Types.IntegerType.get())
        .commit();
    foreign.set(TableProperties.DEFAULT_FILE_FORMAT, format);
    foreign.set(TableProperties.PARQUET_PAGE_ROW_LIMIT, "50");
    // The second pass reads the table's own format.
    for (int pass = 0; pass < 2; pass++) {
      long head = foreign.table.snapshot().snapshotId();
      Problem problem = new Compactor(foreign.table, "rewrite-all=true").run().problem();
      if (problem != null) {
        assertThat(foreign.table.snapshot().snapshotId()).isEqualTo(head);
        return problem.code().label() + ": " + problem.message();
      }
    }
    return "";
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "avro", "orc"})
  void withoutAFaultTheTableCompacts(String format) {
    assertThat(compact(dir, format)).isEmpty();
  }

  static Stream<Arguments> faults() {
    String digest = "the live rows have digest";
    return Stream.of(
        fault(
            "binding by column order",
            "format/bind/Binding",
            "byId.get(field.fieldId())",
            "structId == null ? place.stored().children().get(wanted.fields().indexOf(field))"
                + " : byId.get(field.fieldId())",
            digest),
        fault(
            "binding that misses a name",
            "format/bind/Binding",
            "byId.get(field.fieldId())",
            "field.fieldId() == 2 ? null : byId.get(field.fieldId())",
            digest),
        fault(
            "conversion that keeps the sign",
            "format/bind/Conversions",
            "number & 0xFFFFFFFFL",
            "number",
            digest),
        fault(
            "conversion from the wrong unit",
            "format/bind/Conversions",
            "MILLIS -> 1_000_000",
            "MILLIS -> 1_000",
            digest),
        fault(
            "filling with 0 in place of null",
            "format/bind/FilledColumn",
            "if (constant != null) {",
            "constant = 0; if (constant != null) {",
            digest),
        // These two stay within the footer's bounds, and would change a file only once.
        fault(
            "decoding of plain values",
            "format/parquet/read/ValueDecoder",
            "out[i] = LittleEndian.getLong(page, at + i * Long.BYTES);",
            "long v = LittleEndian.getLong(page, at + i * Long.BYTES); out[i] = v == 700 ? 707 : v;",
            digest),
        fault(
            "decoding of packed runs",
            "format/parquet/RleDecoder",
            "out[i] = value;",
            "out[i] = bits == 3 && value == 2 ? 3 : value;",
            digest));
  }

  static Stream<Arguments> faultsInWitnessesAndOtherFormats() {
    String digest = "the live rows have digest";
    return Stream.of(
        fault(
            "the gate's own decoding, by the footer and Parquet's reader",
            "verify/read/BulkEntryReader",
            "numbers[i] = ints[i];",
            "numbers[i] = ints[i] & ~256;",
            "Parquet's own reader decodes an input's hits otherwise"),
        fault(
            "bounds of a page",
            "format/metrics/ColumnSummary",
            "new long[] {min, max}",
            "new long[] {min, Math.max(min, max - 1)}",
            "column index has wrong statistics for column hits"),
        fault(
            "null count of a page",
            "format/metrics/ColumnSummary",
            "incrementNumNulls(pageNulls)",
            "incrementNumNulls(0)",
            "column index has wrong statistics for column items"),
        fault(
            "bounds in the manifest",
            "rewrite/copy/ColumnCopier",
            ".withMetrics(file.metrics())",
            ".withMetrics(new org.apache.iceberg.Metrics(file.metrics().recordCount(), null, null, null, null,"
                + " file.metrics().lowerBounds(), file.metrics().lowerBounds()))",
            "a wrong upper bound for column payer"),
        Arguments.of(
            "decoding of Avro",
            "avro",
            "format/avro/StoredAvro",
            "rep, in.readLong())",
            "rep, in.readLong() | 1)",
            digest),
        Arguments.of(
            "decoding of ORC", "orc", "format/orc/StoredOrc", "+ times.nanos[at]", "", digest),
        Arguments.of(
            "bounds of an ORC file",
            "orc",
            "format/metrics/ColumnSummary",
            "new long[] {min, max}",
            "new long[] {min, Math.max(min, max - 1)}",
            "a wrong upper bound for column hits"));
  }

  private static Arguments fault(String name, String file, String from, String to, String why) {
    return Arguments.of(name, "parquet", file, from, to, why);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource({"faults", "faultsInWitnessesAndOtherFormats"})
  void theGateRejectsAFaultIn(
      String name, String format, String file, String from, String to, String why)
      throws Exception {
    Path source = SOURCES.resolve(file + ".java");
    String text = Files.readString(source);
    assertThat(text).containsOnlyOnce(from);

    Path classes = Files.createDirectory(dir.resolve("classes"));
    try (Mutant mutant = Mutant.compile(classes, source, text.replace(from, to))) {
      Object result =
          mutant
              .loadClass(PlantedFaultsTest.class.getName())
              .getMethod("compact", Path.class, String.class)
              .invoke(null, dir, format);

      assertThat(result.toString()).startsWith("gate-rejected: ").contains(why);
    }
  }
}
