package io.sinter.verify.read;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;

/**
 * Values of one stored column: numbers, or ranges of one array. A float is held as a double's bits.
 */
final class DecodedValues {
  final boolean isBytes;
  final long[] numbers;
  final int[] starts;
  final int[] ends;
  byte[] bytes = {};
  int count;

  DecodedValues(PrimitiveType type, int capacity) {
    this.isBytes = type.getPrimitiveTypeName().javaType == Binary.class;
    this.numbers = new long[isBytes ? 0 : capacity];
    this.starts = new int[isBytes ? capacity : 0];
    this.ends = new int[starts.length];
  }

  void add(long number) {
    numbers[count++] = number;
  }

  void addFloating(double number) {
    add(Double.doubleToLongBits(number));
  }

  /** Copies the bytes behind those that were added before. */
  void add(ByteBuffer value) {
    int start = count == 0 ? 0 : ends[count - 1];
    int end = Math.addExact(start, value.remaining());
    if (end > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(end, start + start / 2));
    }
    value.get(value.position(), bytes, start, end - start);
    starts[count] = start;
    ends[count++] = end;
  }

  ByteBuffer buffer(int index) {
    return ByteBuffer.wrap(bytes, starts[index], ends[index] - starts[index]).slice();
  }
}
