package io.sinter.parquet;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The distinct values of a column chunk being written. It holds only values that were asked for.
 */
final class ValueDictionary {
  private static final Hasher64 HASHER = Hashing.komihash5_0();

  final Values entries = new Values();

  private final Leaf leaf;

  /** Open addressing. A slot holds the upper half of a hash and id + 1, or 0 if it is free. */
  private long[] slots = new long[64];

  /** For the last input dictionary seen: this one's id + 1 for each entry looked up so far. */
  private int[] translated = {};

  private @Nullable Values translatedFrom;

  ValueDictionary(Leaf leaf) {
    this.leaf = leaf;
  }

  /** Puts the ids of the slice's values {@code [from..to)} into {@code out}, from {@code at}. */
  @SuppressWarnings("ReferenceEquality") // A dictionary never changes, so identity tells.
  void encode(Slice slice, int from, int to, int[] out, int at) {
    int[] ids = slice.ids;
    int shift = at - from;
    if (!slice.dictionary) {
      for (int i = from; i < to; i++) {
        out[shift + i] = idOf(slice.values, ids[i]);
      }
      return;
    }
    if (translatedFrom != slice.values) {
      translatedFrom = slice.values;
      translated = new int[slice.values.count];
    }
    int[] known = translated;
    for (int i = from; i < to; i++) {
      int id = ids[i];
      if (known[id] == 0) {
        known[id] = idOf(slice.values, id) + 1;
      }
      out[shift + i] = known[id] - 1;
    }
  }

  private int idOf(Values values, int index) {
    boolean isBytes = leaf.isBytes();
    long hash =
        isBytes
            ? HASHER.hashBytesToLong(values.bytes, values.starts[index], values.lengths[index])
            : RowHashes.mix(values.numbers[index]);
    int tag = (int) (hash >>> Integer.SIZE);
    int mask = slots.length - 1;
    int at = tag & mask;
    for (long slot = slots[at]; slot != 0; slot = slots[at]) {
      int id = (int) slot - 1;
      if ((int) (slot >>> Integer.SIZE) == tag
          && (isBytes
              ? sameBytes(values, index, id)
              : values.numbers[index] == entries.numbers[id])) {
        return id;
      }
      at = (at + 1) & mask;
    }
    return insert(values, index, at, tag);
  }

  private boolean sameBytes(Values values, int index, int id) {
    int start = values.starts[index];
    int own = entries.starts[id];
    return Arrays.equals(
        values.bytes,
        start,
        start + values.lengths[index],
        entries.bytes,
        own,
        own + entries.lengths[id]);
  }

  private int insert(Values values, int index, int at, int tag) {
    if (leaf.isBytes()) {
      entries.add(leaf, values.bytes, values.starts[index], values.lengths[index]);
    } else {
      entries.add(leaf, values.numbers[index]);
    }
    slots[at] = ((long) tag << Integer.SIZE) | entries.count;
    if (entries.count > slots.length / 2) {
      grow();
    }
    return entries.count - 1;
  }

  private void grow() {
    long[] larger = new long[2 * slots.length];
    int mask = larger.length - 1;
    for (long slot : slots) {
      if (slot != 0) {
        int at = (int) (slot >>> Integer.SIZE) & mask;
        while (larger[at] != 0) {
          at = (at + 1) & mask;
        }
        larger[at] = slot;
      }
    }
    slots = larger;
  }
}
