package io.sinter.verify.read;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.iceberg.shaded.org.apache.avro.Schema;
import org.apache.iceberg.shaded.org.apache.avro.file.DataFileStream;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericData;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericFixed;
import org.apache.iceberg.shaded.org.apache.avro.generic.IndexedRecord;
import org.apache.iceberg.shaded.org.apache.avro.io.Decoder;
import org.apache.iceberg.shaded.org.apache.avro.util.Utf8;
import org.apache.iceberg.shaded.org.apache.parquet.schema.GroupType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type.Repetition;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** An Avro file, as Avro's own generic reader decodes it in the schema that it was written with. */
final class AvroRows extends NestedRows {
  private static final int PART_ROWS = 256;

  private final DataFileStream<Object> records;
  private final MessageType schema;

  AvroRows(InputStream in, boolean isOutput) throws IOException {
    super(isOutput);
    this.records = new DataFileStream<>(in, new AsStored());
    this.schema = new MessageType("row", fields(records.getSchema()));
  }

  /** Keeps strings as bytes, and a map as the list of its entries, in order and with any twins. */
  private static final class AsStored extends GenericDatumReader<Object> {
    AsStored() {
      super(null, null, new GenericData().setFastReaderEnabled(false));
    }

    @Override
    protected Object readString(Object old, Schema expected, Decoder in) throws IOException {
      return in.readString(null);
    }

    @Override
    protected Object readMapKey(Object old, Schema expected, Decoder in) throws IOException {
      return in.readString(null);
    }

    @Override
    protected Object newMap(Object old, int size) {
      return new ArrayList<>();
    }

    @Override
    @SuppressWarnings("unchecked") // It is the list from newMap.
    protected void addToMap(Object map, Object key, Object value) {
      ((List<Object>) map).add(Arrays.asList(key, value));
    }
  }

  @Override
  public MessageType schema() {
    return schema;
  }

  private static List<Type> fields(Schema record) {
    return record.getFields().stream()
        .map(field -> withId(type(field.name(), field.schema()), field.getObjectProp("field-id")))
        .toList();
  }

  /** Every field counts as optional, since a null is told by its value. */
  private static Type type(String name, Schema avro) {
    Repetition optional = Repetition.OPTIONAL;
    return switch (avro.getType()) {
      case UNION ->
          type(
              name,
              avro.getTypes().stream().min(Comparator.comparing(Schema::isNullable)).orElseThrow());
      case RECORD -> group(optional, name, null, fields(avro));
      case MAP ->
          group(
              optional,
              name,
              LogicalTypeAnnotation.mapType(),
              List.of(
                  type("key", Schema.create(Schema.Type.STRING)),
                  type("value", avro.getValueType())));
      case ARRAY ->
          Objects.equals(avro.getProp("logicalType"), "map")
              ? group(
                  optional, name, LogicalTypeAnnotation.mapType(), fields(avro.getElementType()))
              : group(
                  optional,
                  name,
                  LogicalTypeAnnotation.listType(),
                  List.of(type("element", avro.getElementType())));
      case NULL ->
          Types.optional(PrimitiveTypeName.INT32)
              .as(LogicalTypeAnnotation.unknownType())
              .named(name);
      case BOOLEAN, FLOAT, DOUBLE ->
          Types.optional(PrimitiveTypeName.valueOf(avro.getType().name())).named(name);
      case INT -> Types.optional(PrimitiveTypeName.INT32).as(mark(avro)).named(name);
      case LONG -> Types.optional(PrimitiveTypeName.INT64).as(mark(avro)).named(name);
      default -> Types.optional(PrimitiveTypeName.BINARY).as(mark(avro)).named(name);
    };
  }

  private static @Nullable LogicalTypeAnnotation mark(Schema avro) {
    String name = Objects.requireNonNullElse(avro.getProp("logicalType"), "");
    if (name.equals("date")) {
      return LogicalTypeAnnotation.dateType();
    } else if (name.equals("decimal")) {
      Number scale = (Number) avro.getObjectProps().getOrDefault("scale", 0);
      Number precision = (Number) avro.getObjectProp("precision");
      return LogicalTypeAnnotation.decimalType(scale.intValue(), precision.intValue());
    } else if (!name.matches("(time|(local-)?timestamp)-(millis|micros|nanos)")) {
      return null;
    }
    TimeUnit unit =
        TimeUnit.valueOf(name.substring(name.lastIndexOf('-') + 1).toUpperCase(Locale.ROOT));
    return name.startsWith("time-")
        ? LogicalTypeAnnotation.timeType(true, unit)
        : LogicalTypeAnnotation.timestampType(true, unit);
  }

  @Override
  List<?> nextRows(List<Integer> columns) {
    List<Object> rows = new ArrayList<>();
    while (rows.size() < PART_ROWS && records.hasNext()) {
      rows.add(records.next());
    }
    return rows;
  }

  @Override
  @Nullable Object child(Object parent, int index) {
    return parent instanceof IndexedRecord record
        ? record.get(index)
        : ((List<?>) parent).get(index);
  }

  @Override
  List<?> entries(Object collection, GroupType type) {
    List<?> items = (List<?>) collection;
    return type.getLogicalTypeAnnotation() instanceof ListLogicalTypeAnnotation
        ? items.stream().map(Collections::singletonList).toList()
        : items;
  }

  @Override
  void addValue(Object value, DecodedValues out) {
    if (value instanceof Float || value instanceof Double) {
      out.addFloating(((Number) value).doubleValue());
    } else if (value instanceof Number number) {
      out.add(number.longValue());
    } else if (value instanceof Boolean flag) {
      out.add(flag ? 1 : 0);
    } else if (value instanceof GenericFixed fixed) {
      out.add(ByteBuffer.wrap(fixed.bytes()));
    } else if (value instanceof Utf8 text) {
      out.add(ByteBuffer.wrap(text.getBytes(), 0, text.getByteLength()));
    } else {
      out.add(
          value instanceof ByteBuffer bytes
              ? bytes
              : StandardCharsets.UTF_8.encode(value.toString()));
    }
  }

  @Override
  public void close() throws IOException {
    records.close();
  }
}
