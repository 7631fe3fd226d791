package io.sinter.guarantees;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** A column of each type, with three values that are easy to confuse or to lose. */
record EveryType(String name, Type type, List<Object> values) {
  private static final LocalDateTime BEFORE_1970 =
      LocalDateTime.parse("1969-12-30T23:59:58.000001");
  private static final LocalDateTime LATER = LocalDateTime.parse("2031-03-04T05:06:07.123456");

  private static EveryType of(String name, String type, Object... values) {
    return new EveryType(name, Types.fromPrimitiveString(type), Arrays.asList(values));
  }

  private static EveryType zoned(String name, String type, LocalDateTime... values) {
    return of(name, type, Arrays.stream(values).map(v -> v.atOffset(ZoneOffset.UTC)).toArray());
  }

  static List<EveryType> primitives(int formatVersion) {
    List<EveryType> all =
        new ArrayList<>(
            List.of(
                of("flag", "boolean", true, false, false),
                of("small", "int", Integer.MIN_VALUE, 0, Integer.MAX_VALUE),
                of("large", "long", Long.MIN_VALUE, 0L, Long.MAX_VALUE),
                of("single", "float", -0.0f, 0.0f, Float.NaN),
                of("wide", "double", Double.NaN, -0.0, 0.0),
                of("price", "decimal(9,2)", decimal("-0.01"), decimal("0.00"), decimal("0.01")),
                of("total", "decimal(18,0)", decimal("-1"), decimal("255"), decimal("65535")),
                of(
                    "huge",
                    "decimal(38,1)",
                    decimal("9".repeat(37) + ".9"),
                    decimal("-1.0"),
                    decimal("0.0")),
                of("day", "date", LocalDate.of(1, 1, 1), LocalDate.EPOCH, LocalDate.of(9999, 1, 1)),
                of("clock", "time", micros(1), micros(2), micros(86_399_999_999L)),
                of("local", "timestamp", LATER, LATER.plusNanos(1000), BEFORE_1970),
                zoned("instant", "timestamptz", LATER, LATER.plusNanos(1000), BEFORE_1970),
                of("text", "string", "", "\u0000", "é😀".repeat(20)),
                of("guid", "uuid", new UUID(0, 1), new UUID(1, 0), new UUID(-1, -1)),
                of("code", "fixed[2]", new byte[] {0, 1}, new byte[] {1, 0}, new byte[] {-1, -1}),
                of("blob", "binary", bytes(), bytes(0), bytes(0, -1))));
    if (formatVersion >= 3) {
      all.add(of("local_ns", "timestamp_ns", LATER, LATER.plusNanos(1), BEFORE_1970));
      all.add(zoned("instant_ns", "timestamptz_ns", LATER, LATER.plusNanos(1), BEFORE_1970));
    }
    return all;
  }

  static List<EveryType> nested() {
    Types.ListType list = Types.ListType.ofOptional(101, Types.IntegerType.get());
    Types.StructType point =
        Types.StructType.of(
            NestedField.optional(102, "at", Types.TimeType.get()),
            NestedField.optional(
                103, "tags", Types.ListType.ofRequired(104, Types.StringType.get())));
    Types.StructType entry =
        Types.StructType.of(NestedField.optional(107, "weight", Types.DoubleType.get()));
    Types.MapType map = Types.MapType.ofOptional(105, 106, Types.IntegerType.get(), entry);
    Record empty = GenericRecord.create(point);
    Record light = GenericRecord.create(entry);
    return List.of(
        new EveryType("list", list, List.of(List.of(), Arrays.asList(null, 1), List.of(2, 1, 2))),
        new EveryType(
            "point",
            point,
            List.of(
                empty,
                empty.copy("tags", List.of()),
                empty.copy("at", micros(7), "tags", List.of("a", "")))),
        new EveryType(
            "map",
            map,
            List.of(Map.of(), Map.of(1, light), Map.of(2, light.copy("weight", 0.5), 3, light))));
  }

  /** An id, and then the columns, all optional. */
  static Schema schema(List<EveryType> columns) {
    List<NestedField> fields = new ArrayList<>();
    fields.add(NestedField.required(1, "id", Types.LongType.get()));
    columns.forEach(
        column -> fields.add(NestedField.optional(fields.size() + 1, column.name, column.type)));
    return new Schema(fields);
  }

  /** A row with each column's first, second or third value, or, for every fourth id, nulls. */
  static Record row(Schema schema, List<EveryType> columns, long id) {
    Record row = GenericRecord.create(schema);
    row.set(0, id);
    int which = (int) (id % 4);
    columns.forEach(
        column -> row.setField(column.name, which == 3 ? null : column.values.get(which)));
    return row;
  }

  private static BigDecimal decimal(String text) {
    return new BigDecimal(text);
  }

  private static LocalTime micros(long sinceMidnight) {
    return LocalTime.ofNanoOfDay(sinceMidnight * 1000);
  }

  private static ByteBuffer bytes(int... values) {
    ByteBuffer buffer = ByteBuffer.allocate(values.length);
    Arrays.stream(values).forEach(value -> buffer.put((byte) value));
    return buffer.flip();
  }
}
