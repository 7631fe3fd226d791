package io.sinter.format.bind;

import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.ColumnValues;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.LeafReader;
import io.sinter.format.column.StoredScalars;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A leaf that the file lacks: one value, or null, wherever its parent occurs. Another column under
 * that parent tells where that is.
 */
final class FilledColumn implements LeafReader {
  private final Leaf leaf;
  private final LeafSource.Lacking source;
  private final LeafReader donor;
  private final int donorMaxDef;
  private final int donorMaxRep;
  private final ColumnValues value = new ColumnValues();

  FilledColumn(
      Leaf leaf,
      LeafSource.Lacking source,
      @Nullable Object constant,
      LeafReader donor,
      Leaf donorLeaf) {
    this.leaf = leaf;
    this.source = source;
    this.donor = donor;
    this.donorMaxDef = donorLeaf.maxDef();
    this.donorMaxRep = donorLeaf.maxRep();
    if (constant != null) {
      StoredScalars.add(leaf, constant, value);
    }
  }

  @Override
  public void begin(long position, int rows) {
    donor.begin(position, rows);
  }

  @Override
  public boolean fill(ColumnSlice slice) throws IOException {
    while (donor.fill(slice)) {
      boolean nulls = slice.hasNulls();
      int entries = 0;
      int present = 0;
      for (int i = 0; i < slice.entries; i++) {
        int rep = donorMaxRep == 0 ? 0 : slice.reps[i];
        // A deeper repetition is a further element of the donor's own list, in the same parent.
        if (rep <= source.parentRep()) {
          int def = source.levels().of(nulls ? slice.defs[i] : donorMaxDef);
          boolean filled = def == source.levels().top() && value.count > 0;
          slice.reps[entries] = rep;
          slice.defs[entries++] = filled ? leaf.maxDef() : def;
          present += filled ? 1 : 0;
        }
      }
      slice.entries = entries;
      slice.present = present;
      slice.useDictionary(value);
      Arrays.fill(slice.ids, 0, present, 0);
      if (entries > 0) {
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean isExhausted() {
    return donor.isExhausted();
  }
}
