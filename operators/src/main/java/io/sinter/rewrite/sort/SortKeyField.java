package io.sinter.rewrite.sort;

import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.row.EncodedRows;
import io.sinter.format.row.FieldReader;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortField;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one field of a sort order as bytes that compare, unsigned, as the field sorts. No
 * encoding is the start of another, so those of several fields can be joined.
 */
final class SortKeyField {
  private static final int NULL_FIRST = 0;
  private static final int PRESENT = 1;
  private static final int NULL_LAST = 2;

  private final Function<EncodedRows, @Nullable Object> source;
  private final Function<Object, @Nullable Object> transform;
  private final int nullMark;
  private final int flip;

  @SuppressWarnings("unchecked") // The transform is given values of the type that it is bound to.
  SortKeyField(SchemaLeaves columns, SortField field) {
    Type type = columns.schema().findType(field.sourceId());
    if (type == null) {
      throw new IllegalStateException("Cannot sort by field " + field.sourceId() + ": dropped");
    }
    FieldReader reader = new FieldReader(columns, field.sourceId());
    boolean raw = type.typeId() == Type.TypeID.STRING && field.transform().isIdentity();
    this.source = raw ? reader::bytes : reader::value;
    this.transform =
        ((Transform<Object, Object>) field.transform()).bind(raw ? Types.BinaryType.get() : type);
    this.nullMark = field.nullOrder() == NullOrder.NULLS_FIRST ? NULL_FIRST : NULL_LAST;
    this.flip = field.direction() == SortDirection.DESC ? 0xFF : 0;
  }

  byte[] of(EncodedRows row) {
    Object value = source.apply(row);
    value = value == null ? null : transform.apply(value);
    if (value == null) {
      return new byte[] {(byte) nullMark};
    }
    byte[] bytes = ascending(value);
    byte[] key = new byte[1 + bytes.length];
    key[0] = PRESENT;
    for (int i = 0; i < bytes.length; i++) {
      key[1 + i] = (byte) (bytes[i] ^ flip);
    }
    return key;
  }

  private static byte[] ascending(Object value) {
    if (value instanceof Boolean flag) {
      return new byte[] {(byte) (flag ? 1 : 0)};
    } else if (value instanceof Float || value instanceof Double) {
      // Inverting a negative number's other bits gives Java's order, in which NaN comes last.
      long bits = Double.doubleToLongBits(((Number) value).doubleValue());
      return signed(bits < 0 ? bits ^ Long.MAX_VALUE : bits);
    } else if (value instanceof BigDecimal decimal) {
      // A column has one scale, and 38 digits fit in 127 bits.
      long high = decimal.unscaledValue().shiftRight(Long.SIZE).longValue();
      return unsigned(high ^ Long.MIN_VALUE, decimal.unscaledValue().longValue());
    } else if (value instanceof Number number) {
      return signed(number.longValue());
    } else if (value instanceof UUID uuid) {
      return unsigned(uuid.getMostSignificantBits(), uuid.getLeastSignificantBits());
    }
    return terminated(
        value instanceof ByteBuffer bytes
            ? ByteBuffers.toByteArray(bytes)
            : value.toString().getBytes(StandardCharsets.UTF_8));
  }

  private static byte[] signed(long value) {
    return ByteBuffer.allocate(Long.BYTES).putLong(value ^ Long.MIN_VALUE).array();
  }

  private static byte[] unsigned(long high, long low) {
    return ByteBuffer.allocate(2 * Long.BYTES).putLong(high).putLong(low).array();
  }

  /** Two zeros end the value, and a zero within it is followed by a one. */
  private static byte[] terminated(byte[] value) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(value.length + 2);
    int from = 0;
    for (int i = 0; i < value.length; i++) {
      if (value[i] == 0) {
        out.write(value, from, i + 1 - from);
        out.write(1);
        from = i + 1;
      }
    }
    out.write(value, from, value.length - from);
    out.write(0);
    out.write(0);
    return out.toByteArray();
  }
}
