package io.sinter.format.column;

import io.sinter.Internal;
import java.util.Arrays;

/** Bytes that grow, open to the loops that fill them. */
@Internal
public final class GrowingBuffer {
  public byte[] bytes = new byte[64];
  public int size;

  /** Makes room for more bytes. The array may be a new one afterwards. */
  public void reserve(int more) {
    if (more > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), size + size / 2));
    }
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
    reserve(10);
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

  public void put(byte[] source, int start, int length) {
    reserve(length);
    System.arraycopy(source, start, bytes, size, length);
    size += length;
  }
}
