package io.sinter.parquet;

import java.util.Arrays;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;

/** Reads Parquet's hybrid of repeated and bit-packed runs. */
final class RleDecoder {
  /** The bytes that must follow the data in its array, because bits are loaded a long at a time. */
  static final int SLACK = Long.BYTES;

  private final byte[] bytes;
  private final int end;
  private final int width;
  private int next;
  private int left;
  private boolean packed;
  private int repeated;
  private long bit;

  RleDecoder(byte[] bytes, int start, int end, int width) {
    if (width < 0 || width > Integer.SIZE || start > end || end > bytes.length - SLACK) {
      throw new ParquetDecodingException("a page's runs lie outside it");
    }
    this.bytes = bytes;
    this.next = start;
    this.end = end;
    this.width = width;
  }

  static int widthOf(int largest) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(largest);
  }

  /** Skips the next values if one run repeats {@code value} for all of them. */
  boolean skipRepeats(int value, int count) {
    if (left == 0) {
      nextRun();
    }
    if (packed || repeated != value || left < count) {
      return false;
    }
    left -= count;
    return true;
  }

  void read(int[] out, int count) {
    int done = 0;
    while (done < count) {
      if (left == 0) {
        nextRun();
      }
      int take = Math.min(left, count - done);
      if (packed) {
        unpack(out, done, done + take);
      } else {
        Arrays.fill(out, done, done + take, repeated);
      }
      left -= take;
      done += take;
    }
  }

  private void unpack(int[] out, int from, int to) {
    long at = bit;
    bit += (long) (to - from) * width;
    if (bit > (long) end * Byte.SIZE) {
      throw endsEarly();
    }
    long mask = (1L << width) - 1;
    for (int i = from; i < to; i++) {
      out[i] = (int) ((LittleEndian.getLong(bytes, (int) (at >>> 3)) >>> (at & 7)) & mask);
      at += width;
    }
  }

  private void nextRun() {
    int header = 0;
    for (int shift = 0, part = 0x80; (part & 0x80) != 0; shift += 7) {
      part = nextByte();
      header |= (part & 0x7F) << shift;
    }
    int length = header >>> 1;
    packed = (header & 1) != 0;
    if (packed) {
      left = Math.multiplyExact(length, Byte.SIZE);
      bit = (long) next * Byte.SIZE;
      // Some writers leave out the padding of the last run.
      next = (int) Math.min(end, next + (long) length * width);
    } else {
      left = length;
      repeated = 0;
      for (int shift = 0; shift < width; shift += Byte.SIZE) {
        repeated |= nextByte() << shift;
      }
    }
  }

  private int nextByte() {
    if (next >= end) {
      throw endsEarly();
    }
    return bytes[next++] & 0xFF;
  }

  static ParquetDecodingException endsEarly() {
    return new ParquetDecodingException("a page holds fewer values than its header says");
  }
}
