package io.sinter.format.parquet.write;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.sinter.format.column.Batches;
import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.ColumnValues;
import io.sinter.format.column.Leaf;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The distinct values of a column chunk being written. It holds only values that were asked for.
 */
final class ValueDictionary {
  private static final Hasher64 HASHER = Hashing.farmHashNa();

  final ColumnValues entries = new ColumnValues();

  private final Leaf leaf;
  private final boolean isBytes;

  /**
   * Open addressing, in pairs: the number itself or the hash of the bytes, then id + 1, or 0 if the
   * slot is free. So finding a number touches no other memory.
   */
  private long[] slots = new long[64];

  /** Leaves of a long as many bits as index the slots. */
  private int unusedBits = Long.SIZE - 6;

  /** For the last input dictionary seen: this one's id + 1 for each entry looked up so far. */
  private int[] translated = {};

  private @Nullable ColumnValues translatedFrom;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the loads.
  private long warmed;

  ValueDictionary(Leaf leaf) {
    this.leaf = leaf;
    this.isBytes = leaf.isBytes();
  }

  /** The heap that looking up and listing the entries takes, beyond their plain bytes. */
  long overhead() {
    return (slots.length + 2L * entries.count) * Long.BYTES;
  }

  /** Puts the ids of the slice's values {@code [from..to)} into {@code out}, from {@code at}. */
  @SuppressWarnings("ReferenceEquality") // A dictionary never changes, so identity tells.
  void encode(ColumnSlice slice, int from, int to, int[] out, int at) {
    int[] ids = slice.ids;
    ColumnValues values = slice.values;
    int shift = at - from;
    if (!slice.dictionary) {
      if (!isBytes) {
        warm(values);
      }
      for (int i = from; i < to; i++) {
        out[shift + i] = idOf(values, ids[i]);
      }
      return;
    }
    if (translatedFrom != values) {
      translatedFrom = values;
      translated = new int[values.count];
      if (!isBytes && values.count <= Batches.MAX_ROWS) {
        warm(values);
      }
    }
    int[] known = translated;
    for (int i = from; i < to; i++) {
      int id = ids[i];
      int own = known[id];
      if (own == 0) {
        own = idOf(values, id) + 1;
        known[id] = own;
      }
      out[shift + i] = own - 1;
    }
  }

  /** Loads the slots of many numbers at once, so that their cache misses overlap. */
  private void warm(ColumnValues values) {
    long[] table = slots;
    long[] numbers = values.numbers;
    long sum = 0;
    for (int i = 0; i < values.count; i++) {
      sum += table[home(numbers[i])];
    }
    warmed = sum;
  }

  private int idOf(ColumnValues values, int index) {
    long key =
        isBytes
            ? HASHER.hashBytesToLong(values.bytes, values.starts[index], values.lengths[index])
            : values.numbers[index];
    long[] table = slots;
    int mask = table.length - 1;
    int at = home(key);
    for (int id = (int) table[at + 1]; id != 0; id = (int) table[at + 1]) {
      if (table[at] == key && (!isBytes || sameBytes(values, index, id - 1))) {
        return id - 1;
      }
      at = (at + 2) & mask;
    }
    return insert(values, index, at, key);
  }

  /** Multiplying by the golden ratio spreads consecutive numbers evenly over the top bits. */
  private int home(long key) {
    return (int) ((key * 0x9E3779B97F4A7C15L) >>> unusedBits) & ~1;
  }

  private boolean sameBytes(ColumnValues values, int index, int id) {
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

  private int insert(ColumnValues values, int index, int at, long key) {
    if (isBytes) {
      entries.add(leaf, values.bytes, values.starts[index], values.lengths[index]);
    } else {
      entries.add(leaf, values.numbers[index]);
    }
    slots[at] = key;
    slots[at + 1] = entries.count;
    if (entries.count > slots.length / 4) {
      grow();
    }
    return entries.count - 1;
  }

  private void grow() {
    long[] larger = new long[2 * slots.length];
    int mask = larger.length - 1;
    unusedBits--;
    for (int old = 0; old < slots.length; old += 2) {
      if (slots[old + 1] != 0) {
        int at = home(slots[old]);
        while (larger[at + 1] != 0) {
          at = (at + 2) & mask;
        }
        larger[at] = slots[old];
        larger[at + 1] = slots[old + 1];
      }
    }
    slots = larger;
  }
}
