package io.sinter.foreign;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.CatalogConfig;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.testing.Compactor;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.shaded.org.apache.avro.file.DataFileWriter;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericData;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericDatumWriter;
import org.apache.iceberg.shaded.org.apache.avro.util.Utf8;
import org.apache.iceberg.shaded.org.apache.orc.OrcFile;
import org.apache.iceberg.shaded.org.apache.orc.TypeDescription;
import org.apache.iceberg.shaded.org.apache.orc.storage.common.type.HiveDecimal;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.DateColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.iceberg.shaded.org.apache.parquet.example.data.Group;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Avro and ORC files are held to the rules of Parquet files. */
class OtherFormatsTest {
  private static final Type INT = Types.IntegerType.get();
  private static final Type STRING = Types.StringType.get();

  @TempDir Path dir;

  /** One row. Its fields are written as {@code name:type}, each type in Avro's JSON. */
  private static Path addAvro(ForeignTable foreign, List<String> fields, Object... values)
      throws IOException {
    String json =
        fields.stream()
            .map(field -> "{'name':'%s','type':%s}".formatted((Object[]) field.split(":", 2)))
            .collect(Collectors.joining(",", "{'type':'record','name':'r','fields':[", "]}"));
    var schema =
        new org.apache.iceberg.shaded.org.apache.avro.Schema.Parser()
            .parse(json.replace('\'', '"'));
    Path file = foreign.newFile(FileFormat.AVRO);
    try (var writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      GenericData.Record row = new GenericData.Record(schema);
      IntStream.range(0, values.length).forEach(i -> row.put(i, values[i]));
      writer.create(schema, file.toFile()).append(row);
    }
    return foreign.add(file, 1);
  }

  private static Path addOrc(ForeignTable foreign, String fields, Consumer<ColumnVector[]> row)
      throws IOException {
    TypeDescription type = TypeDescription.fromString("struct<" + fields + ">");
    VectorizedRowBatch batch = type.createRowBatch();
    row.accept(batch.cols);
    batch.size = 1;
    Path file = foreign.newFile(FileFormat.ORC);
    var options =
        OrcFile.writerOptions(new CatalogConfig(Map.of()).hadoop())
            .setSchema(type)
            .useUTCTimestamp(true)
            .setProlepticGregorian(true);
    try (var writer =
        OrcFile.createWriter(new org.apache.hadoop.fs.Path(file.toString()), options)) {
      writer.addRowBatch(batch);
    }
    return foreign.add(file, 1);
  }

  private static void setText(ColumnVector column, String latin1) {
    ((BytesColumnVector) column).setVal(0, latin1.getBytes(StandardCharsets.ISO_8859_1));
  }

  @Test
  void filesWithoutIdsNeedANameMappingAndLoseNoColumn() throws IOException {
    Schema schema = new Schema(optional(1, "payer", STRING), optional(2, "payee", STRING));
    ForeignTable foreign = new ForeignTable(dir, TestTable.builder().schema(schema));
    Path avro =
        addAvro(foreign, List.of("payee:'string'", "payer:'string'", "x:'int'"), "to", "from", 1);
    Path orc =
        addOrc(
            foreign,
            "payee:string,payer:string,x:int",
            columns -> {
              setText(columns[0], "to");
              setText(columns[1], "from");
            });

    for (Path file : List.of(avro, orc)) {
      assertThat(foreign.reason(file)).contains("the table has no name mapping");
    }
    foreign.mapped();
    for (Path file : List.of(avro, orc)) {
      assertThat(foreign.reason(file))
          .startsWith("its column x is not one that the table has or had");
    }
    assertThat(foreign.compacted("drop-unmapped-columns=true"))
        .containsExactly("from to", "from to");
  }

  @Test
  void avroValuesAreConverted() throws IOException {
    ForeignTable foreign =
        ForeignTable.of(
            dir,
            optional(1, "text", STRING),
            optional(2, "at", Types.TimestampType.withoutZone()),
            optional(3, "time", Types.TimeType.get()),
            optional(4, "price", Types.DecimalType.of(9, 2)),
            optional(5, "list", Types.ListType.ofOptional(7, Types.DoubleType.get())),
            optional(6, "nothing", INT));
    addAvro(
        foreign,
        List.of(
            "text:['string','null']",
            "at:{'type':'long','logicalType':'local-timestamp-millis'}",
            "time:{'type':'int','logicalType':'time-millis'}",
            "price:{'type':'bytes','logicalType':'decimal','precision':4,'scale':1}",
            "list:{'type':'array','items':['null','float']}",
            "nothing:'null'"),
        new Utf8(new byte[] {(byte) 0xE9}),
        -2L,
        3,
        ByteBuffer.wrap(new byte[] {-4}),
        Arrays.asList(0.5f, null),
        null);

    assertThat(foreign.compacted()).containsExactly("é -2000 3000 -40 [0.5, null] null");
  }

  @Test
  void orcValuesAreConverted() throws IOException {
    ForeignTable foreign =
        ForeignTable.of(
            dir,
            optional(1, "text", STRING),
            optional(2, "at", Types.TimestampType.withZone()),
            optional(3, "tiny", Types.LongType.get()),
            optional(4, "price", Types.DecimalType.of(9, 2)),
            optional(5, "day", Types.DateType.get()));
    addOrc(
        foreign,
        "text:varchar(9),at:timestamp,tiny:tinyint,price:decimal(4,1),day:date",
        columns -> {
          setText(columns[0], "é");
          ((TimestampColumnVector) columns[1]).time[0] = -1500;
          ((TimestampColumnVector) columns[1]).nanos[0] = 500_001_000;
          ((LongColumnVector) columns[2]).vector[0] = -3;
          ((DecimalColumnVector) columns[3]).set(0, HiveDecimal.create("-40"));
          ((DateColumnVector) columns[4]).setUsingProlepticCalendar(true).vector[0] = -700_000;
        });

    assertThat(foreign.compacted()).containsExactly("é -1499999 -3 -4000 -700000");
  }

  @Test
  void finerDigitsAndUnionsAreSetAside() throws IOException {
    ForeignTable foreign = ForeignTable.of(dir, optional(1, "c", Types.TimestampType.withZone()));
    Path nanos = addAvro(foreign, List.of("c:{'type':'long','logicalType':'timestamp-nanos'}"), 1L);
    Path union = addAvro(foreign, List.of("c:['long','string']"), 1L);
    Path orc = addOrc(foreign, "c:timestamp", row -> ((TimestampColumnVector) row[0]).nanos[0] = 1);

    assertThat(foreign.reason(nanos)).contains("digits finer than a microsecond");
    assertThat(foreign.reason(orc)).contains("digits finer than a microsecond");
    assertThat(foreign.reason(union)).startsWith("its column c is a union");
  }

  @ParameterizedTest
  @ValueSource(strings = {"avro", "orc"})
  void whatOnlyBytesCanSaySurvivesARoundTripAndFillsKeepTheirPlace(String format) {
    Type item = Types.StructType.of(optional(6, "old", INT));
    ForeignTable foreign =
        ForeignTable.of(
            dir,
            optional(1, "m", Types.MapType.ofOptional(3, 4, STRING, INT)),
            optional(2, "items", Types.ListType.ofOptional(5, item)));
    foreign.add(
        """
        optional group m (MAP) { repeated group e { required binary k; optional int32 v; } }
        optional group items (LIST) { repeated group list { optional group e { optional int32 old; } } }
        """,
        row -> {
          Group map = row.addGroup("m");
          map.addGroup(0).append("k", ForeignTable.hex("e9")).append("v", 1);
          map.addGroup(0).append("k", ForeignTable.hex("e8"));
          map.addGroup(0).append("k", ForeignTable.hex("e9")).append("v", 2);
          Group list = row.addGroup("items");
          list.addGroup(0).addGroup(0).append("old", 1);
          list.addGroup(0);
        },
        row -> row.addGroup("m"));

    foreign.set(TableProperties.DEFAULT_FILE_FORMAT, format).compacted();
    assertThat(foreign.table.dataFiles())
        .singleElement()
        .matches(f -> f.location().endsWith(format));
    foreign
        .table
        .table()
        .updateSchema()
        .addColumn("items", "n", INT)
        .deleteColumn("items.element.old")
        .commit();

    assertThat(foreign.set(TableProperties.DEFAULT_FILE_FORMAT, "parquet").compacted())
        .containsExactly("[é 1, è null, é 2] [(null), null]", "[] null");
  }

  @Test
  void anOrcFileFromBeforeAnUpgradeIsRewrittenWithItsRowIds() {
    TestTable table = TestTable.builder().format(FileFormat.ORC).at(dir);
    table.append(table.rows(0, 2, "old"));
    table
        .table()
        .updateProperties()
        .set(TableProperties.FORMAT_VERSION, "3")
        .set(TableProperties.DEFAULT_FILE_FORMAT, "parquet")
        .commit();
    table.table().newAppend().commit();

    assertThat(new Compactor(table, "rewrite-all=true").run().problem()).isNull();

    assertThat(table.head().rowsWithLineage())
        .extracting(row -> List.of(row.get(0), row.get(2), row.get(3), row.get(4)))
        .containsExactly(List.of(0L, "old", 0L, 1L), List.of(1L, "old", 1L, 1L));
  }

  @Test
  void aStructWithoutFieldsIsRefusedByName() {
    ForeignTable foreign =
        ForeignTable.of(dir, optional(1, "s", Types.StructType.of(optional(2, "x", INT))));
    foreign.add("optional group s { optional int32 x; }", row -> {});
    foreign.table.table().updateSchema().deleteColumn("s.x").commit();

    Problem problem = new Compactor(foreign.table, "rewrite-all=true").run().problem();

    assertThat(problem.code()).isEqualTo(Code.UNSUPPORTED_TABLE);
    assertThat(problem.message()).contains("column s is a struct without fields");
  }

  @Test
  void anOrcFileCountsTheNullsOfANullStruct() {
    ForeignTable foreign =
        ForeignTable.of(dir, optional(1, "s", Types.StructType.of(optional(2, "x", INT))));
    foreign.add(
        "optional group s { optional int32 x; }", row -> row.addGroup(0).add(0, 5), row -> {});

    foreign.set(TableProperties.DEFAULT_FILE_FORMAT, "orc").compacted();

    assertThat(foreign.table.dataFiles().get(0).nullValueCounts()).containsEntry(2, 1L);
    assertThat(foreign.table.dataFiles().get(0).valueCounts()).containsEntry(2, 2L);
  }
}
