package io.sinter.schedule.live;

import io.sinter.Internal;
import io.sinter.task.FileGroup;
import io.sinter.task.ResourceUsage;
import io.sinter.task.Task;
import java.time.Duration;
import java.time.Instant;

/** How far a task has come, by its worker's last word. */
@Internal
public record TaskProgress(
    Task task, int worker, Instant since, long bytesDone, long workMillis, boolean waitsForMemory) {
  public static TaskProgress started(Task task, int worker, Instant now) {
    return new TaskProgress(task, worker, now, 0, 0, false);
  }

  public TaskProgress with(ResourceUsage usage, boolean waits) {
    return new TaskProgress(
        task, worker, since, usage.bytesRead() + usage.bytesWritten(), usage.workMillis(), waits);
  }

  /** A task reads its inputs and writes its outputs, and its gate reads both. */
  public static long expectedBytes(Task task) {
    FileGroup group = task.group();
    long output = Math.min(group.inputBytes(), group.expectedBytes()) / task.range().count();
    return 2 * (group.inputBytes() + output);
  }

  public LiveState.RunningTask at(Instant now) {
    long total = Math.max(bytesDone, expectedBytes(task));
    Long secondsLeft =
        bytesDone == 0 || waitsForMemory
            ? null
            : Math.round(workMillis / 1000.0 * (total - bytesDone) / bytesDone);
    return new LiveState.RunningTask(
        task.kind().label(),
        task.group().partition(),
        worker,
        Duration.between(since, now).toSeconds(),
        bytesDone,
        total,
        secondsLeft,
        waitsForMemory);
  }
}
