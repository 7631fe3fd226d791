package io.sinter.rewrite;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.UUID;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a key so that two keys are equal exactly when their bytes are. Null equals null, NaN
 * equals NaN, and -0.0 differs from 0.0, as in Iceberg's reader.
 */
final class KeyBytes {
  private ByteBuffer buffer = allocate(256);

  /** Encodes a row of key columns, in place of the last one. */
  void encode(Types.StructType type, StructLike key) {
    buffer.clear();
    putFields(type, key);
  }

  @SuppressWarnings("ByteBufferBackingArray") // The buffer is allocated here, at offset 0.
  byte[] bytes() {
    return buffer.array();
  }

  int length() {
    return buffer.position();
  }

  private void putFields(Types.StructType type, StructLike row) {
    for (int i = 0; i < row.size(); i++) {
      put(type.fields().get(i).type(), row.get(i, Object.class));
    }
  }

  private void put(Type type, @Nullable Object value) {
    reserve(1 + 2 * Long.BYTES);
    buffer.put((byte) (value == null ? 0 : 1));
    if (value == null) {
      return;
    }
    switch (type.typeId()) {
      case STRUCT -> putFields(type.asStructType(), (StructLike) value);
      case BOOLEAN -> buffer.put((byte) ((Boolean) value ? 1 : 0));
      case INTEGER, LONG -> buffer.putLong(((Number) value).longValue());
      case FLOAT, DOUBLE -> buffer.putLong(Double.doubleToLongBits(((Number) value).doubleValue()));
      case DATE -> buffer.putLong(((LocalDate) value).toEpochDay());
      case TIME -> buffer.putLong(DateTimeUtil.microsFromTime((LocalTime) value));
      case TIMESTAMP -> buffer.putLong(DateTimeUtil.microsFromTimestamp(utc(value)));
      case TIMESTAMP_NANO -> buffer.putLong(DateTimeUtil.nanosFromTimestamp(utc(value)));
      case UUID ->
          buffer
              .putLong(((UUID) value).getMostSignificantBits())
              .putLong(((UUID) value).getLeastSignificantBits());
      case STRING -> putBytes(value.toString().getBytes(StandardCharsets.UTF_8));
      case DECIMAL -> putBytes(((BigDecimal) value).unscaledValue().toByteArray());
      case FIXED, BINARY ->
          putBytes(
              value instanceof ByteBuffer bytes ? ByteBuffers.toByteArray(bytes) : (byte[]) value);
      default -> throw new IllegalArgumentException("Cannot use a " + type + " as an equality key");
    }
  }

  private static LocalDateTime utc(Object timestamp) {
    return timestamp instanceof OffsetDateTime zoned
        ? zoned.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime()
        : (LocalDateTime) timestamp;
  }

  private void putBytes(byte[] bytes) {
    reserve(Integer.BYTES + bytes.length);
    buffer.putInt(bytes.length).put(bytes);
  }

  private void reserve(int bytes) {
    if (buffer.remaining() < bytes) {
      buffer = allocate(2 * (buffer.position() + bytes)).put(buffer.flip());
    }
  }

  private static ByteBuffer allocate(int capacity) {
    return ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN);
  }
}
