package io.sinter.rewrite.resolve;

import io.sinter.format.column.GrowingBuffer;
import java.util.function.Supplier;

/**
 * Holds keys back on their way to an index that has outgrown the processor's cache, so that the
 * cache misses of many overlap. Closing it passes the last ones on.
 */
final class KeyBatch implements KeyReader.Consumer, AutoCloseable {
  private static final int KEYS = 128;
  private static final int MAX_BYTES = 16 << 10;
  private static final int MIN_INDEX_KEYS = 1 << 16;

  private final Supplier<KeyIndex> index;
  private final KeyReader.Consumer consumer;
  private final int[] hashes = new int[KEYS];
  private final long[] values = new long[KEYS];
  private final int[] starts = new int[KEYS + 1];
  private final GrowingBuffer keys = new GrowingBuffer();
  private int count;

  KeyBatch(Supplier<KeyIndex> index, KeyReader.Consumer consumer) {
    this.index = index;
    this.consumer = consumer;
  }

  @Override
  public void accept(int hash, long value, byte[] key, int start, int length) {
    if (count == 0 && index.get().size() < MIN_INDEX_KEYS) {
      consumer.accept(hash, value, key, start, length);
      return;
    }
    hashes[count] = hash;
    values[count] = value;
    keys.put(key, start, length);
    starts[++count] = keys.size;
    if (count == KEYS || keys.size > MAX_BYTES) {
      close();
    }
  }

  @Override
  public void close() {
    int held = count;
    count = 0;
    keys.size = 0;
    index.get().warm(hashes, held);
    for (int i = 0; i < held; i++) {
      consumer.accept(hashes[i], values[i], keys.bytes, starts[i], starts[i + 1] - starts[i]);
    }
  }
}
