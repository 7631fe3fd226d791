package io.sinter.format.column;

import io.sinter.Internal;

/** Takes the entries of dead rows out of a slice, before the writer sees their values. */
@Internal
public final class LiveEntries {
  private LiveEntries() {}

  /** Apart from its caller, which the JVM would otherwise compile whole, twice, for this loop. */
  public static int count(boolean[] live, int rows) {
    int kept = 0;
    for (int row = 0; row < rows; row++) {
      kept += live[row] ? 1 : 0;
    }
    return kept;
  }

  public static void keep(Leaf leaf, ColumnSlice slice, boolean[] live) {
    if (leaf.maxRep() == 0 && !slice.hasNulls()) {
      keepValues(slice, live);
    } else {
      keepEntries(leaf, slice, live);
    }
  }

  private static void keepValues(ColumnSlice slice, boolean[] live) {
    int[] ids = slice.ids;
    int kept = 0;
    for (int i = 0; i < slice.entries; i++) {
      ids[kept] = ids[i];
      kept += live[slice.rowsBefore + i] ? 1 : 0;
    }
    slice.entries = kept;
    slice.present = kept;
  }

  private static void keepEntries(Leaf leaf, ColumnSlice slice, boolean[] live) {
    boolean flat = leaf.maxRep() == 0;
    boolean nulls = slice.hasNulls();
    int row = slice.rowsBefore - 1;
    int value = 0;
    int entries = 0;
    int present = 0;
    for (int i = 0; i < slice.entries; i++) {
      row += flat || slice.reps[i] == 0 ? 1 : 0;
      boolean isValue = !nulls || slice.defs[i] == leaf.maxDef();
      if (live[row]) {
        slice.reps[entries] = slice.reps[i];
        slice.defs[entries++] = slice.defs[i];
        if (isValue) {
          slice.ids[present++] = slice.ids[value];
        }
      }
      value += isValue ? 1 : 0;
    }
    slice.entries = entries;
    slice.present = present;
  }
}
