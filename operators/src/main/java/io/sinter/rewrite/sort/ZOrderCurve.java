package io.sinter.rewrite.sort;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Places rows on a z-order curve. It interleaves the bits of each value's rank in a sample, not of
 * the value: then a column of small numbers, or of strings that begin alike, counts as much as any.
 */
final class ZOrderCurve {
  private static final int SAMPLE_ROWS = 8192;

  /** Longer values rank by their start, which keeps a column's sample near a megabyte. */
  private static final int MAX_VALUE_BYTES = 128;

  private static final int RANK_BITS = 16;

  /** The sampled values of each column, in order. */
  private final byte[][][] sample;

  private ZOrderCurve(byte[][][] sample) {
    this.sample = sample;
  }

  /** A fair sample of any number of rows, the same on every run. */
  static final class Sampler {
    private final SplittableRandom random = new SplittableRandom(0);
    private final List<List<byte[]>> rows = new ArrayList<>();
    private long seen;

    /** Offers a row's values, as bytes that compare unsigned. */
    void offer(List<byte[]> values) {
      long slot = ++seen <= SAMPLE_ROWS ? rows.size() : random.nextLong(seen);
      if (seen <= SAMPLE_ROWS) {
        rows.add(List.of());
      }
      if (slot < SAMPLE_ROWS) {
        rows.set((int) slot, values.stream().map(ZOrderCurve::start).toList());
      }
    }

    ZOrderCurve curve(int columns) {
      byte[][][] sample = new byte[columns][rows.size()][];
      for (int column = 0; column < columns; column++) {
        for (int row = 0; row < rows.size(); row++) {
          sample[column][row] = rows.get(row).get(column);
        }
        Arrays.sort(sample[column], Arrays::compareUnsigned);
      }
      return new ZOrderCurve(sample);
    }
  }

  private static byte[] start(byte[] value) {
    return value.length <= MAX_VALUE_BYTES ? value : Arrays.copyOf(value, MAX_VALUE_BYTES);
  }

  byte[] key(List<byte[]> values) {
    byte[] key = new byte[sample.length * RANK_BITS / Byte.SIZE];
    for (int column = 0; column < sample.length; column++) {
      int rank = rank(sample[column], start(values.get(column)));
      for (int bit = 0; bit < RANK_BITS; bit++) {
        int at = bit * sample.length + column;
        key[at >> 3] |= (byte) (((rank >> (RANK_BITS - 1 - bit)) & 1) << (7 - (at & 7)));
      }
    }
    return key;
  }

  /**
   * The middle of the value's span, so that even the two values of a flag differ in the top bit.
   */
  private static int rank(byte[][] sorted, byte[] value) {
    int below = count(sorted, value, 0, 0);
    boolean sampled = below < sorted.length && Arrays.equals(sorted[below], value);
    long twice = (long) below + (sampled ? count(sorted, value, below, 1) : below);
    return (int) ((twice << RANK_BITS) / (2L * sorted.length + 1));
  }

  /** How many values compare with this one as less than the bound. The first {@code from} do. */
  private static int count(byte[][] sorted, byte[] value, int from, int bound) {
    int low = from;
    int high = sorted.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (Arrays.compareUnsigned(sorted[middle], value) < bound) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
