package io.sinter.format.row;

import io.sinter.Internal;
import io.sinter.format.column.Batches;
import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.SchemaLeaves;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Batches made from rows that {@link EncodedRows} wrote, in any order. */
@Internal
public final class DecodedBatches extends Batches {
  private static final int BATCH_BYTES = 8 << 20;

  private final Supplier<@Nullable ByteBuffer> rows;
  private final Leaf[] leaves;

  /** Which leaves have one number or null in each row, and so a loop of their own. */
  private final boolean[] flatNumbers;

  private final ColumnSlice[] slices;
  private final boolean[] unread;

  /** Each row is the rest of a heap buffer, which is read at once. Null ends them. */
  public DecodedBatches(Supplier<@Nullable ByteBuffer> rows, SchemaLeaves columns) {
    this.rows = rows;
    this.leaves = IntStream.range(0, columns.size()).mapToObj(columns::leaf).toArray(Leaf[]::new);
    this.flatNumbers = new boolean[leaves.length];
    for (int leaf = 0; leaf < leaves.length; leaf++) {
      flatNumbers[leaf] = leaves[leaf].maxRep() == 0 && !leaves[leaf].isBytes();
    }
    this.slices = new ColumnSlice[columns.size()];
    Arrays.setAll(slices, leaf -> new ColumnSlice(16));
    this.unread = new boolean[columns.size()];
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray") // The buffers wrap whole arrays.
  public int next(int maxRows) {
    for (int leaf = 0; leaf < slices.length; leaf++) {
      slices[leaf].entries = 0;
      slices[leaf].scratch.clear();
      while (flatNumbers[leaf] && slices[leaf].capacity() < maxRows) {
        slices[leaf].grow();
      }
      slices[leaf].scratch.reserve(leaves[leaf], flatNumbers[leaf] ? maxRows : 0);
    }
    Arrays.fill(unread, true);
    int count = 0;
    for (long bytes = 0; count < maxRows && bytes < BATCH_BYTES; count++) {
      ByteBuffer row = rows.get();
      if (row == null) {
        break;
      }
      bytes += row.remaining();
      EntryCursor entries = new EntryCursor(row.array(), row.position(), row.limit());
      for (int leaf = 0; leaf < slices.length; leaf++) {
        if (flatNumbers[leaf]) {
          entries.addNumber(leaves[leaf].maxDef(), slices[leaf]);
        } else {
          decode(entries, leaves[leaf], slices[leaf]);
        }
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
