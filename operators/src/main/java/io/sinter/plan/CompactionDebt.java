package io.sinter.plan;

import io.sinter.Internal;
import io.sinter.snapshot.LiveFiles;
import io.sinter.task.FileSizeLimits;
import java.time.Instant;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;

/**
 * How far a table is from tidy, whatever its thresholds.
 *
 * @param positionDeleteFiles deletion vectors included
 * @param danglingDeleteFiles those of either kind that apply to no data file
 * @param excessReadBytes what a full scan costs beyond a scan of the table rewritten whole
 */
@Internal
public record CompactionDebt(
    int dataFiles,
    long dataBytes,
    int smallFiles,
    int positionDeleteFiles,
    int equalityDeleteFiles,
    int danglingDeleteFiles,
    long excessReadBytes,
    @Nullable Instant oldestEqualityDelete) {
  public static final CompactionDebt NONE = new CompactionDebt(0, 0, 0, 0, 0, 0, 0, null);

  public static CompactionDebt of(LiveFiles files, FileSizeLimits sizes, CommitTimeline timeline) {
    long rows = files.data().stream().mapToLong(DataFile::recordCount).sum();
    long excess = 0;
    for (List<DataFile> partition : files.partitions().values()) {
      List<FileDeleteStats> debts = FileDeleteStats.of(files, partition, rows);
      long best = ReadCost.after(debts, file -> true, file -> false, sizes).readCostAfter();
      excess += Math.max(0, ReadCost.now(debts) - best);
    }
    List<DeleteFile> equalities = files.deletes().stream().filter(LiveFiles::isEquality).toList();
    return new CompactionDebt(
        files.data().size(),
        files.data().stream().mapToLong(DataFile::fileSizeInBytes).sum(),
        (int) files.data().stream().filter(file -> sizes.isSmall(file.fileSizeInBytes())).count(),
        files.deletes().size() - equalities.size(),
        equalities.size(),
        files.deletesUnusedBy(files.data()).size(),
        excess,
        equalities.isEmpty() ? null : timeline.effectiveSince(equalities.get(0)));
  }

  public int files() {
    return dataFiles + positionDeleteFiles + equalityDeleteFiles;
  }
}
