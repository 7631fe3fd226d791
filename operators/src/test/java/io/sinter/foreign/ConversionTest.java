package io.sinter.foreign;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.Compactor;
import io.sinter.testing.TestTable;
import io.sinter.upkeep.UpkeepFixtures;
import io.sinter.upkeep.delete.DeleteRows;
import io.sinter.upkeep.fsck.Fsck;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.shaded.org.apache.parquet.example.data.Group;
import org.apache.iceberg.shaded.org.apache.parquet.example.data.simple.NanoTime;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each stored type that may stand for a column's, and each way in which a value may not fit. */
class ConversionTest {
  @TempDir Path dir;
  private ForeignTable foreign;

  /** The value is a number, or bytes in hexadecimal, or for INT96 a Julian day and nanoseconds. */
  private Path add(String type, String stored, String value) {
    Schema schema = new Schema(optional(1, "c", Types.fromPrimitiveString(type)));
    foreign =
        new ForeignTable(
            dir, TestTable.builder().version(type.contains("_ns") ? 3 : 2).schema(schema));
    String[] words = stored.split(" ", 2);
    Consumer<Group> row =
        group -> {
          switch (words[0]) {
            case "int32" -> group.add(0, Integer.parseInt(value));
            case "int64" -> group.add(0, Long.parseLong(value));
            case "float" -> group.add(0, Float.parseFloat(value));
            case "double" -> group.add(0, Double.parseDouble(value));
            case "int96" -> {
              String[] parts = value.split("/");
              group.add(0, new NanoTime(Integer.parseInt(parts[0]), Long.parseLong(parts[1])));
            }
            default -> group.add(0, ForeignTable.hex(value));
          }
        };
    String mark = words.length == 1 ? "" : "(" + words[1] + ")";
    String field =
        "optional %s c %s = 1;".formatted(words[0].replace("fixed", "fixed_len_byte_array"), mark);
    // Once as plain values, and once in a dictionary.
    Path plain =
        foreign.add(
            foreign.write(field, layout -> layout.withDictionaryEncoding(false), List.of(row)), 1);
    foreign.add(field, row, group -> {}, row, row, row);
    return plain;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          long | int32 | -5 | -5
          long | int32 INTEGER(32,false) | -294967296 | 4000000000
          long | int64 INTEGER(64,false) | 9223372036854775807 | 9223372036854775807
          int | int32 INTEGER(8,true) | -128 | -128
          int | int32 INTEGER(8,false) | 255 | 255
          int | int32 INTEGER(32,false) | 2147483647 | 2147483647
          int | int64 | -2147483648 | -2147483648
          double | float | 0.1 | 0.10000000149011612
          float | fixed(2) FLOAT16 | 00c1 | -2.5
          double | fixed(2) FLOAT16 | 0100 | 5.9604644775390625E-8
          float | fixed(2) FLOAT16 | 00fc | -Infinity
          decimal(18,2) | int32 DECIMAL(9,2) | -125 | -125
          decimal(20,2) | int64 DECIMAL(18,2) | -125 | ffffffffffffffff83
          decimal(9,2) | fixed(4) DECIMAL(9,2) | ffffff83 | -125
          decimal(20,2) | binary DECIMAL(20,2) | 0100 | 000000000000000100
          decimal(9,3) | int32 DECIMAL(5,1) | 12 | 1200
          decimal(9,1) | int32 DECIMAL(5,3) | 1200 | 12
          time | int32 TIME(MILLIS,true) | 86399999 | 86399999000
          time | int64 TIME(NANOS,false) | 5000 | 5
          timestamp | int64 TIMESTAMP(MILLIS,false) | -1 | -1000
          timestamp | int64 TIMESTAMP(MICROS,true) | 7 | 7
          timestamptz | int64 TIMESTAMP(MICROS,false) | 7 | 7
          timestamptz | int64 TIMESTAMP(NANOS,true) | -123000 | -123
          timestamp_ns | int64 TIMESTAMP(MICROS,false) | 7 | 7000
          timestamp | int32 DATE | -1 | -86400000000
          timestamp | int96 | 2459336/3723000456000 | 1619830923000456
          timestamptz | int96 | 2440587/86399999999000 | -1
          timestamp_ns | int96 | 2333836/763145224192 | -9223372036854775808
          uuid | fixed(16) | ff112233445566778899aabbccddeeff | ff112233445566778899aabbccddeeff
          fixed[16] | fixed(16) UUID | 00112233445566778899aabbccddeeff | 00112233445566778899aabbccddeeff
          fixed[2] | binary | 0aff | 0aff
          binary | fixed(2) | 0aff | 0aff
          string | binary | 6162 | ab
          string | binary ENUM | 6162 | ab
          string | binary STRING | e9e8 | éè
          """)
  void converts(String type, String stored, String value, String expected) {
    add(type, stored, value);

    assertThat(
            Fsck.run(
                    UpkeepFixtures.now(foreign.table),
                    new Fsck.Options(false, List.of(), false, false))
                .findings())
        .isEmpty();
    assertThat(foreign.compacted())
        .containsExactlyInAnyOrder(expected, expected, "null", expected, expected, expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int | int32 INTEGER(32,false) | -294967296 | type int cannot hold exactly (it is out of range)
          long | int64 INTEGER(64,false) | -1 | type long cannot hold exactly (it is out of range)
          int | int64 | 2147483648 | out of range
          decimal(9,1) | int32 DECIMAL(5,3) | 1201 | type decimal(9, 1) cannot hold exactly
          decimal(3,0) | int32 DECIMAL(5,0) | 1000 | it has too many digits
          time | int64 TIME(NANOS,false) | 5001 | digits finer than a microsecond
          timestamp | int64 TIMESTAMP(NANOS,false) | -1001 | digits finer than a microsecond
          timestamp | int96 | 2459336/1 | digits finer than a microsecond
          timestamp | int64 TIMESTAMP(MILLIS,false) | 9223372036854776 | overflow
          fixed[2] | binary | 0a | it has 1 bytes
          fixed[2] | fixed(3) | 0a0b0c | is stored as FIXED_LEN_BYTE_ARRAY[3], which does not convert to fixed[2]
          float | double | 0.1 | is stored as DOUBLE, which does not convert to float
          timestamp | int64 | 7 | is stored as INT64, which does not convert to timestamp
          long | int32 DATE | 7 | is stored as INT32 DATE, which does not convert to long
          string | int32 | 7 | is stored as INT32, which does not convert to string
          uuid | binary STRING | 30313233343536373839616263646566 | does not convert to uuid
          """)
  void setsAside(String type, String stored, String value, String reason) {
    Path file = add(type, stored, value);

    assertThat(foreign.setAside(file)).startsWith("its column c ").contains(reason);
  }

  @Test
  void keysSortsAndPredicatesSeeTheConvertedValues() {
    foreign =
        ForeignTable.of(
            dir, required(1, "id", Types.LongType.get()), optional(2, "s", Types.StringType.get()));
    List<Consumer<Group>> rows = new ArrayList<>();
    List<String> strings = List.of("e9", "e8", "7a", "efbfbd", "61");
    for (String string : strings) {
      int id = (int) (4_000_000_000L + rows.size());
      rows.add(row -> row.append("id", id).append("s", ForeignTable.hex(string)));
    }
    String fields = "required int32 id (INTEGER(32,false)); optional binary s;";
    foreign.add(foreign.write(fields, layout -> layout, rows), rows.size());

    foreign.table.deleteByEquality(List.of(foreign.table.row(4_000_000_004L, "")), "id");
    DeleteRows.run(UpkeepFixtures.now(foreign.table), "s = '\ufffd'", false);

    assertThat(foreign.after(new Compactor(foreign.table).asked("optimize zorder by (s)")))
        .containsExactly("4000000002 z", "4000000001 è", "4000000000 é");
    assertThat(foreign.table.dataFiles().get(0).upperBounds()).containsOnlyKeys(1);
  }
}
