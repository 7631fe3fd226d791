package io.sinter.format.bind;

import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.LeafReader;
import java.io.IOException;

/** A row lineage column. A row that stores no value inherits one from its file. */
final class LineageColumn implements LeafReader {
  private final Leaf leaf;
  private final LeafReader stored;
  private final long base;
  private final int step;
  private long[] resolved = {};
  private long first;

  /** The row at position p inherits {@code base + step * p}. */
  LineageColumn(Leaf leaf, LeafReader stored, long base, int step) {
    this.leaf = leaf;
    this.stored = stored;
    this.base = base;
    this.step = step;
  }

  @Override
  public void begin(long position, int rows) {
    first = position;
    stored.begin(position, rows);
  }

  @Override
  public boolean fill(ColumnSlice slice) throws IOException {
    if (!stored.fill(slice)) {
      return false;
    }
    if (!slice.hasNulls()) {
      return true;
    }
    int count = slice.entries;
    if (resolved.length < count) {
      resolved = new long[count];
    }
    long start = base + step * (first + slice.rowsBefore);
    for (int i = 0, value = 0; i < count; i++) {
      boolean own = slice.defs[i] != 0;
      resolved[i] = own ? slice.values.numbers[slice.ids[value++]] : start + (long) step * i;
    }
    slice.scratch.clear();
    slice.scratch.reserve(leaf, count);
    System.arraycopy(resolved, 0, slice.scratch.numbers, 0, count);
    slice.scratch.count = count;
    slice.present = count;
    slice.useScratch();
    return true;
  }

  @Override
  public boolean isExhausted() {
    return stored.isExhausted();
  }
}
