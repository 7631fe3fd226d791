package io.sinter.task;

import io.sinter.Internal;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Data files of one partition, and what to do with them.
 *
 * @param partition the partition's path, for people; empty if the spec has no fields
 * @param files locations, in the order in which their rows are copied
 * @param inputBytes the size of those files
 * @param expectedBytes an upper estimate of what the work writes
 * @param score the partition's read cost saved per byte of work, weighted by its traffic
 * @param preselectedNumber the number of the {@link PreselectedGroup} that it comes from. Its
 *     delete files are then written anew even if they are fine as they are, since the caller asked
 *     for that.
 * @param ordering of a rewrite that sorts; null if the rows keep their order
 * @param outputSpecId the spec of a rewrite's files: another than the inputs' if it moves them
 */
@Internal
public record FileGroup(
    TaskKind kind,
    int specId,
    String partition,
    List<String> files,
    long inputBytes,
    long expectedBytes,
    double score,
    String reason,
    int preselectedNumber,
    @Nullable RowOrdering ordering,
    int outputSpecId)
    implements Serializable {
  public static final int NOT_PRESELECTED = 0;

  public FileGroup {
    files = List.copyOf(files);
  }

  /** A group that the planner chose, and whose rows keep their order. */
  public FileGroup(
      TaskKind kind,
      int specId,
      String partition,
      List<String> files,
      long inputBytes,
      long expectedBytes,
      double score,
      String reason) {
    this(
        kind,
        specId,
        partition,
        files,
        inputBytes,
        expectedBytes,
        score,
        reason,
        NOT_PRESELECTED,
        null,
        specId);
  }

  /** The same files, written in this order and spec. */
  public FileGroup with(@Nullable RowOrdering order, int spec) {
    return new FileGroup(
        kind,
        specId,
        partition,
        files,
        inputBytes,
        expectedBytes,
        score,
        reason,
        preselectedNumber,
        order,
        spec);
  }

  public PartitionPath partitionPath() {
    return new PartitionPath(specId, partition);
  }

  public boolean isPreselected() {
    return preselectedNumber != NOT_PRESELECTED;
  }

  public boolean changesSpec() {
    return outputSpecId != specId;
  }

  /** Whether its rows change their order, as they do to be gathered into new partitions. */
  public boolean sorts() {
    return ordering != null || changesSpec();
  }
}
