package io.sinter.verify;

import io.sinter.verify.read.HashedRows;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/** A count of rows, and a hash of them that depends on their order unless it is told not to. */
final class RowDigest {
  private final boolean ordered;
  private long rows;
  private long value;

  RowDigest() {
    this(true);
  }

  RowDigest(boolean ordered) {
    this.ordered = ordered;
  }

  void add(long rowHash) {
    rows++;
    if (!ordered) {
      // A sum, because an exclusive or would let a pair of equal rows stand for any other pair.
      value += rowHash;
      return;
    }
    // Each step is a bijection of the state, so one changed row always changes the result.
    long mixed = (value ^ rowHash) * 0x9E3779B97F4A7C15L + 1;
    value = mixed ^ (mixed >>> 29);
  }

  /** Adds rows that were compared as bytes, and have one checksum between them. */
  void addSpliced(long count, long checksum) {
    rows += count;
    value += checksum;
  }

  /** Adds the rows of one file, except those at the given positions. */
  HashedRows.HashConsumer allBut(RoaringBitmap skipped) {
    PeekableIntIterator positions = skipped.getIntIterator();
    return (first, hashes, count) -> {
      int from = 0;
      while (from < count) {
        boolean skips = positions.hasNext() && positions.peekNext() - first < count;
        int to = skips ? positions.next() - first : count;
        for (int i = from; i < to; i++) {
          add(hashes[i]);
        }
        from = to + 1;
      }
    };
  }

  long rows() {
    return rows;
  }

  long value() {
    return value;
  }
}
