package io.sinter.verify.keys;

import io.sinter.disk.BlockFile;
import io.sinter.disk.KeyCache;
import io.sinter.disk.KeyCache.FileId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;

/**
 * The gate's index in the key cache: the fingerprint of each row of some files. The gate's own scan
 * fills it, so it is a witness against the resolver's.
 */
final class FingerprintIndex {
  static final int PAIR_BYTES = 2 * Long.BYTES;

  private static final int BLOCK_PAIRS = KeyCache.BLOCK_BYTES / PAIR_BYTES;

  private final long seed;

  /** For each file that it holds whole, the number that its rows have in their high half. */
  private final Map<FileId, Integer> numbers;

  /** For each block, the high half of its last fingerprint. */
  private final int[] ends;

  private FingerprintIndex(long seed, Map<FileId, Integer> numbers, int[] ends) {
    this.seed = seed;
    this.numbers = Map.copyOf(numbers);
    this.ends = ends;
  }

  static FingerprintIndex write(
      long seed, Map<FileId, Integer> numbers, SortedPairs rows, BlockFile.Writer out)
      throws IOException {
    int[] ends = new int[Math.toIntExact((rows.count() + BLOCK_PAIRS - 1) / BLOCK_PAIRS)];
    byte[] bytes = new byte[KeyCache.BLOCK_BYTES];
    ByteBuffer block = ByteBuffer.wrap(bytes);
    for (boolean more = rows.next(); more; block.clear()) {
      for (; more && block.hasRemaining(); more = rows.next()) {
        block.putLong(rows.fingerprint).putLong(rows.value);
        ends[out.blocks()] = SortedPairs.highHalf(rows.fingerprint);
      }
      out.append(bytes, block.position());
    }
    return new FingerprintIndex(seed, numbers, ends);
  }

  /** That of its fingerprints. */
  long seed() {
    return seed;
  }

  int blocks() {
    return ends.length;
  }

  boolean holds(DataFile file) {
    return numbers.containsKey(FileId.of(file));
  }

  /**
   * Shows the consumer each row of the inputs that has one of the fingerprints, and some others.
   *
   * @param wanted ascending
   * @param inputs some of those that it holds. The consumer is told a row's place among them
   */
  void find(BlockFile file, long[] wanted, List<DataFile> inputs, RowConsumer consumer)
      throws IOException {
    int[] places = new int[numbers.values().stream().mapToInt(n -> n + 1).max().orElse(0)];
    Arrays.fill(places, -1);
    for (int i = 0; i < inputs.size(); i++) {
      places[numbers.getOrDefault(FileId.of(inputs.get(i)), -1)] = i;
    }
    ByteBuffer pairs = ByteBuffer.allocate(0);
    try (BlockFile.Reader blocks = file.open()) {
      // The fingerprints before `from` lie before the block.
      for (int from = 0, block = 0; from < wanted.length; block++) {
        block = firstEndingAtOrAfter(SortedPairs.highHalf(wanted[from]), block);
        if (block == ends.length) {
          return;
        }
        pairs = blocks.read(block, pairs);
        match(pairs, wanted, from, places, consumer);
        // Those that share the high half of its last fingerprint may go on in the next.
        while (from < wanted.length && SortedPairs.highHalf(wanted[from]) < ends[block]) {
          from++;
        }
      }
    }
  }

  private static void match(
      ByteBuffer pairs, long[] wanted, int from, int[] places, RowConsumer consumer) {
    int next = from;
    for (int at = 0; at < pairs.limit() && next < wanted.length; at += PAIR_BYTES) {
      int high = pairs.getInt(at);
      while (next < wanted.length - 1 && SortedPairs.highHalf(wanted[next]) < high) {
        next++;
      }
      if (SortedPairs.highHalf(wanted[next]) == high) {
        long row = pairs.getLong(at + Long.BYTES);
        int place = places[(int) (row >> Integer.SIZE)];
        if (place >= 0) {
          consumer.accept(place, (int) row, pairs.getLong(at));
        }
      }
    }
  }

  private int firstEndingAtOrAfter(int high, int fromBlock) {
    int found = Arrays.binarySearch(ends, fromBlock, ends.length, high);
    while (found > fromBlock && ends[found - 1] == high) {
      found--;
    }
    return found < 0 ? -found - 1 : found;
  }
}
