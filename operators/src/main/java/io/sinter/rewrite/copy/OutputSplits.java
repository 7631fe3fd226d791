package io.sinter.rewrite.copy;

import io.sinter.Internal;
import io.sinter.task.FileSizeLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * Decides how many rows go into each output, from the inputs' bytes per row. Fixing that before
 * writing gives files of even size, and as few as the planner expected, so that plans converge.
 */
@Internal
public final class OutputSplits {
  private OutputSplits() {}

  /** The row count of each output; none if every row is dead. */
  public static List<Long> rowsPerFile(Map<DataFile, RoaringBitmap> inputs, FileSizeLimits sizes) {
    double total = liveBytes(inputs);
    int files = sizes.filesFor(Math.round(total));
    List<Long> splits = new ArrayList<>();
    double placed = 0;
    long rows = 0;
    for (Map.Entry<DataFile, RoaringBitmap> input : inputs.entrySet()) {
      double rowBytes = rowBytes(input.getKey());
      for (long left = liveRows(input); left > 0; ) {
        double room = total * (splits.size() + 1) / files - placed;
        boolean last = splits.size() >= files - 1;
        long fitting = last ? Long.MAX_VALUE : Math.max(1, Math.round(room / rowBytes));
        fitting = Math.min(fitting, Integer.MAX_VALUE - rows);
        long taken = Math.min(left, fitting);
        left -= taken;
        rows += taken;
        placed += taken * rowBytes;
        if (taken == fitting) {
          splits.add(rows);
          rows = 0;
        }
      }
    }
    if (rows > 0) {
      splits.add(rows);
    }
    return splits;
  }

  /** What the rows that are not dead take in their files. */
  public static double liveBytes(Map<DataFile, RoaringBitmap> inputs) {
    double total = 0;
    for (Map.Entry<DataFile, RoaringBitmap> input : inputs.entrySet()) {
      total += liveRows(input) * rowBytes(input.getKey());
    }
    return total;
  }

  private static long liveRows(Map.Entry<DataFile, RoaringBitmap> input) {
    return input.getKey().recordCount() - input.getValue().getLongCardinality();
  }

  private static double rowBytes(DataFile file) {
    return (double) Math.max(1, file.fileSizeInBytes()) / Math.max(1, file.recordCount());
  }
}
