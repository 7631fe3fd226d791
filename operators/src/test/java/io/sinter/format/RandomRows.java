package io.sinter.format;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.DateTimeUtil;

/** Schemas and rows from a seed, with the values at which encodings and comparisons go wrong. */
final class RandomRows {
  static final List<Type> PRIMITIVES =
      Stream.of(
              "boolean int long float double date time timestamp timestamptz timestamp_ns"
                  .concat(" timestamptz_ns string uuid binary fixed[3] decimal(9,2) decimal(18,4)")
                  .concat(" decimal(38,10)")
                  .split(" "))
          .<Type>map(Types::fromPrimitiveString)
          .toList();

  private static final double[] ODD_FLOATS = {
    Double.NaN, 0.0, -0.0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
  };
  private static final String[] LETTERS = {"a", "b", "Z", " ", "é", "雪", "😀"};

  final Random random;
  private int lastId;

  // How many different values, and what share of nulls, each field has.
  private final Map<Integer, Integer> variety = new HashMap<>();
  private final Map<Integer, Double> nulls = new HashMap<>();

  RandomRows(long seed) {
    this.random = new Random(seed);
  }

  @SafeVarargs
  final <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  Schema schema() {
    return new Schema(struct(1 + random.nextInt(7), 0).fields());
  }

  private Types.StructType struct(int size, int depth) {
    List<NestedField> fields = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      int id = ++lastId;
      String name = oneOf("c", "c", "odd name ") + id;
      fields.add(
          random.nextBoolean()
              ? NestedField.optional(id, name, type(depth))
              : NestedField.required(id, name, type(depth)));
    }
    return Types.StructType.of(fields);
  }

  private Type type(int depth) {
    boolean optional = random.nextBoolean();
    return switch (depth > 2 ? -1 : random.nextInt(9)) {
      case 0 -> struct(1 + random.nextInt(3), depth + 1);
      case 1 ->
          optional
              ? Types.ListType.ofOptional(++lastId, type(depth + 1))
              : Types.ListType.ofRequired(++lastId, type(depth + 1));
      case 2 -> {
        Type key = oneOf(Types.StringType.get(), Types.IntegerType.get(), Types.DateType.get());
        yield optional
            ? Types.MapType.ofOptional(++lastId, ++lastId, key, type(depth + 1))
            : Types.MapType.ofRequired(++lastId, ++lastId, key, type(depth + 1));
      }
      default -> PRIMITIVES.get(random.nextInt(PRIMITIVES.size()));
    };
  }

  List<Record> rows(Schema schema, int count) {
    return Stream.generate(() -> record(schema.asStruct())).limit(count).toList();
  }

  private Record record(Types.StructType type) {
    Record record = GenericRecord.create(type);
    for (int i = 0; i < type.fields().size(); i++) {
      record.set(i, value(type.fields().get(i)));
    }
    return record;
  }

  private Object value(NestedField field) {
    double share = nulls.computeIfAbsent(field.fieldId(), id -> oneOf(0.0, 0.01, 0.3, 0.3, 1.0));
    if (field.isOptional() && random.nextDouble() < share) {
      return null;
    }
    Type type = field.type();
    if (type.isStructType()) {
      return record(type.asStructType());
    }
    if (type.isPrimitiveType()) {
      int distinct = variety.computeIfAbsent(field.fieldId(), id -> oneOf(1, 3, 40, 700, 1 << 30));
      return primitive(
          type, new SplittableRandom(random.nextInt(distinct) * 31L + field.fieldId()));
    }
    List<NestedField> parts = type.asNestedType().fields();
    int size = random.nextInt(500) == 0 ? 40 : random.nextInt(4);
    if (type.isListType()) {
      return Stream.generate(() -> value(parts.get(0))).limit(size).toList();
    }
    Map<Object, Object> map = new LinkedHashMap<>();
    for (int i = 0; i < size; i++) {
      map.put(value(parts.get(0)), value(parts.get(1)));
    }
    return map;
  }

  private static Object primitive(Type type, SplittableRandom source) {
    long number = source.nextLong() >> source.nextInt(64);
    double real = source.nextInt(10) == 0 ? ODD_FLOATS[source.nextInt(5)] : number / 7.0;
    return switch (type.typeId()) {
      case BOOLEAN -> source.nextBoolean();
      case INTEGER -> (int) number;
      case LONG -> number;
      case FLOAT -> (float) real;
      case DOUBLE -> real;
      case DATE -> LocalDate.ofEpochDay(number % 100_000);
      case TIME -> DateTimeUtil.timeFromMicros(Math.floorMod(number, 86_400_000_000L));
      case TIMESTAMP ->
          ((Types.TimestampType) type).shouldAdjustToUTC()
              ? DateTimeUtil.timestamptzFromMicros(number >> 10)
              : DateTimeUtil.timestampFromMicros(number >> 10);
      case TIMESTAMP_NANO ->
          ((Types.TimestampNanoType) type).shouldAdjustToUTC()
              ? DateTimeUtil.timestamptzFromNanos(number >> 1)
              : DateTimeUtil.timestampFromNanos(number >> 1);
      case STRING ->
          source
              .ints(source.nextInt(25), 0, LETTERS.length)
              .mapToObj(letter -> LETTERS[letter])
              .collect(Collectors.joining());
      case UUID -> new UUID(source.nextLong(), source.nextLong());
      case BINARY -> ByteBuffer.wrap(bytes(source.nextInt(90), source));
      case FIXED -> bytes(((Types.FixedType) type).length(), source);
      default -> {
        Types.DecimalType decimal = (Types.DecimalType) type;
        BigInteger unscaled = new BigInteger(bytes(1 + source.nextInt(16), source));
        yield new BigDecimal(
            unscaled.remainder(BigInteger.TEN.pow(decimal.precision())), decimal.scale());
      }
    };
  }

  private static byte[] bytes(int length, SplittableRandom source) {
    byte[] bytes = new byte[length];
    source.nextBytes(bytes);
    return bytes;
  }

  /** Table properties that make small pages, dictionaries and row groups likely. */
  Map<String, String> layout() {
    Map<String, String> layout = new HashMap<>();
    layout.put(TableProperties.PARQUET_COMPRESSION, oneOf("zstd", "zstd", "gzip", "uncompressed"));
    layout.put(TableProperties.PARQUET_PAGE_SIZE_BYTES, oneOf("200", "4000", "1048576"));
    layout.put(TableProperties.PARQUET_PAGE_ROW_LIMIT, oneOf("130", "20000"));
    layout.put(TableProperties.PARQUET_DICT_SIZE_BYTES, oneOf("300", "2000", "2097152"));
    layout.put(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, oneOf("8000", "134217728"));
    layout.put("parquet.enable.dictionary", oneOf("true", "true", "true", "false"));
    return layout;
  }
}
