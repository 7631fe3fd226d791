package io.sinter.format.parquet.read;

import io.sinter.Internal;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.LittleEndian;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.iceberg.shaded.org.apache.parquet.format.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.jspecify.annotations.Nullable;

/**
 * What a footer says of one column of a row group, for the types that every writer orders alike:
 * signed whole numbers, and plain bytes or text. Values are given in a form that compares as
 * unsigned bytes.
 *
 * @param max may be cut short, so a value that begins with it may be in the chunk
 */
@Internal
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record ChunkBounds(byte[] min, byte[] max, boolean mayHaveNulls) {
  /** Null unless the statistics can be relied on. The legacy {@code min} and {@code max} cannot. */
  static @Nullable ChunkBounds of(Leaf leaf, @Nullable Statistics stated) {
    if (stated == null || !stated.isSetMin_value() || !stated.isSetMax_value()) {
      return null;
    }
    byte[] min = comparable(leaf, stated.getMin_value());
    byte[] max = comparable(leaf, stated.getMax_value());
    return min == null || max == null || Arrays.compareUnsigned(min, max) > 0
        ? null
        : new ChunkBounds(min, max, !stated.isSetNull_count() || stated.null_count != 0);
  }

  private static byte @Nullable [] comparable(Leaf leaf, byte[] bound) {
    LogicalTypeAnnotation meaning = leaf.type().getLogicalTypeAnnotation();
    if (leaf.maxRep() > 0 || (meaning instanceof IntLogicalTypeAnnotation i && !i.isSigned())) {
      return null;
    }
    return switch (leaf.kind()) {
      case INT32 -> bound.length == leaf.width() ? ofNumber(LittleEndian.getInt(bound, 0)) : null;
      case INT64 -> bound.length == leaf.width() ? ofNumber(LittleEndian.getLong(bound, 0)) : null;
      case BINARY, FIXED_LEN_BYTE_ARRAY ->
          meaning == null || meaning instanceof StringLogicalTypeAnnotation ? bound : null;
      default -> null;
    };
  }

  /** A whole number in the form of the bounds. */
  public static byte[] ofNumber(long number) {
    return ByteBuffer.allocate(Long.BYTES).putLong(number ^ Long.MIN_VALUE).array();
  }

  /** Whether the value is greater than any that the chunk may hold. */
  public boolean isBelow(byte[] value) {
    int length = Math.min(value.length, max.length);
    return Arrays.compareUnsigned(max, 0, max.length, value, 0, length) < 0;
  }
}
