package io.sinter.format.avro;

import io.sinter.Internal;
import io.sinter.format.column.Batches;
import io.sinter.format.column.GrowingBuffer;
import io.sinter.format.fetch.SizeLimit;
import io.sinter.format.row.ShreddedColumn;
import io.sinter.format.row.ShreddedFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.shaded.org.apache.avro.Schema;
import org.apache.iceberg.shaded.org.apache.avro.file.DataFileStream;
import org.apache.iceberg.shaded.org.apache.avro.io.DatumReader;
import org.apache.iceberg.shaded.org.apache.avro.io.Decoder;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type.Repetition;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** An Avro file, decoded straight from its bytes, so that a string or map stays as it is stored. */
@Internal
public final class StoredAvro extends ShreddedFile {
  private static final int PART_BYTES = 8 << 20;

  private final DataFileStream<@Nullable Void> stream;
  private final Node root;
  private final MessageType schema;
  private final GrowingBuffer value = new GrowingBuffer();

  /** The records that are being translated, to tell one that contains itself. */
  private final Set<String> open = new HashSet<>();

  /** The caller closes the stream if this fails. */
  public StoredAvro(InputStream in) throws IOException {
    this.stream = new DataFileStream<>(in, new Rows());
    if (stream.getSchema().getType() != Schema.Type.RECORD) {
      throw new IOException("it does not hold records");
    }
    this.root = node("row", null, stream.getSchema());
    this.schema = message(root);
  }

  @Override
  public MessageType schema() {
    return schema;
  }

  private Node node(String name, @Nullable Object idProperty, Schema declared) {
    List<Schema> branches = declared.isUnion() ? declared.getTypes() : List.of(declared);
    List<Schema> types = branches.stream().filter(each -> !isNull(each)).toList();
    if (types.size() > 1) {
      throw noParquetType(name, "a union");
    }
    Repetition repetition = declared.isNullable() ? Repetition.OPTIONAL : Repetition.REQUIRED;
    Schema type = types.isEmpty() ? Schema.create(Schema.Type.NULL) : types.get(0);
    Integer id = idProperty == null ? null : Integer.valueOf(idProperty.toString());
    return switch (type.getType()) {
      case RECORD -> group(repetition, name, id, null, fields(name, type));
      case ARRAY ->
          isMap(type)
              ? group(
                  repetition,
                  name,
                  id,
                  LogicalTypeAnnotation.mapType(),
                  fields(name, type.getElementType()))
              : group(
                  repetition,
                  name,
                  id,
                  LogicalTypeAnnotation.listType(),
                  List.of(
                      node("element", type.getObjectProp("element-id"), type.getElementType())));
      case MAP ->
          group(
              repetition,
              name,
              id,
              LogicalTypeAnnotation.mapType(),
              List.of(
                  node("key", type.getObjectProp("key-id"), Schema.create(Schema.Type.STRING)),
                  node("value", type.getObjectProp("value-id"), type.getValueType())));
      default -> leaf(primitive(type, repetition).named(name), id);
    };
  }

  private List<Node> fields(String name, Schema record) {
    if (!open.add(record.getFullName())) {
      throw noParquetType(name, "a record that contains itself");
    }
    List<Node> fields = new ArrayList<>();
    for (Schema.Field field : record.getFields()) {
      fields.add(node(field.name(), field.getObjectProp("field-id"), field.schema()));
    }
    open.remove(record.getFullName());
    return fields;
  }

  private static boolean isNull(Schema type) {
    return type.getType() == Schema.Type.NULL;
  }

  /** Iceberg stores a map whose keys are not strings as an array of pairs. */
  private static boolean isMap(Schema array) {
    return "map".equals(array.getProp("logicalType"))
        && array.getElementType().getType() == Schema.Type.RECORD;
  }

  private static Types.PrimitiveBuilder<PrimitiveType> primitive(
      Schema type, Repetition repetition) {
    PrimitiveTypeName kind =
        switch (type.getType()) {
          case BOOLEAN -> PrimitiveTypeName.BOOLEAN;
          case INT, NULL -> PrimitiveTypeName.INT32;
          case LONG -> PrimitiveTypeName.INT64;
          case FLOAT -> PrimitiveTypeName.FLOAT;
          case DOUBLE -> PrimitiveTypeName.DOUBLE;
          case FIXED -> PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
          default -> PrimitiveTypeName.BINARY;
        };
    Types.PrimitiveBuilder<PrimitiveType> builder =
        Types.primitive(kind, repetition).as(mark(type));
    return type.getType() == Schema.Type.FIXED ? builder.length(type.getFixedSize()) : builder;
  }

  private static @Nullable LogicalTypeAnnotation mark(Schema type) {
    if (isNull(type)) {
      return LogicalTypeAnnotation.unknownType();
    } else if (type.getType() == Schema.Type.STRING || type.getType() == Schema.Type.ENUM) {
      return LogicalTypeAnnotation.stringType();
    }
    return switch (String.valueOf(type.getProp("logicalType")).replace("local-", "")) {
      case "date" -> LogicalTypeAnnotation.dateType();
      case "time-millis" -> LogicalTypeAnnotation.timeType(false, TimeUnit.MILLIS);
      case "time-micros" -> LogicalTypeAnnotation.timeType(false, TimeUnit.MICROS);
      case "timestamp-millis" -> LogicalTypeAnnotation.timestampType(true, TimeUnit.MILLIS);
      case "timestamp-micros" -> LogicalTypeAnnotation.timestampType(true, TimeUnit.MICROS);
      case "timestamp-nanos" -> LogicalTypeAnnotation.timestampType(true, TimeUnit.NANOS);
      case "decimal" ->
          LogicalTypeAnnotation.decimalType(
              (Integer) Objects.requireNonNullElse(type.getObjectProp("scale"), 0),
              (Integer) type.getObjectProp("precision"));
      default -> null;
    };
  }

  @Override
  public int shred(List<Integer> columns) throws IOException {
    int rows = 0;
    while (rows < Batches.MAX_ROWS
        && (rows % 64 != 0 || collectedBytes() < PART_BYTES)
        && stream.hasNext()) {
      stream.next(null);
      rows++;
    }
    return rows;
  }

  private final class Rows implements DatumReader<@Nullable Void> {
    @Override
    public void setSchema(Schema written) {}

    @Override
    public @Nullable Void read(@Nullable Void reuse, Decoder in) throws IOException {
      shred(root, stream.getSchema(), in, 0, 0, 0);
      return null;
    }
  }

  /** {@code depth} is the number of lists and maps that the node lies in. */
  private void shred(Node node, Schema declared, Decoder in, int rep, int def, int depth)
      throws IOException {
    Schema type = declared.isUnion() ? declared.getTypes().get(in.readIndex()) : declared;
    int ownDef = node.type().isRepetition(Repetition.OPTIONAL) ? def + 1 : def;
    switch (type.getType()) {
      case NULL -> addNulls(node, rep, def);
      case RECORD -> shredFields(node, type, in, rep, ownDef, depth);
      case ARRAY, MAP -> shredEntries(node, type, in, rep, ownDef, depth + 1);
      case BOOLEAN -> add(node, rep, in.readBoolean() ? 1 : 0);
      case INT -> add(node, rep, in.readInt());
      case LONG -> add(node, rep, in.readLong());
      case FLOAT -> add(node, rep, Float.floatToRawIntBits(in.readFloat()));
      case DOUBLE -> add(node, rep, Double.doubleToRawLongBits(in.readDouble()));
      case FIXED -> addBytes(node, rep, in, type.getFixedSize());
      case ENUM -> {
        byte[] symbol = type.getEnumSymbols().get(in.readEnum()).getBytes(StandardCharsets.UTF_8);
        add(node, rep, symbol, symbol.length);
      }
      default -> addBytes(node, rep, in, in.readInt());
    }
  }

  private void shredFields(Node node, Schema record, Decoder in, int rep, int def, int depth)
      throws IOException {
    for (int i = 0; i < node.children().size(); i++) {
      shred(node.children().get(i), record.getFields().get(i).schema(), in, rep, def, depth);
    }
  }

  /** Avro lays out the blocks of an array and of a map alike. */
  private void shredEntries(Node node, Schema type, Decoder in, int rep, int def, int depth)
      throws IOException {
    long count = in.readArrayStart();
    if (count == 0) {
      addNulls(node, rep, def);
    }
    for (int next = rep; count > 0; count = in.arrayNext()) {
      for (long i = 0; i < count; i++, next = depth) {
        if (type.getType() == Schema.Type.MAP) {
          addBytes(node.children().get(0), next, in, in.readInt());
          shred(node.children().get(1), type.getValueType(), in, next, def + 1, depth);
        } else if (isMap(type)) {
          shredFields(node, type.getElementType(), in, next, def + 1, depth);
        } else {
          shred(node.children().get(0), type.getElementType(), in, next, def + 1, depth);
        }
      }
    }
  }

  private void add(Node leaf, int rep, long number) {
    ShreddedColumn column = column(leaf);
    if (column != null) {
      column.add(rep, number);
    }
  }

  private void add(Node leaf, int rep, byte[] bytes, int length) {
    ShreddedColumn column = column(leaf);
    if (column != null) {
      column.add(rep, bytes, 0, length);
    }
  }

  private void addBytes(Node leaf, int rep, Decoder in, int length) throws IOException {
    value.reserve(SizeLimit.affordable(length, "value"));
    in.readFixed(value.bytes, 0, length);
    add(leaf, rep, value.bytes, length);
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }
}
