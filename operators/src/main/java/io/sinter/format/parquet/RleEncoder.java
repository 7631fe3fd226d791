package io.sinter.format.parquet;

import io.sinter.Internal;
import io.sinter.format.column.GrowingBuffer;
import io.sinter.format.column.LittleEndian;
import java.util.Arrays;

/** Writes Parquet's hybrid of repeated and bit-packed runs. */
@Internal
public final class RleEncoder {
  private static final int GROUP = 8;

  /** The most groups whose count fits a header of one byte. */
  private static final int MAX_GROUPS = 63;

  private RleEncoder() {}

  /** Levels, which a version 1 page precedes with their length. */
  public static void writeLevels(int[] levels, int count, int maxLevel, GrowingBuffer out) {
    int start = out.size;
    out.putInt(0);
    write(levels, count, RleDecoder.widthOf(maxLevel), out);
    LittleEndian.putInt(out.bytes, start, out.size - start - Integer.BYTES);
  }

  public static void write(int[] values, int count, int width, GrowingBuffer out) {
    int at = 0;
    while (at < count) {
      at =
          repeats(values, at, count)
              ? writeRepeated(values, at, count, width, out)
              : writePacked(values, at, count, width, out);
    }
  }

  private static boolean repeats(int[] values, int at, int count) {
    if (at + GROUP > count) {
      return false;
    }
    int first = values[at];
    int differences = 0;
    for (int i = 1; i < GROUP; i++) {
      differences |= values[at + i] ^ first;
    }
    return differences == 0;
  }

  private static int writeRepeated(
      int[] values, int from, int count, int width, GrowingBuffer out) {
    int value = values[from];
    int to = from + GROUP;
    while (to < count && values[to] == value) {
      to++;
    }
    out.putVarint((long) (to - from) << 1);
    for (int shift = 0; shift < width; shift += Byte.SIZE) {
      out.putByte(value >>> shift);
    }
    return to;
  }

  private static int writePacked(int[] values, int from, int count, int width, GrowingBuffer out) {
    int groups = 1;
    while (groups < MAX_GROUPS
        && from + groups * GROUP < count
        && !repeats(values, from + groups * GROUP, count)) {
      groups++;
    }
    out.putByte((groups << 1) | 1);
    out.reserve(groups * width + Long.BYTES);
    int to = Math.min(count, from + groups * GROUP);
    int end = out.size + groups * width;
    int filled = pack(values, from, to, width, out.bytes, out.size);
    Arrays.fill(out.bytes, filled, end, (byte) 0);
    out.size = end;
    return to;
  }

  /** Returns the index after the last byte that holds bits of a value. */
  private static int pack(int[] values, int from, int to, int width, byte[] out, int start) {
    int at = start;
    long pending = 0;
    int bits = 0;
    for (int i = from; i < to; i++) {
      pending |= (long) values[i] << bits;
      bits += width;
      LittleEndian.putLong(out, at, pending);
      at += bits >>> 3;
      pending >>>= bits & ~7;
      bits &= 7;
    }
    return bits == 0 ? at : at + 1;
  }
}
