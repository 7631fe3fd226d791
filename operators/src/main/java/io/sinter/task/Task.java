package io.sinter.task;

import io.sinter.Internal;
import java.io.Serializable;
import java.util.List;

/**
 * One group of a plan, for one worker. It names no delete file, of which there may be tens of
 * thousands: the worker finds those in the snapshot's manifests.
 *
 * @param range its part of the group, if that is a sort which several tasks share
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
    KeyRange range,
    int unit,
    int unitSize,
    long allowanceBytes,
    long bytesPerSecond)
    implements Serializable {
  /**
   * One of the ranges of about equal size into which a sort is cut. Their tasks are consecutive.
   */
  public record KeyRange(int number, int count) implements Serializable {
    public static final KeyRange ALL = new KeyRange(0, 1);
  }

  /** The index of its group's first task. */
  public int firstOfGroup() {
    return index - range.number();
  }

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
    return new Task(plan, index, part, range, unit, unitSize, allowanceBytes, bytesPerSecond);
  }
}
