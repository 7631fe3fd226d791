package io.sinter.format.column;

import io.sinter.Internal;
import java.io.IOException;

/** The entries of one leaf, through one row group. */
@Internal
public interface LeafReader {
  /** Starts a batch of rows, the first of which has this position in the file. */
  void begin(long position, int rows);

  /** Fills the slice with the batch's next entries. False if it has no more. */
  boolean fill(ColumnSlice slice) throws IOException;

  /** Whether all entries of the row group were read. */
  boolean isExhausted();
}
