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

  static long now(List<FileDeleteStats> files, TidyFiles others) {
    return others.readCost() + files.stream().mapToLong(ReadCost::of).sum();
  }

  private static long of(FileDeleteStats file) {
    return of(file.size(), file.deletes().count(), file.deleteBytes());
  }

  static long of(long bytes, int deleteFiles, long deleteBytes) {
    return OPEN_BYTES * (1 + deleteFiles) + bytes + deleteBytes;
  }

  /** Of rows of this size, once they are rewritten. */
  static long rewritten(long liveBytes, FileSizeLimits sizes) {
    return liveBytes == 0 ? 0 : liveBytes + OPEN_BYTES * sizes.filesFor(liveBytes);
  }

  /** The effect of rewriting some files, and of resolving the deletes of some of the others. */
  static Estimate after(
      List<FileDeleteStats> files,
      TidyFiles others,
      Predicate<FileDeleteStats> rewritten,
      Predicate<FileDeleteStats> resolved,
      FileSizeLimits sizes) {
    long cost = others.readCost();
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
    return new Estimate(cost + rewritten(copied, sizes), work + deleteBytes);
  }
}
