package io.sinter.parquet;

import io.sinter.Internal;
import java.util.Arrays;

/**
 * Encodes rows so that two are equal exactly when their bytes are. Null equals null, NaN equals
 * NaN, and -0.0 differs from 0.0, as in Iceberg's reader.
 */
@Internal
public final class Keys {
  /** Takes each key, in an array that later keys overwrite. */
  public interface KeyConsumer {
    void accept(int position, byte[] bytes, int start, int length);
  }

  private final Columns columns;

  // For each leaf, the batch's rows one after another, and where each of them starts.
  private final Buffer[] parts;
  private final int[][] starts;
  private final Buffer joined = new Buffer();

  public Keys(Columns columns) {
    this.columns = columns;
    this.parts = new Buffer[columns.size()];
    Arrays.setAll(parts, leaf -> new Buffer());
    this.starts = new int[columns.size()][Batches.MAX_ROWS + 1];
  }

  public void read(Batches file, KeyConsumer consumer) {
    if (parts.length == 1 && columns.leaf(0).isBytes() && columns.leaf(0).maxDef() == 0) {
      readInPlace(file, consumer);
    } else {
      readEncoded(file, consumer);
    }
  }

  /** A lone required string needs nothing to delimit it, and so no copy. */
  private static void readInPlace(Batches file, KeyConsumer consumer) {
    int position = 0;
    while (file.next(Batches.MAX_ROWS) > 0) {
      for (Slice slice = file.read(0); slice != null; slice = file.read(0)) {
        Values values = slice.values;
        for (int i = 0; i < slice.entries; i++) {
          int id = slice.ids[i];
          consumer.accept(position++, values.bytes, values.starts[id], values.lengths[id]);
        }
      }
    }
  }

  private void readEncoded(Batches file, KeyConsumer consumer) {
    int position = 0;
    for (int rows = file.next(Batches.MAX_ROWS); rows > 0; rows = file.next(Batches.MAX_ROWS)) {
      for (int leaf = 0; leaf < parts.length; leaf++) {
        parts[leaf].size = 0;
        for (Slice slice = file.read(leaf); slice != null; slice = file.read(leaf)) {
          encode(columns.leaf(leaf), slice, parts[leaf], starts[leaf]);
        }
        starts[leaf][rows] = parts[leaf].size;
      }
      emit(position, rows, consumer);
      position += rows;
    }
  }

  private void emit(int position, int rows, KeyConsumer consumer) {
    for (int row = 0; row < rows; row++) {
      if (parts.length == 1) {
        int start = starts[0][row];
        consumer.accept(position + row, parts[0].bytes, start, starts[0][row + 1] - start);
      } else {
        joined.size = 0;
        for (int leaf = 0; leaf < parts.length; leaf++) {
          int start = starts[leaf][row];
          joined.put(parts[leaf].bytes, start, starts[leaf][row + 1] - start);
        }
        consumer.accept(position + row, joined.bytes, 0, joined.size);
      }
    }
  }

  /** Each entry delimits itself, and only a row's first has the repetition level 0. */
  private static void encode(Leaf leaf, Slice slice, Buffer out, int[] rowStarts) {
    Values values = slice.values;
    boolean nulls = slice.hasNulls();
    int row = slice.rowsBefore;
    int value = 0;
    for (int i = 0; i < slice.entries; i++) {
      int rep = leaf.maxRep() == 0 ? 0 : slice.reps[i];
      int def = nulls ? slice.defs[i] : leaf.maxDef();
      if (rep == 0) {
        rowStarts[row++] = out.size;
      }
      out.putVarint(((long) rep << Integer.SIZE) | def);
      if (def < leaf.maxDef()) {
        continue;
      }
      int id = slice.ids[value++];
      if (leaf.isBytes()) {
        out.putVarint(values.lengths[id]);
        out.put(values.bytes, values.starts[id], values.lengths[id]);
      } else {
        out.putVarint(leaf.canonical(values.numbers[id]));
      }
    }
  }
}
