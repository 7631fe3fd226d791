package io.sinter.rewrite.sort;

import io.sinter.format.column.GrowingBuffer;
import io.sinter.format.column.LittleEndian;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.row.EncodedRows;
import io.sinter.format.row.FieldReader;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortField;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one field of a sort order or a partition spec as bytes that compare, unsigned, as the
 * field sorts. No encoding is the start of another, so those of several fields can be joined.
 */
final class SortKeyField {
  private static final int NULL_FIRST = 0;
  private static final int PRESENT = 1;
  private static final int NULL_LAST = 2;

  private final FieldReader reader;
  private final boolean isString;

  /** A string that is sorted as it is need not be valid text. */
  private final boolean raw;

  private final Function<Object, @Nullable Object> transform;
  private final int nullMark;
  private final boolean descending;

  SortKeyField(SchemaLeaves columns, SortField field) {
    this(columns, field.sourceId(), field.transform(), field.direction(), field.nullOrder());
  }

  SortKeyField(SchemaLeaves columns, PartitionField field) {
    this(columns, field.sourceId(), field.transform(), SortDirection.ASC, NullOrder.NULLS_FIRST);
  }

  @SuppressWarnings("unchecked") // The transform is given values of the type that it is bound to.
  private SortKeyField(
      SchemaLeaves columns,
      int sourceId,
      Transform<?, ?> transform,
      SortDirection direction,
      NullOrder nulls) {
    Type type = columns.schema().findType(sourceId);
    if (type == null) {
      throw new IllegalStateException("Cannot sort by field " + sourceId + ": dropped");
    }
    this.reader = new FieldReader(columns, sourceId);
    this.isString = type.typeId() == Type.TypeID.STRING;
    this.raw = isString && transform.isIdentity();
    this.transform = ((Transform<Object, Object>) transform).bind(type);
    this.nullMark = nulls == NullOrder.NULLS_FIRST ? NULL_FIRST : NULL_LAST;
    this.descending = direction == SortDirection.DESC;
  }

  /** The field's value after its transform, which outlasts the row. */
  @Nullable Object value(EncodedRows row) {
    Object value = transformed(row);
    return value instanceof ByteBuffer bytes ? ByteBuffers.copy(bytes) : value;
  }

  private @Nullable Object transformed(EncodedRows row) {
    Object value = reader.value(row);
    return value == null ? null : transform.apply(value);
  }

  /** Whether the row has a string here that is not UTF-8. */
  boolean isMalformed(EncodedRows row) {
    return isString && reader.isMalformed(row);
  }

  void write(EncodedRows row, GrowingBuffer key) {
    Object value = raw ? reader.bytes(row) : transformed(row);
    key.putByte(value == null ? nullMark : PRESENT);
    if (value != null) {
      int start = key.size;
      ascending(value, key);
      for (int i = start; descending && i < key.size; i++) {
        key.bytes[i] = (byte) ~key.bytes[i];
      }
    }
  }

  private static void ascending(Object value, GrowingBuffer key) {
    if (value instanceof Long || value instanceof Integer) {
      putLong(((Number) value).longValue() ^ Long.MIN_VALUE, key);
    } else if (value instanceof ByteBuffer bytes) {
      terminated(bytes, key);
    } else if (value instanceof Boolean flag) {
      key.putByte(flag ? 1 : 0);
    } else if (value instanceof BigDecimal decimal) {
      // A column has one scale, and 38 digits fit in 127 bits.
      putLong(decimal.unscaledValue().shiftRight(Long.SIZE).longValue() ^ Long.MIN_VALUE, key);
      putLong(decimal.unscaledValue().longValue(), key);
    } else if (value instanceof Number number) {
      // Inverting a negative number's other bits gives Java's order, in which NaN comes last.
      long bits = Double.doubleToLongBits(number.doubleValue());
      putLong(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE, key);
    } else if (value instanceof UUID uuid) {
      putLong(uuid.getMostSignificantBits(), key);
      putLong(uuid.getLeastSignificantBits(), key);
    } else {
      terminated(StandardCharsets.UTF_8.encode(value.toString()), key);
    }
  }

  private static void putLong(long value, GrowingBuffer key) {
    key.reserve(Long.BYTES);
    LittleEndian.putLong(key.bytes, key.size, Long.reverseBytes(value));
    key.size += Long.BYTES;
  }

  /** Two zeros end the value, and a zero within it is followed by a one. */
  private static void terminated(ByteBuffer value, GrowingBuffer key) {
    key.reserve(2 * value.remaining() + 2);
    byte[] bytes = key.bytes;
    int size = key.size;
    for (int i = value.position(); i < value.limit(); i++) {
      bytes[size] = value.get(i);
      if (bytes[size++] == 0) {
        bytes[size++] = 1;
      }
    }
    bytes[size++] = 0;
    bytes[size++] = 0;
    key.size = size;
  }
}
