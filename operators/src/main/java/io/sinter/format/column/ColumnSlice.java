package io.sinter.format.column;

import io.sinter.Internal;
import java.util.Arrays;

/**
 * Consecutive entries of one leaf. An entry is a value, a null or an empty collection, placed in
 * its row by Parquet's repetition and definition levels. A slice is valid until the next is read,
 * and its reader may change its levels and ids in place.
 */
@Internal
public final class ColumnSlice {
  /** How many rows of the batch began before this slice. */
  public int rowsBefore;

  public int entries;

  /** Filled only for a leaf inside a list or map. */
  public int[] reps;

  /** Filled only if some entry is not a value. */
  public int[] defs;

  /** How many entries are values. */
  public int present;

  /** For each entry that is a value, its index in {@link #values}. */
  public int[] ids;

  public ColumnValues values;

  /** Whether {@link #values} never changes, so that work done for one of them can be kept. */
  public boolean dictionary;

  /** Where a decoder puts values that are not in a dictionary. */
  public final ColumnValues scratch = new ColumnValues();

  public ColumnSlice(int capacity) {
    reps = new int[capacity];
    defs = new int[capacity];
    ids = new int[capacity];
    values = scratch;
  }

  public int capacity() {
    return ids.length;
  }

  public void grow() {
    reps = Arrays.copyOf(reps, 2 * ids.length);
    defs = Arrays.copyOf(defs, reps.length);
    ids = Arrays.copyOf(ids, reps.length);
  }

  public boolean hasNulls() {
    return present < entries;
  }

  /** The slice's values are those in {@link #scratch}, in order. */
  public void useScratch() {
    values = scratch;
    dictionary = false;
    for (int i = 0; i < present; i++) {
      ids[i] = i;
    }
  }

  public void useDictionary(ColumnValues entriesOfDictionary) {
    values = entriesOfDictionary;
    dictionary = true;
  }
}
