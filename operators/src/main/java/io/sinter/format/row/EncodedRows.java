package io.sinter.format.row;

import io.sinter.Internal;
import io.sinter.format.column.Batches;
import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.ColumnValues;
import io.sinter.format.column.GrowingBuffer;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.SchemaLeaves;
import java.util.Arrays;
import java.util.function.ObjIntConsumer;

/**
 * Turns batches into rows of bytes: for each leaf in turn, its entries in that row. An entry is its
 * levels and then its value, so it delimits itself, and only a leaf's first has the repetition
 * level 0. {@link DecodedBatches} turns them back.
 */
@Internal
public final class EncodedRows {
  /** Takes each row, which is valid until it returns. */
  public interface RowConsumer {
    void accept(int position, EncodedRows row);
  }

  private final SchemaLeaves columns;
  private final boolean oneNan;

  // For each leaf, the batch's rows one after another, and where each of them starts.
  private final GrowingBuffer[] parts;
  private final int[][] starts;
  private final GrowingBuffer joined = new GrowingBuffer();
  private int row;

  public EncodedRows(SchemaLeaves columns) {
    this(columns, false);
  }

  /** With {@code oneNan}, all NaNs are encoded alike. */
  EncodedRows(SchemaLeaves columns, boolean oneNan) {
    this.columns = columns;
    this.oneNan = oneNan;
    this.parts = new GrowingBuffer[columns.size()];
    Arrays.setAll(parts, leaf -> new GrowingBuffer());
    this.starts = new int[columns.size()][Batches.MAX_ROWS + 1];
  }

  public void read(Batches file, RowConsumer consumer) {
    for (int position = 0; file.next(Batches.MAX_ROWS) > 0; ) {
      position += readBatch(file, position, (slice, leaf) -> {}, consumer);
    }
  }

  /**
   * Reads the current batch, and returns the number of rows.
   *
   * @param filter sees each slice of each leaf first, and may take rows out of it
   */
  public int readBatch(
      Batches batch, int position, ObjIntConsumer<ColumnSlice> filter, RowConsumer consumer) {
    int rows = 0;
    for (int leaf = 0; leaf < parts.length; leaf++) {
      parts[leaf].size = 0;
      rows = 0;
      for (ColumnSlice slice = batch.read(leaf); slice != null; slice = batch.read(leaf)) {
        filter.accept(slice, leaf);
        rows = encode(columns.leaf(leaf), slice, parts[leaf], starts[leaf], rows);
      }
      starts[leaf][rows] = parts[leaf].size;
    }
    for (row = 0; row < rows; row++) {
      consumer.accept(position + row, this);
    }
    return rows;
  }

  /** Adds the current row to the buffer. */
  public void appendTo(GrowingBuffer out) {
    for (int leaf = 0; leaf < parts.length; leaf++) {
      int[] rowStarts = starts[leaf];
      int start = rowStarts[row];
      out.putFew(parts[leaf].bytes, start, rowStarts[row + 1] - start);
    }
  }

  /** Gives the current row away without a copy, where it has only one leaf. */
  void giveTo(int position, KeyEncoder.KeyConsumer consumer) {
    if (parts.length == 1) {
      int start = starts[0][row];
      consumer.accept(position, parts[0].bytes, start, starts[0][row + 1] - start);
    } else {
      joined.size = 0;
      appendTo(joined);
      consumer.accept(position, joined.bytes, 0, joined.size);
    }
  }

  /** The entries of one leaf in the current row. */
  EntryCursor entries(int leaf) {
    return new EntryCursor(parts[leaf].bytes, starts[leaf][row], starts[leaf][row + 1]);
  }

  /** Returns how many rows have begun. */
  private int encode(
      Leaf leaf, ColumnSlice slice, GrowingBuffer out, int[] rowStarts, int rowsBefore) {
    ColumnValues values = slice.values;
    boolean nulls = slice.hasNulls();
    if (!nulls && !oneNan && !leaf.isBytes() && leaf.maxRep() == 0 && leaf.maxDef() < 0x80) {
      encodeNumbers((byte) leaf.maxDef(), slice, out, rowStarts, rowsBefore);
      return rowsBefore + slice.entries;
    }
    int next = rowsBefore;
    int value = 0;
    for (int i = 0; i < slice.entries; i++) {
      int rep = leaf.maxRep() == 0 ? 0 : slice.reps[i];
      int def = nulls ? slice.defs[i] : leaf.maxDef();
      if (rep == 0) {
        rowStarts[next++] = out.size;
      }
      out.putVarint((rep << EntryCursor.DEF_BITS) | def);
      if (def < leaf.maxDef()) {
        continue;
      }
      int id = slice.ids[value++];
      if (leaf.isBytes()) {
        out.putVarint(values.lengths[id]);
        out.put(values.bytes, values.starts[id], values.lengths[id]);
      } else {
        out.putVarint(oneNan ? leaf.canonical(values.numbers[id]) : values.numbers[id]);
      }
    }
    return next;
  }

  /** The same bytes, for the commonest kind of slice: one number in each row. */
  private static void encodeNumbers(
      byte level, ColumnSlice slice, GrowingBuffer out, int[] rowStarts, int rowsBefore) {
    out.reserve(slice.entries * (1 + GrowingBuffer.MAX_VARINT_BYTES));
    long[] numbers = slice.values.numbers;
    int[] ids = slice.ids;
    byte[] bytes = out.bytes;
    int at = out.size;
    for (int i = 0, count = slice.entries; i < count; i++) {
      rowStarts[rowsBefore + i] = at;
      bytes[at++] = level;
      long rest = numbers[ids[i]];
      for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
        bytes[at++] = (byte) (rest | 0x80);
      }
      bytes[at++] = (byte) rest;
    }
    out.size = at;
  }
}
