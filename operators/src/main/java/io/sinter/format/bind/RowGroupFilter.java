package io.sinter.format.bind;

import io.sinter.Internal;
import io.sinter.format.parquet.read.ChunkBounds;

/** Tells by their bounds which row groups a scan has no use for. */
@Internal
public interface RowGroupFilter {
  /**
   * Whether no wanted row has a value or a null within these bounds of one of the scan's leaves.
   */
  boolean excludes(int leaf, ChunkBounds bounds);
}
