package io.sinter.format.column;

import io.sinter.Internal;
import java.util.Arrays;

/** Bytes that grow, open to the loops that fill them. */
@Internal
public final class GrowingBuffer {
  public static final int MAX_VARINT_BYTES = 10;

  public byte[] bytes = new byte[64];
  public int size;

  /** Makes room for more bytes. The array may be a new one afterwards. */
  public void reserve(int more) {
    if (more > bytes.length - size) {
      grow(more);
    }
  }

  /** Apart, so that the check above is small enough for the JVM's quick compiler to inline. */
  private void grow(int more) {
    bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), size + size / 2));
  }

  public void putByte(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
  }

  public void putInt(int value) {
    reserve(Integer.BYTES);
    LittleEndian.putInt(bytes, size, value);
    size += Integer.BYTES;
  }

  public void putVarint(long value) {
    reserve(MAX_VARINT_BYTES);
    long rest = value;
    byte[] out = bytes;
    int at = size;
    while ((rest & ~0x7FL) != 0) {
      out[at++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    out[at] = (byte) rest;
    size = at + 1;
  }

  /** As {@link #put}, but quicker where the length is mostly that of a number. */
  public void putFew(byte[] source, int start, int length) {
    if (length <= Long.BYTES
        && start <= source.length - Long.BYTES
        && size <= bytes.length - Long.BYTES) {
      LittleEndian.putLong(bytes, size, LittleEndian.getLong(source, start));
      size += length;
    } else {
      put(source, start, length);
    }
  }

  public void put(byte[] source, int start, int length) {
    reserve(length);
    System.arraycopy(source, start, bytes, size, length);
    size += length;
  }
}
