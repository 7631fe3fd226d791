package io.sinter.rewrite.sort;

import io.sinter.format.column.GrowingBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Places rows on a z-order curve. It interleaves the bits of each value's rank in a sample, not of
 * the value: then a column of small numbers, or of strings that begin alike, counts as much as any.
 */
final class ZOrderCurve {
  private static final int RANK_BITS = 16;

  private final Ranks[] columns;

  /** From the values of some rows, as {@link SortKeyField} writes them. */
  ZOrderCurve(List<List<byte[]>> sample, int columnCount) {
    this.columns = new Ranks[columnCount];
    Arrays.setAll(columns, i -> new Ranks(sample.stream().map(row -> row.get(i)).toList()));
  }

  /** Adds room for a row's place, to be filled in for each column. Returns where it starts. */
  int begin(GrowingBuffer key) {
    int length = columns.length * RANK_BITS / Byte.SIZE;
    key.reserve(length);
    Arrays.fill(key.bytes, key.size, key.size + length, (byte) 0);
    key.size += length;
    return key.size - length;
  }

  void fill(GrowingBuffer key, int start, int column, byte[] value, int length) {
    int rank = columns[column].of(value, Math.min(length, SortKeys.SAMPLED_BYTES));
    for (int bit = 0; bit < RANK_BITS; bit++) {
      int at = bit * columns.length + column;
      key.bytes[start + (at >> 3)] |=
          (byte) (((rank >> (RANK_BITS - 1 - bit)) & 1) << (7 - (at & 7)));
    }
  }

  /** The distinct values of one column's sample, in order. */
  private static final class Ranks {
    private final byte[][] values;

    /** The start of each, which settles most comparisons. */
    private final long[] heads;

    /** How many sampled values are less than each, and then how many there are. */
    private final int[] below;

    Ranks(List<byte[]> sample) {
      Map<byte[], Integer> counts = new TreeMap<>(Arrays::compareUnsigned);
      sample.forEach(value -> counts.merge(value, 1, Integer::sum));
      this.values = counts.keySet().toArray(byte[][]::new);
      this.heads = Arrays.stream(values).mapToLong(value -> head(value, value.length)).toArray();
      this.below = new int[values.length + 1];
      for (int i = 0; i < values.length; i++) {
        below[i + 1] = below[i] + counts.getOrDefault(values[i], 0);
      }
    }

    /** The eight bytes after the mark of a null, which has none and comes first. */
    private static long head(byte[] value, int length) {
      long head = 0;
      for (int i = 1; i <= Long.BYTES; i++) {
        head = (head << Byte.SIZE) | (i < length ? value[i] & 0xFF : 0);
      }
      return head ^ Long.MIN_VALUE;
    }

    /**
     * The middle of the value's span, so that even the two values of a flag differ in the top bit.
     */
    int of(byte[] value, int length) {
      long head = head(value, length);
      // With no branch to mispredict, find the first whose head is not less.
      int low = 0;
      for (int left = heads.length; left > 0; left >>= 1) {
        low += heads[low + (left >> 1)] < head ? (left + 1) >> 1 : 0;
      }
      boolean isSampled = low < heads.length && heads[low] == head;
      return isSampled ? among(low, value, length) : scaled(2L * below[low]);
    }

    /** For a value that begins as the one at {@code first} does, which it usually equals. */
    private int among(int first, byte[] value, int length) {
      int low = first;
      int high = values.length;
      for (int middle = low; low < high; middle = (low + high) >>> 1) {
        int order =
            Arrays.compareUnsigned(values[middle], 0, values[middle].length, value, 0, length);
        if (order == 0) {
          return scaled((long) below[middle] + below[middle + 1]);
        }
        low = order < 0 ? middle + 1 : low;
        high = order < 0 ? high : middle;
      }
      return scaled(2L * below[low]);
    }

    private int scaled(long twice) {
      return (int) ((twice << RANK_BITS) / (2L * below[values.length] + 1));
    }
  }
}
