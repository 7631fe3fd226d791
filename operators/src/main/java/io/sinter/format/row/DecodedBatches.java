package io.sinter.format.row;

import io.sinter.Internal;
import io.sinter.format.column.Batches;
import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.SchemaLeaves;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Batches made from rows that {@link EncodedRows} wrote, in any order. */
@Internal
public final class DecodedBatches extends Batches {
  private static final int BATCH_BYTES = 8 << 20;

  private final Iterator<byte[]> rows;
  private final SchemaLeaves columns;
  private final ColumnSlice[] slices;
  private final boolean[] unread;

  public DecodedBatches(Iterator<byte[]> rows, SchemaLeaves columns) {
    this.rows = rows;
    this.columns = columns;
    this.slices = new ColumnSlice[columns.size()];
    Arrays.setAll(slices, leaf -> new ColumnSlice(16));
    this.unread = new boolean[columns.size()];
  }

  @Override
  public int next(int maxRows) {
    for (ColumnSlice slice : slices) {
      slice.entries = 0;
      slice.scratch.clear();
    }
    Arrays.fill(unread, true);
    int count = 0;
    for (long bytes = 0; count < maxRows && bytes < BATCH_BYTES && rows.hasNext(); count++) {
      byte[] row = rows.next();
      bytes += row.length;
      EntryCursor entries = new EntryCursor(row, 0, row.length);
      for (int leaf = 0; leaf < slices.length; leaf++) {
        decode(entries, columns.leaf(leaf), slices[leaf]);
      }
    }
    return count;
  }

  private static void decode(EntryCursor entries, Leaf leaf, ColumnSlice slice) {
    do {
      boolean isValue = entries.next(leaf);
      if (slice.entries == slice.capacity()) {
        slice.grow();
      }
      slice.reps[slice.entries] = entries.rep;
      slice.defs[slice.entries++] = entries.def;
      if (isValue && leaf.isBytes()) {
        slice.scratch.add(leaf, entries.bytes, entries.start, (int) entries.number);
      } else if (isValue) {
        slice.scratch.add(leaf, entries.number);
      }
    } while (leaf.maxRep() > 0 && entries.nextRep() > 0);
  }

  @Override
  public @Nullable ColumnSlice read(int leaf) {
    if (!unread[leaf]) {
      return null;
    }
    unread[leaf] = false;
    ColumnSlice slice = slices[leaf];
    slice.present = slice.scratch.count;
    slice.useScratch();
    return slice;
  }
}
