package io.sinter.format.bind;

import io.sinter.Internal;
import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.ColumnValues;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.LeafReader;
import io.sinter.format.column.StoredScalars;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A leaf that the file lacks, under a parent that every row has once: one value, or null. */
@Internal
public final class ConstantColumn implements LeafReader {
  private final ColumnValues value = new ColumnValues();
  private final int nullDef;
  private int rowsWanted;
  private int rowsDone;

  /** A null has the definition level of the parent. */
  public ConstantColumn(Leaf leaf, @Nullable Object constant, int parentDef) {
    this.nullDef = parentDef;
    if (constant != null) {
      StoredScalars.add(leaf, constant, value);
    }
  }

  @Override
  public void begin(long position, int rows) {
    rowsWanted = rows;
    rowsDone = 0;
  }

  @Override
  public boolean fill(ColumnSlice slice) {
    int count = Math.min(rowsWanted - rowsDone, slice.capacity());
    slice.rowsBefore = rowsDone;
    slice.entries = count;
    slice.present = value.count == 0 ? 0 : count;
    slice.useDictionary(value);
    Arrays.fill(slice.reps, 0, count, 0);
    Arrays.fill(slice.defs, 0, count, nullDef);
    Arrays.fill(slice.ids, 0, count, 0);
    rowsDone += count;
    return count > 0;
  }

  @Override
  public boolean isExhausted() {
    return true;
  }
}
