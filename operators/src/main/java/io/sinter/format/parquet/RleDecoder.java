package io.sinter.format.parquet;

import io.sinter.Internal;
import io.sinter.format.column.LittleEndian;
import java.util.Arrays;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;

/** Reads Parquet's hybrid of repeated and bit-packed runs. */
@Internal
public final class RleDecoder {
  /** The bytes that must follow the data in its array, because bits are loaded a long at a time. */
  public static final int SLACK = Long.BYTES;

  /** The most bytes that a last run may claim and lack. */
  private static final long MAX_PADDING = 1 << 16;

  private final byte[] bytes;
  private final int end;
  private final int width;
  private final int largest;
  private int next;
  private int left;
  private boolean packed;
  private int repeated;
  private long bit;

  /** Reading fails at a value above {@code largest}. */
  public RleDecoder(byte[] bytes, int start, int end, int width, int largest) {
    if (width < 0 || width > Integer.SIZE || start > end || end > bytes.length - SLACK) {
      throw new ParquetDecodingException("a page's runs lie outside it");
    }
    this.bytes = bytes;
    this.next = start;
    this.end = end;
    this.width = width;
    this.largest = largest;
  }

  /** For plain booleans, which are one packed run without its header. */
  public static RleDecoder ofBits(byte[] bytes, int start, int end) {
    RleDecoder decoder = new RleDecoder(bytes, end, end, 1, 1);
    decoder.packed = true;
    decoder.bit = (long) start * Byte.SIZE;
    decoder.left = Integer.MAX_VALUE;
    return decoder;
  }

  public static int widthOf(int largest) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(largest);
  }

  /** Skips the next values if one run repeats {@code value} for all of them. */
  public boolean skipRepeats(int value, int count) {
    if (left == 0) {
      nextRun();
    }
    if (packed || repeated != value || left < count) {
      return false;
    }
    left -= count;
    return true;
  }

  public void read(int[] out, int count) {
    int done = 0;
    while (done < count) {
      if (left == 0) {
        nextRun();
      }
      int take = Math.min(left, count - done);
      if (packed) {
        unpack(out, done, done + take);
      } else if (repeated < 0 || repeated > largest) {
        throw outOfRange();
      } else {
        Arrays.fill(out, done, done + take, repeated);
      }
      left -= take;
      done += take;
    }
  }

  /** One load yields at least 57 bits, whatever the offset within the first byte. */
  private void unpack(int[] out, int from, int to) {
    byte[] in = bytes;
    int bits = width;
    long at = bit;
    bit += (long) (to - from) * bits;
    if (bit > (long) end * Byte.SIZE) {
      throw endsEarly();
    }
    long mask = (1L << bits) - 1;
    int perLoad = 57 / Math.max(1, bits);
    int top = largest;
    for (int i = from; i < to; at += (long) perLoad * bits) {
      long word = LittleEndian.getLong(in, (int) (at >>> 3)) >>> (at & 7);
      int signs = 0;
      for (int last = Math.min(to, i + perLoad); i < last; i++) {
        int value = (int) (word & mask);
        out[i] = value;
        signs |= value | (top - value);
        word >>>= bits;
      }
      if (signs < 0) {
        throw outOfRange();
      }
    }
  }

  private static ParquetDecodingException outOfRange() {
    return new ParquetDecodingException("a page holds a level or a dictionary id that cannot be");
  }

  private void nextRun() {
    int header = 0;
    for (int shift = 0, part = 0x80; (part & 0x80) != 0; shift += 7) {
      part = nextByte();
      header |= (part & 0x7F) << shift;
    }
    int length = header >>> 1;
    if (length == 0) {
      throw new ParquetDecodingException("a page holds a run of no values");
    }
    packed = (header & 1) != 0;
    if (packed) {
      if ((long) length * Math.max(1, width) > end - next + MAX_PADDING) {
        throw endsEarly();
      }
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

  public static ParquetDecodingException endsEarly() {
    return new ParquetDecodingException("a page holds fewer values than its header says");
  }
}
