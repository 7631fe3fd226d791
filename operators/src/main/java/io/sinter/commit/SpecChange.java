package io.sinter.commit;

import io.sinter.snapshot.IndexedFile;
import io.sinter.snapshot.Partition;
import io.sinter.task.TaskResult;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DeleteFile;

/**
 * Chooses the sequence number of files whose rows change their partition spec. A partition's
 * equality delete applies within its own spec only. So one that arrived since the plan must neither
 * lose its rows by the move, nor gain any.
 */
final class SpecChange {
  private final Set<Partition> withNewEqualities = new HashSet<>();

  SpecChange(BranchHead head, long planSequence) {
    head.index()
        .forEachDelete(
            file -> {
              if (file.kind() == IndexedFile.Kind.PARTITION_EQUALITIES
                  && file.sequence() > planSequence) {
                withNewEqualities.add(file.partition());
              }
            });
  }

  /** Whether the outputs must be newer than the head, since a delete would reach them otherwise. */
  boolean wouldBeReached(List<TaskResult> results) {
    return results.stream()
        .filter(result -> result.task().group().changesSpec())
        .flatMap(result -> result.candidate().data().stream())
        .anyMatch(file -> withNewEqualities.contains(Partition.of(file)));
  }

  /**
   * Refuses to let rows escape a delete. Only a global one reaches the outputs, and only if they
   * have the plan's sequence number.
   */
  static void checkNoneEscaped(DeleteDiff deleteDiff, BranchHead head, StepChange change) {
    for (DeleteFile delete : deleteDiff.newEqualities()) {
      ReplanException.unless(
          head.files().isGlobal(delete) && !change.takesNewSequence,
          "an equality delete was added that rows would escape by a change of partition spec");
    }
  }
}
