package io.sinter.task;

import io.sinter.Internal;
import java.io.Serializable;
import java.util.List;
import org.apache.iceberg.util.ScanTaskUtil;

/**
 * A committed task that came from a {@link PreselectedGroup}: the data files it took, and what it
 * wrote.
 */
@Internal
public record CommittedGroup(
    int preselectedNumber, int inputFiles, long inputBytes, int addedFiles, long addedBytes)
    implements Serializable {

  /** For those of the results that came from a pick. */
  public static List<CommittedGroup> of(List<TaskResult> committed) {
    return committed.stream()
        .filter(result -> result.task().group().isPreselected())
        .map(result -> of(result.task().group(), result.candidate()))
        .toList();
  }

  private static CommittedGroup of(FileGroup group, Candidate written) {
    return new CommittedGroup(
        group.preselectedNumber(),
        group.files().size(),
        group.inputBytes(),
        written.data().size() + written.deletes().size(),
        written.data().stream().mapToLong(ScanTaskUtil::contentSizeInBytes).sum()
            + written.deletes().stream().mapToLong(ScanTaskUtil::contentSizeInBytes).sum());
  }
}
