package io.sinter.format.row;

import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.Leaf;
import java.nio.ByteBuffer;

/** Reads the entries that {@link EncodedRows} wrote. */
final class EntryCursor {
  /** Holds the levels of the deepest schema that is read. */
  static final int DEF_BITS = 10;

  final byte[] bytes;
  private final int end;
  private int at;

  // The last entry. A byte string is `number` bytes from `start`.
  int rep;
  int def;
  long number;
  int start;

  EntryCursor(byte[] bytes, int start, int end) {
    this.bytes = bytes;
    this.at = start;
    this.end = end;
  }

  /** Moves to the next entry, and says whether it is a value. */
  boolean next(Leaf leaf) {
    int levels = (int) varint();
    rep = levels >>> DEF_BITS;
    def = levels & ((1 << DEF_BITS) - 1);
    if (def < leaf.maxDef()) {
      return false;
    }
    number = varint();
    start = at;
    at += leaf.isBytes() ? (int) number : 0;
    return true;
  }

  /** Adds the next entry, of a number outside any list or map, to a slice that has room. */
  void addNumber(int maxDef, ColumnSlice slice) {
    int level = bytes[at] < 0 ? (int) varint() : bytes[at++];
    slice.defs[slice.entries++] = level;
    if (level == maxDef) {
      slice.scratch.numbers[slice.scratch.count++] = varint();
    }
  }

  /** The repetition level of the next entry; 0 if the leaf has no more in this row. */
  int nextRep() {
    return nextLevels() >>> DEF_BITS;
  }

  int nextDef() {
    return nextLevels() & ((1 << DEF_BITS) - 1);
  }

  /** The last entry's byte string. */
  ByteBuffer buffer() {
    return ByteBuffer.wrap(bytes, start, (int) number).slice();
  }

  private int nextLevels() {
    int from = at;
    int levels = at < end ? (int) varint() : 0;
    at = from;
    return levels;
  }

  private long varint() {
    long value = 0;
    int next = at;
    for (int shift = 0, part = -1; part < 0; shift += 7) {
      part = bytes[next++];
      value |= (long) (part & 0x7F) << shift;
    }
    at = next;
    return value;
  }
}
