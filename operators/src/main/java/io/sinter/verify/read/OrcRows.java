package io.sinter.verify.read;

import io.sinter.error.GateRejection;
import io.sinter.format.orc.OrcBatches;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import org.apache.iceberg.shaded.org.apache.orc.TypeDescription;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.MapColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.iceberg.shaded.org.apache.parquet.schema.GroupType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type.Repetition;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** An ORC file, as the vectors of ORC's own reader. */
final class OrcRows extends NestedRows {
  /** One row of the vectors that a struct, or an entry of a list or map, consists of. */
  private record Fields(List<ColumnVector> vectors, int row) {}

  /** A value that is not null. */
  private record Cell(ColumnVector vector, int row) {}

  private final OrcBatches batches;
  private final MessageType schema;

  OrcRows(OrcBatches batches, boolean isOutput) {
    super(isOutput);
    this.batches = batches;
    this.schema = new MessageType("row", children(batches.schema()));
  }

  @Override
  public MessageType schema() {
    return schema;
  }

  private static List<Type> children(TypeDescription parent) {
    List<Type> types = new ArrayList<>();
    for (TypeDescription child : parent.getChildren()) {
      String name =
          parent.getCategory() == TypeDescription.Category.STRUCT
              ? parent.getFieldNames().get(types.size())
              : "part" + types.size();
      types.add(withId(type(name, child), child.getAttributeValue("iceberg.id")));
    }
    return types;
  }

  private static Type type(String name, TypeDescription orc) {
    Repetition optional = Repetition.OPTIONAL;
    return switch (orc.getCategory()) {
      case STRUCT -> group(optional, name, null, children(orc));
      case LIST -> group(optional, name, LogicalTypeAnnotation.listType(), children(orc));
      case MAP -> group(optional, name, LogicalTypeAnnotation.mapType(), children(orc));
      case BOOLEAN -> Types.optional(PrimitiveTypeName.BOOLEAN).named(name);
      case FLOAT, DOUBLE -> Types.optional(PrimitiveTypeName.DOUBLE).named(name);
      case DATE ->
          Types.optional(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.dateType()).named(name);
      case BYTE, SHORT, INT, LONG ->
          Types.optional(PrimitiveTypeName.INT64)
              .as(
                  Objects.equals(orc.getAttributeValue("iceberg.long-type"), "TIME")
                      ? LogicalTypeAnnotation.timeType(true, TimeUnit.MICROS)
                      : null)
              .named(name);
      case TIMESTAMP, TIMESTAMP_INSTANT ->
          Types.optional(PrimitiveTypeName.INT64)
              .as(LogicalTypeAnnotation.timestampType(true, TimeUnit.MICROS))
              .named(name);
      case DECIMAL ->
          Types.optional(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
              .length(16)
              .as(LogicalTypeAnnotation.decimalType(orc.getScale(), 38))
              .named(name);
      default -> Types.optional(PrimitiveTypeName.BINARY).named(name);
    };
  }

  @Override
  List<?> nextRows(List<Integer> columns) throws IOException {
    VectorizedRowBatch batch = batches.next(columns);
    return batch == null ? List.of() : rows(Arrays.asList(batch.cols), 0, batch.size);
  }

  private static List<Fields> rows(List<ColumnVector> vectors, long first, long count) {
    return LongStream.range(first, first + count)
        .mapToObj(row -> new Fields(vectors, Math.toIntExact(row)))
        .toList();
  }

  @Override
  @Nullable Object child(Object parent, int index) {
    Fields fields = (Fields) parent;
    ColumnVector vector = fields.vectors().get(index);
    int row = vector.isRepeating ? 0 : fields.row();
    if (vector.noNulls || !vector.isNull[row]) {
      return vector instanceof StructColumnVector struct
          ? new Fields(Arrays.asList(struct.fields), row)
          : new Cell(vector, row);
    }
    return null;
  }

  @Override
  List<?> entries(Object collection, GroupType type) {
    int row = ((Cell) collection).row();
    if (((Cell) collection).vector() instanceof ListColumnVector list) {
      return rows(List.of(list.child), list.offsets[row], list.lengths[row]);
    }
    MapColumnVector map = (MapColumnVector) ((Cell) collection).vector();
    return rows(List.of(map.keys, map.values), map.offsets[row], map.lengths[row]);
  }

  @Override
  void addValue(Object value, DecodedValues out) {
    ColumnVector vector = ((Cell) value).vector();
    int row = ((Cell) value).row();
    if (vector instanceof LongColumnVector longs) {
      out.add(longs.vector[row]);
    } else if (vector instanceof DoubleColumnVector doubles) {
      out.addFloating(doubles.vector[row]);
    } else if (vector instanceof DecimalColumnVector decimals) {
      BigInteger digits =
          new BigDecimal(decimals.vector[row].toString())
              .movePointRight(decimals.scale)
              .toBigIntegerExact();
      long high = digits.shiftRight(Long.SIZE).longValueExact();
      out.add(ByteBuffer.allocate(16).putLong(high).putLong(digits.longValue()).flip());
    } else if (vector instanceof TimestampColumnVector times) {
      // Iceberg's ORC files have no finer timestamps.
      Instant time = times.asScratchTimestamp(row).toInstant();
      if (time.getNano() % 1000 != 0) {
        throw GateRejection.of("a timestamp has digits finer than a microsecond");
      }
      out.add(
          BigDecimal.valueOf(time.getEpochSecond(), -6)
              .add(BigDecimal.valueOf(time.getNano(), 3))
              .longValueExact());
    } else {
      BytesColumnVector bytes = (BytesColumnVector) vector;
      out.add(
          bytes.length[row] == 0
              ? ByteBuffer.allocate(0)
              : ByteBuffer.wrap(bytes.vector[row], bytes.start[row], bytes.length[row]));
    }
  }

  @Override
  public void close() throws IOException {
    batches.close();
  }
}
