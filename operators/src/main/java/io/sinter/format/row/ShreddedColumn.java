package io.sinter.format.row;

import io.sinter.Internal;
import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.ColumnValues;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.LeafReader;
import java.util.Arrays;

/** The entries of one leaf in some rows of an Avro or ORC file, collected and then read. */
@Internal
public final class ShreddedColumn {
  private final Leaf leaf;
  private final ColumnValues values = new ColumnValues();
  private int[] reps = new int[16];
  private int[] defs = new int[16];
  private int entries;

  ShreddedColumn(Leaf leaf) {
    this.leaf = leaf;
  }

  void addNull(int rep, int def) {
    if (entries == reps.length) {
      reps = Arrays.copyOf(reps, 2 * entries);
      defs = Arrays.copyOf(defs, 2 * entries);
    }
    reps[entries] = rep;
    defs[entries++] = def;
  }

  public void add(int rep, long number) {
    addNull(rep, leaf.maxDef());
    values.add(leaf, number);
  }

  public void add(int rep, byte[] bytes, int start, int length) {
    addNull(rep, leaf.maxDef());
    values.add(leaf, bytes, start, length);
  }

  /** About the heap that it takes. */
  long bytes() {
    return (long) entries * Long.BYTES + values.plainSize(leaf);
  }

  /** Nothing may be added afterwards. */
  LeafReader reader() {
    return new LeafReader() {
      private int entry;
      private int value;
      private int rowsWanted;
      private int rowsBegun;

      @Override
      public void begin(long position, int rows) {
        rowsWanted = rows;
        rowsBegun = 0;
      }

      @Override
      public boolean fill(ColumnSlice slice) {
        slice.rowsBefore = rowsBegun;
        slice.entries = 0;
        slice.present = 0;
        slice.useDictionary(values);
        while (entry < entries
            && slice.entries < slice.capacity()
            && (reps[entry] > 0 || rowsBegun < rowsWanted)) {
          rowsBegun += reps[entry] == 0 ? 1 : 0;
          slice.reps[slice.entries] = reps[entry];
          slice.defs[slice.entries++] = defs[entry];
          if (defs[entry++] == leaf.maxDef()) {
            slice.ids[slice.present++] = value++;
          }
        }
        return slice.entries > 0;
      }

      @Override
      public boolean isExhausted() {
        return entry == entries;
      }
    };
  }
}
