package io.sinter.disk;

import io.sinter.Internal;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/** An order in which an {@link EntrySorter} can put its entries. */
@Internal
public enum EntryOrder {
  BY_HASH {
    @Override
    void sort(long[] places, int count, ByteBuffer entries) {
      Arrays.sort(places, 0, count);
    }

    @Override
    int compare(Entries first, Entries second) {
      return Integer.compare(first.hash, second.hash);
    }
  },

  /**
   * By an entry's leading bytes, unsigned, whose number stands in the place of its hash. None of
   * these prefixes may be the start of another. Equal ones must be added with ascending values.
   */
  BY_PREFIX {
    @Override
    void sort(long[] places, int count, ByteBuffer entries) {
      // Each round sorts some entries by four more bytes, and leaves the ties to later rounds.
      Deque<Ties> waiting = new ArrayDeque<>(List.of(new Ties(0, count, 0)));
      while (!waiting.isEmpty()) {
        Ties ties = waiting.pop();
        if (takeWords(places, ties, entries)) {
          Arrays.sort(places, ties.from, ties.to);
          pushTies(places, ties, waiting);
        }
      }
    }

    @Override
    int compare(Entries first, Entries second) {
      int order =
          Arrays.compareUnsigned(
              first.bytes,
              first.start,
              first.start + first.hash,
              second.bytes,
              second.start,
              second.start + second.hash);
      return order == 0 ? Long.compare(first.value, second.value) : order;
    }
  };

  /** Some consecutive places, whose entries agree in so many bytes. */
  private record Ties(int from, int to, int depth) {}

  /** Sorts places, each of which has an entry's hash in its high half and its offset in its low. */
  abstract void sort(long[] places, int count, ByteBuffer entries);

  abstract int compare(Entries first, Entries second);

  /** Puts the next four bytes of each prefix in its place's high half. False if none has any. */
  private static boolean takeWords(long[] places, Ties ties, ByteBuffer entries) {
    boolean any = false;
    for (int i = ties.from; i < ties.to; i++) {
      int offset = (int) places[i];
      int left = entries.getInt(offset) - ties.depth;
      int at = offset + Entries.HEADER_BYTES + ties.depth;
      int word = left >= Integer.BYTES ? entries.getInt(at) : 0;
      for (int b = 0; left < Integer.BYTES && b < left; b++) {
        word |= (entries.get(at + b) & 0xFF) << (Byte.SIZE * (Integer.BYTES - 1 - b));
      }
      any |= left > 0;
      places[i] = ((long) (word ^ Integer.MIN_VALUE) << Integer.SIZE) | offset;
    }
    return any;
  }

  private static void pushTies(long[] places, Ties sorted, Deque<Ties> waiting) {
    int from = sorted.from;
    for (int to = from + 1; to <= sorted.to; to++) {
      if (to == sorted.to || places[to] >> Integer.SIZE != places[from] >> Integer.SIZE) {
        if (to - from > 1) {
          waiting.push(new Ties(from, to, sorted.depth + Integer.BYTES));
        }
        from = to;
      }
    }
  }
}
