package io.sinter.plan;

import io.sinter.Internal;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.Partition;
import io.sinter.task.FileSizeLimits;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

  /** Of the table that has these files, and these tidy ones besides. */
  public static CompactionDebt of(
      LiveFiles files,
      Map<Partition, TidyFiles> tidy,
      FileSizeLimits sizes,
      CommitTimeline timeline) {
    long rows = files.data().stream().mapToLong(DataFile::recordCount).sum();
    Set<Partition> partitions = new HashSet<>(tidy.keySet());
    partitions.addAll(files.partitions().keySet());
    long excess = 0;
    for (Partition partition : partitions) {
      List<FileDeleteStats> debts =
          FileDeleteStats.of(files, files.partitions().getOrDefault(partition, List.of()), rows);
      TidyFiles others = tidy.getOrDefault(partition, TidyFiles.NONE);
      long live = others.liveBytes() + debts.stream().mapToLong(FileDeleteStats::liveBytes).sum();
      excess += Math.max(0, ReadCost.now(debts, others) - ReadCost.rewritten(live, sizes));
    }
    TidyFiles rest = tidy.values().stream().reduce(TidyFiles.NONE, TidyFiles::plus);
    List<DeleteFile> equalities = files.deletes().stream().filter(LiveFiles::isEquality).toList();
    return new CompactionDebt(
        rest.files() + files.data().size(),
        rest.bytes() + files.data().stream().mapToLong(DataFile::fileSizeInBytes).sum(),
        rest.small()
            + (int) files.data().stream().filter(f -> sizes.isSmall(f.fileSizeInBytes())).count(),
        rest.deleteFiles() + files.deletes().size() - equalities.size(),
        equalities.size(),
        files.deletesUnusedBy(files.data()).size(),
        excess,
        equalities.isEmpty() ? null : timeline.effectiveSince(equalities.get(0)));
  }

  public int files() {
    return dataFiles + positionDeleteFiles + equalityDeleteFiles;
  }
}
