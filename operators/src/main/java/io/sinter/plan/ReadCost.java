package io.sinter.plan;

import io.sinter.Internal;
import io.sinter.plan.Plan.Estimate;
import io.sinter.task.FileSizeLimits;
import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.TableProperties;

/**
 * What one scan of a partition costs, in bytes: every data file, and for each of those every delete
 * file that applies to it, counts as its size plus a charge for opening it.
 */
@Internal
public final class ReadCost {
  /** Iceberg's own charge for opening a file when it plans splits. */
  public static final long OPEN_BYTES = TableProperties.SPLIT_OPEN_FILE_COST_DEFAULT;

  /** Converting reads key columns only, taken to be a tenth of a file. */
  private static final int KEY_FRACTION = 10;

  private ReadCost() {}

  static long now(List<FileDeleteStats> files) {
    return files.stream().mapToLong(ReadCost::of).sum();
  }

  private static long of(FileDeleteStats file) {
    return OPEN_BYTES * (1 + file.deletes().count()) + file.size() + file.deleteBytes();
  }

  /** The effect of rewriting some files, and of resolving the deletes of some of the others. */
  static Estimate after(
      List<FileDeleteStats> files,
      Predicate<FileDeleteStats> rewritten,
      Predicate<FileDeleteStats> resolved,
      FileSizeLimits sizes) {
    long cost = 0;
    long work = 0;
    long copied = 0;
    long deleteBytes = 0;
    for (FileDeleteStats file : files) {
      if (rewritten.test(file)) {
        copied += file.liveBytes();
        work += file.size() + file.liveBytes();
      } else if (resolved.test(file)) {
        cost += Math.min(of(file), 2 * OPEN_BYTES + file.size() + file.bitmapBytes());
        work += file.bitmapBytes() + (file.hasEqualities() ? file.size() / KEY_FRACTION : 0);
      } else {
        cost += of(file);
        continue;
      }
      // Shared deletes are read once, and the oldest file is under all of them.
      deleteBytes = Math.max(deleteBytes, file.deleteBytes());
    }
    cost += copied == 0 ? 0 : copied + OPEN_BYTES * sizes.filesFor(copied);
    return new Estimate(cost, work + deleteBytes);
  }
}
