package io.sinter.format.row;

import io.sinter.Internal;
import io.sinter.format.column.Batches;
import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.ColumnValues;
import io.sinter.format.column.SchemaLeaves;

/**
 * Encodes rows so that two are equal exactly when their bytes are. Null equals null, NaN equals
 * NaN, and -0.0 differs from 0.0, as in Iceberg's reader.
 */
@Internal
public final class KeyEncoder {
  /** Takes each key, in an array that later keys overwrite. */
  public interface KeyConsumer {
    void accept(int position, byte[] bytes, int start, int length);
  }

  private final SchemaLeaves columns;
  private final EncodedRows rows;

  public KeyEncoder(SchemaLeaves columns) {
    this.columns = columns;
    this.rows = new EncodedRows(columns, true);
  }

  public void read(Batches file, KeyConsumer consumer) {
    if (columns.size() == 1 && columns.leaf(0).isBytes() && columns.leaf(0).maxDef() == 0) {
      readInPlace(file, consumer);
    } else {
      rows.read(file, (position, row) -> row.giveTo(position, consumer));
    }
  }

  /** A lone required string needs nothing to delimit it, and so no copy. */
  private static void readInPlace(Batches file, KeyConsumer consumer) {
    int position = 0;
    while (file.next(Batches.MAX_ROWS) > 0) {
      for (ColumnSlice slice = file.read(0); slice != null; slice = file.read(0)) {
        ColumnValues values = slice.values;
        for (int i = 0; i < slice.entries; i++) {
          int id = slice.ids[i];
          consumer.accept(position++, values.bytes, values.starts[id], values.lengths[id]);
        }
      }
    }
  }
}
