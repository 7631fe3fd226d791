package io.sinter.parquet;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A top-level column that the file does not supply: one value for every row, or null. */
final class ConstantColumn implements Column {
  private final Values value = new Values();
  private int rowsWanted;
  private int rowsDone;

  ConstantColumn(Leaf leaf, @Nullable Object constant) {
    if (constant != null) {
      Scalars.add(leaf, constant, value);
    }
  }

  @Override
  public void begin(long position, int rows) {
    rowsWanted = rows;
    rowsDone = 0;
  }

  @Override
  public boolean fill(Slice slice) {
    int count = Math.min(rowsWanted - rowsDone, slice.capacity());
    slice.rowsBefore = rowsDone;
    slice.entries = count;
    slice.present = value.count == 0 ? 0 : count;
    slice.useDictionary(value);
    Arrays.fill(slice.reps, 0, count, 0);
    Arrays.fill(slice.defs, 0, count, 0);
    Arrays.fill(slice.ids, 0, count, 0);
    rowsDone += count;
    return count > 0;
  }

  @Override
  public boolean isExhausted() {
    return true;
  }
}
