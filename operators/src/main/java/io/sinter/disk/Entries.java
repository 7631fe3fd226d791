package io.sinter.disk;

import io.sinter.Internal;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Entries of a hash, a value and a key, one at a time, in an {@link EntryOrder}. */
@Internal
public abstract class Entries {
  /** What an entry takes beside its key, in memory and on disk: hash, value and key length. */
  public static final int HEADER_BYTES = Integer.BYTES + Long.BYTES + Integer.BYTES;

  // The current entry. Its key is `length` of the bytes from `start`.
  public int hash;
  public long value;
  public byte[] bytes = {};
  public int start;
  public int length;

  Entries() {}

  /** Moves to the next entry, and says whether there is one. */
  public abstract boolean next() throws IOException;

  static void encode(ByteBuffer out, int hash, long value, byte[] key, int start, int length) {
    out.putInt(hash).putLong(value).putInt(length).put(key, start, length);
  }

  @SuppressWarnings("ByteBufferBackingArray") // Only whole heap buffers are used.
  final void decode(ByteBuffer in, int at) {
    hash = in.getInt(at);
    value = in.getLong(at + Integer.BYTES);
    length = in.getInt(at + Integer.BYTES + Long.BYTES);
    bytes = in.array();
    start = at + HEADER_BYTES;
  }
}
