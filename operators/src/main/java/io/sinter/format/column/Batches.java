package io.sinter.format.column;

import io.sinter.Internal;
import org.jspecify.annotations.Nullable;

/** The rows of one file, a batch at a time and within a batch a leaf at a time. */
@Internal
public abstract class Batches {
  /** Small enough for a leaf's arrays to stay in the processor's cache. */
  public static final int MAX_ROWS = 4096;

  public Batches() {}

  /**
   * Moves to the next batch, once every leaf of the last was read.
   *
   * @param maxRows from 1 to {@link #MAX_ROWS}
   * @return the rows in the batch, or 0 at the end of the file
   */
  public abstract int next(int maxRows);

  /** Reads the rest of the file for nothing but its checks. */
  public final void drain(int leaves) {
    while (next(MAX_ROWS) > 0) {
      for (int leaf = 0; leaf < leaves; ) {
        leaf += read(leaf) == null ? 1 : 0;
      }
    }
  }

  /** The leaf's next entries in this batch, or null when it has no more. */
  public abstract @Nullable ColumnSlice read(int leaf);
}
