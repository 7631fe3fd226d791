package io.sinter.task;

import io.sinter.Internal;
import io.sinter.options.TablePolicy;
import java.util.Comparator;
import java.util.List;
import org.apache.iceberg.DeleteFile;

/**
 * Which of a data file's own position delete files stay beside a new one, on format version 2.
 *
 * <p>A file stays if it lists more than four times the rows of all smaller ones together. So a
 * position is copied a logarithmic number of times, and a data file with a million dead rows has at
 * most five delete files.
 */
@Internal
public final class PositionDeleteTiers {
  private static final int RATIO = 4;

  /** Up to here, copying the positions once costs less than each reader's opening another file. */
  private static final long FLOOR_ROWS = 4096;

  private PositionDeleteTiers() {}

  /**
   * Whether a data file may have several. Not under a policy that would have them merged at once,
   * as that of {@code compact} does, or that rewrites data by their number.
   */
  public static boolean areAllowed(TablePolicy policy, int formatVersion) {
    return formatVersion == 2
        && policy.positionDeleteFileThreshold() > 1
        && policy.deleteFileThreshold() == Integer.MAX_VALUE;
  }

  /** The files that stay when so many rows are added. The others are merged with those rows. */
  public static List<DeleteFile> kept(List<DeleteFile> own, long addedRows) {
    List<DeleteFile> ascending =
        own.stream().sorted(Comparator.comparingLong(DeleteFile::recordCount)).toList();
    int merged = 0;
    long smaller = addedRows;
    for (int i = 0; i < ascending.size(); i++) {
      long rows = ascending.get(i).recordCount();
      if (smaller > 0 && rows <= Math.max(FLOOR_ROWS, RATIO * smaller)) {
        merged = i + 1;
      }
      smaller += Math.max(1, rows);
    }
    return ascending.subList(merged, ascending.size());
  }

  /** By how many files a merge by tier would shorten the list. A conversion leaves it at 0. */
  public static int surplus(List<DeleteFile> own) {
    return Math.max(0, own.size() - kept(own, 0).size() - 1);
  }
}
