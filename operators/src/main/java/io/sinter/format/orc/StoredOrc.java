package io.sinter.format.orc;

import io.sinter.Internal;
import io.sinter.format.column.LittleEndian;
import io.sinter.format.column.StoredScalars;
import io.sinter.format.row.ShreddedColumn;
import io.sinter.format.row.ShreddedFile;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.shaded.org.apache.orc.TypeDescription;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.MapColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.MultiValuedColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type.Repetition;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Types;

/** An ORC file, taken from its column vectors, so that a string or map stays as it is stored. */
@Internal
public final class StoredOrc extends ShreddedFile {
  private static final int SECONDS_PER_DAY = 86_400;

  private final OrcBatches batches;
  private final Node root;
  private final MessageType schema;

  /** The caller closes the batches if this fails. */
  public StoredOrc(OrcBatches batches) throws IOException {
    if (batches.schema().getCategory() != TypeDescription.Category.STRUCT) {
      throw new IOException("it does not hold structs");
    }
    this.batches = batches;
    this.root = node("row", batches.schema());
    this.schema = message(root);
  }

  @Override
  public MessageType schema() {
    return schema;
  }

  /** Any of ORC's columns may hold a null. */
  private Node node(String name, TypeDescription type) {
    String attribute = type.getAttributeValue("iceberg.id");
    Integer id = attribute == null ? null : Integer.valueOf(attribute);
    return switch (type.getCategory()) {
      case STRUCT ->
          group(Repetition.OPTIONAL, name, id, null, children(type, type.getFieldNames()));
      case LIST ->
          group(
              Repetition.OPTIONAL,
              name,
              id,
              LogicalTypeAnnotation.listType(),
              children(type, List.of("element")));
      case MAP ->
          group(
              Repetition.OPTIONAL,
              name,
              id,
              LogicalTypeAnnotation.mapType(),
              children(type, List.of("key", "value")));
      default -> leaf(primitive(name, type).named(name), id);
    };
  }

  private List<Node> children(TypeDescription type, List<String> names) {
    List<Node> children = new ArrayList<>();
    names.forEach(name -> children.add(node(name, type.getChildren().get(children.size()))));
    return children;
  }

  private static Types.PrimitiveBuilder<PrimitiveType> primitive(
      String name, TypeDescription type) {
    return switch (type.getCategory()) {
      case BOOLEAN -> Types.optional(PrimitiveTypeName.BOOLEAN);
      case BYTE, SHORT, INT -> Types.optional(PrimitiveTypeName.INT32);
      case LONG ->
          Types.optional(PrimitiveTypeName.INT64)
              .as(
                  "TIME".equals(type.getAttributeValue("iceberg.long-type"))
                      ? LogicalTypeAnnotation.timeType(false, TimeUnit.MICROS)
                      : null);
      case FLOAT -> Types.optional(PrimitiveTypeName.FLOAT);
      case DOUBLE -> Types.optional(PrimitiveTypeName.DOUBLE);
      case DATE -> Types.optional(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.dateType());
      case TIMESTAMP, TIMESTAMP_INSTANT -> Types.optional(PrimitiveTypeName.INT96);
      case DECIMAL ->
          Types.optional(PrimitiveTypeName.BINARY)
              .as(LogicalTypeAnnotation.decimalType(type.getScale(), type.getPrecision()));
      case STRING, VARCHAR, CHAR ->
          Types.optional(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
      case BINARY -> Types.optional(PrimitiveTypeName.BINARY);
      default -> throw noParquetType(name, "a " + type.getCategory().getName());
    };
  }

  @Override
  public int shred(List<Integer> columns) throws IOException {
    VectorizedRowBatch batch = batches.next(columns);
    if (batch == null) {
      return 0;
    }
    for (int i = 0; i < root.children().size(); i++) {
      for (int row = 0; row < batch.size; row++) {
        shred(root.children().get(i), batch.cols[i], row, 0, 0, 0);
      }
    }
    return batch.size;
  }

  /** {@code depth} is the number of lists and maps that the node lies in. */
  private void shred(Node node, ColumnVector vector, int index, int rep, int def, int depth) {
    int at = vector.isRepeating ? 0 : index;
    if (!isWanted(node)) {
      // Its vector is not filled.
      return;
    } else if (!vector.noNulls && vector.isNull[at]) {
      addNulls(node, rep, def);
    } else if (vector instanceof StructColumnVector struct) {
      for (int i = 0; i < struct.fields.length; i++) {
        shred(node.children().get(i), struct.fields[i], at, rep, def + 1, depth);
      }
    } else if (vector instanceof MultiValuedColumnVector entries) {
      shredEntries(node, entries, at, rep, def + 1, depth + 1);
    } else {
      add(node.type().asPrimitiveType(), Objects.requireNonNull(column(node)), vector, at, rep);
    }
  }

  private void shredEntries(
      Node node, MultiValuedColumnVector vector, int at, int rep, int def, int depth) {
    List<ColumnVector> parts =
        vector instanceof MapColumnVector map
            ? List.of(map.keys, map.values)
            : List.of(((ListColumnVector) vector).child);
    if (vector.lengths[at] == 0) {
      addNulls(node, rep, def);
    }
    for (int i = 0; i < vector.lengths[at]; i++) {
      for (int part = 0; part < parts.size(); part++) {
        int index = Math.toIntExact(vector.offsets[at] + i);
        shred(
            node.children().get(part),
            parts.get(part),
            index,
            i == 0 ? rep : depth,
            def + 1,
            depth);
      }
    }
  }

  private static void add(
      PrimitiveType type, ShreddedColumn column, ColumnVector vector, int at, int rep) {
    if (vector instanceof LongColumnVector numbers) {
      column.add(rep, numbers.vector[at]);
    } else if (vector instanceof DoubleColumnVector numbers) {
      column.add(
          rep,
          type.getPrimitiveTypeName() == PrimitiveTypeName.FLOAT
              ? Float.floatToRawIntBits((float) numbers.vector[at])
              : Double.doubleToRawLongBits(numbers.vector[at]));
    } else if (vector instanceof BytesColumnVector strings) {
      // An empty string may have no array.
      byte[] bytes = strings.length[at] == 0 ? new byte[0] : strings.vector[at];
      column.add(rep, bytes, Math.min(bytes.length, strings.start[at]), strings.length[at]);
    } else if (vector instanceof DecimalColumnVector decimals) {
      BigDecimal value = decimals.vector[at].getHiveDecimal().bigDecimalValue();
      byte[] unscaled =
          value.setScale(decimals.scale, RoundingMode.UNNECESSARY).unscaledValue().toByteArray();
      column.add(rep, unscaled, 0, unscaled.length);
    } else {
      TimestampColumnVector times = (TimestampColumnVector) vector;
      long seconds = Math.floorDiv(times.time[at], 1000);
      byte[] int96 = new byte[12];
      LittleEndian.putLong(
          int96, 0, Math.floorMod(seconds, SECONDS_PER_DAY) * 1_000_000_000L + times.nanos[at]);
      long day = Math.floorDiv(seconds, SECONDS_PER_DAY) + StoredScalars.JULIAN_EPOCH;
      LittleEndian.putInt(int96, Long.BYTES, Math.toIntExact(day));
      column.add(rep, int96, 0, int96.length);
    }
  }

  @Override
  public void close() throws IOException {
    batches.close();
  }
}
