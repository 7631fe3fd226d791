package io.sinter.format.column;

import io.sinter.Internal;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.UUID;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;

/** Turns one of Iceberg's internal Java values into what Parquet stores for it. */
@Internal
public final class StoredScalars {
  /** The Julian day of 1970-01-01. INT96 timestamps count such days. */
  public static final long JULIAN_EPOCH = 2_440_588;

  private StoredScalars() {}

  public static void add(Leaf leaf, Object value, ColumnValues out) {
    if (leaf.isBytes()) {
      byte[] bytes = bytes(leaf, value);
      out.add(leaf, bytes, 0, bytes.length);
    } else {
      out.add(leaf, number(leaf, value));
    }
  }

  public static long number(Leaf leaf, Object value) {
    if (value instanceof BigDecimal decimal) {
      return unscaled(leaf, decimal).longValueExact();
    } else if (value instanceof Number number) {
      return switch (leaf.kind()) {
        case FLOAT -> Float.floatToRawIntBits(number.floatValue());
        case DOUBLE -> Double.doubleToRawLongBits(number.doubleValue());
        default -> number.longValue();
      };
    }
    return (Boolean) value ? 1 : 0;
  }

  static byte[] bytes(Leaf leaf, Object value) {
    if (value instanceof CharSequence text) {
      return text.toString().getBytes(StandardCharsets.UTF_8);
    } else if (value instanceof ByteBuffer buffer) {
      return ByteBuffers.toByteArray(buffer);
    } else if (value instanceof UUID uuid) {
      return UUIDUtil.convert(uuid);
    } else if (value instanceof BigDecimal decimal) {
      byte[] shortest = unscaled(leaf, decimal).toByteArray();
      byte[] padded = new byte[leaf.width()];
      Arrays.fill(padded, (byte) (decimal.signum() < 0 ? -1 : 0));
      System.arraycopy(shortest, 0, padded, padded.length - shortest.length, shortest.length);
      return padded;
    }
    return (byte[]) value;
  }

  private static BigInteger unscaled(Leaf leaf, BigDecimal decimal) {
    int scale = ((DecimalLogicalTypeAnnotation) leaf.type().getLogicalTypeAnnotation()).getScale();
    return decimal.setScale(scale, RoundingMode.UNNECESSARY).unscaledValue();
  }
}
