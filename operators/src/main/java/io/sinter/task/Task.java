package io.sinter.task;

import io.sinter.Internal;
import java.io.Serializable;
import java.util.List;

/**
 * One group of a plan, for one worker. It names no delete file, of which there may be tens of
 * thousands: the worker finds those in the snapshot's manifests.
 *
 * @param unit delete tasks of one unit commit together, because a shared delete file can be retired
 *     only once all the data files under it are covered
 * @param unitSize how many tasks the unit has
 * @param allowanceBytes the most that it may write
 */
@Internal
public record Task(
    PlanHeader plan,
    int index,
    FileGroup group,
    int unit,
    int unitSize,
    long allowanceBytes,
    long bytesPerSecond)
    implements Serializable {
  public TaskKind kind() {
    return group.kind();
  }

  /** The same place in the plan, with other work on some of its files. */
  public Task narrowed(TaskKind otherKind, List<String> files) {
    FileGroup part =
        new FileGroup(
            otherKind,
            group.specId(),
            group.partition(),
            files,
            group.inputBytes(),
            group.expectedBytes(),
            group.score(),
            group.reason());
    return new Task(plan, index, part, unit, unitSize, allowanceBytes, bytesPerSecond);
  }
}
