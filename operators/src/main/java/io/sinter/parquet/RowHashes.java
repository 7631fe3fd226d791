package io.sinter.parquet;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.sinter.Internal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A seeded 64-bit hash of each row. It is a chain through the row's entries, leaf by leaf, so a
 * value counts differently in another column, row or place in a list. {@link RecordHashes} computes
 * the same from a record.
 */
@Internal
public final class RowHashes {
  private final Columns columns;
  private final long seed;
  private final Hasher64 hasher;
  private final long[] hashes = new long[Batches.MAX_ROWS];

  // For each leaf, the last dictionary seen and the words for its entries.
  private final @Nullable Values[] dictionaries;
  private final long[][] dictionaryWords;
  private long[] plainWords = {};

  public RowHashes(Columns columns, long seed) {
    this.columns = columns;
    this.seed = seed;
    this.hasher = hasher(seed);
    this.dictionaries = new Values[columns.size()];
    this.dictionaryWords = new long[columns.size()][];
  }

  static Hasher64 hasher(long seed) {
    return Hashing.komihash5_0(seed);
  }

  /** A bijection in which every input bit affects every output bit: SplitMix64's finalizer. */
  private static long mix(long value) {
    long mixed = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
    return mixed ^ (mixed >>> 31);
  }

  static long start(long seed) {
    return mix(seed + 0x9E3779B97F4A7C15L);
  }

  static long withValue(long hash, long word) {
    return mix(hash + word);
  }

  /** Two rounds, so that no fixed value has the same effect as the levels. */
  static long withLevels(long hash, int rep, int def) {
    return mix(mix(~hash) + (((long) rep << Integer.SIZE) | def));
  }

  /** The hashes of the current batch's rows, in an array that the next call reuses. */
  public long[] of(Batches batch, int rows) {
    Arrays.fill(hashes, 0, rows, start(seed));
    for (int index = 0; index < columns.size(); index++) {
      Leaf leaf = columns.leaf(index);
      for (Slice slice = batch.read(index); slice != null; slice = batch.read(index)) {
        long[] words = words(index, slice);
        if (leaf.maxRep() == 0 && !slice.hasNulls()) {
          addValues(hashes, words, slice.ids, slice.entries, slice.rowsBefore);
        } else {
          addEntries(leaf, slice, words);
        }
      }
    }
    return hashes;
  }

  private static void addValues(long[] hashes, long[] words, int[] ids, int count, int firstRow) {
    for (int i = 0; i < count; i++) {
      hashes[firstRow + i] = withValue(hashes[firstRow + i], words[ids[i]]);
    }
  }

  /** A value outside lists and maps needs no levels: they follow from its being there. */
  private void addEntries(Leaf leaf, Slice slice, long[] words) {
    boolean flat = leaf.maxRep() == 0;
    boolean nulls = slice.hasNulls();
    int row = slice.rowsBefore - 1;
    int value = 0;
    for (int i = 0; i < slice.entries; i++) {
      int rep = flat ? 0 : slice.reps[i];
      int def = nulls ? slice.defs[i] : leaf.maxDef();
      row += rep == 0 ? 1 : 0;
      long hash = hashes[row];
      if (!flat || def != leaf.maxDef()) {
        hash = withLevels(hash, rep, def);
      }
      if (def == leaf.maxDef()) {
        hash = withValue(hash, words[slice.ids[value++]]);
      }
      hashes[row] = hash;
    }
  }

  /** One long for each of the slice's values: the number itself, or the hash of the bytes. */
  @SuppressWarnings("ReferenceEquality") // A dictionary never changes, so identity tells.
  private long[] words(int index, Slice slice) {
    Leaf leaf = columns.leaf(index);
    Values values = slice.values;
    if (!leaf.isBytes() && !leaf.isFloating()) {
      return values.numbers;
    }
    if (!slice.dictionary) {
      if (plainWords.length < values.count) {
        plainWords = new long[Math.max(values.count, Batches.MAX_ROWS)];
      }
      return fill(leaf, values, plainWords);
    }
    if (dictionaries[index] != values) {
      dictionaries[index] = values;
      dictionaryWords[index] = fill(leaf, values, new long[values.count]);
    }
    return dictionaryWords[index];
  }

  private long[] fill(Leaf leaf, Values values, long[] words) {
    if (leaf.isBytes()) {
      for (int i = 0; i < values.count; i++) {
        words[i] = hasher.hashBytesToLong(values.bytes, values.starts[i], values.lengths[i]);
      }
    } else {
      for (int i = 0; i < values.count; i++) {
        words[i] = leaf.canonical(values.numbers[i]);
      }
    }
    return words;
  }
}
