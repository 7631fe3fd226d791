package io.sinter.flink;

import io.sinter.catalog.TableName;
import io.sinter.task.Outcome;
import io.sinter.task.ResourceUsage;
import io.sinter.task.Task;
import io.sinter.task.TaskResult;
import java.io.Serializable;

/** What the stages send each other. An epoch names one life of the planner. */
final class StageMessages {
  /** From the planner to the worker that the key hashes to. */
  record AssignedTask(long epoch, int slot, int key, Task task) implements Serializable {}

  /** From a worker to the committer. */
  record FinishedTask(long epoch, TaskResult result) implements Serializable {}

  /** Back to the planner. */
  sealed interface Signal extends Serializable {}

  record Progressed(int slot, ResourceUsage usage, boolean waitsForMemory) implements Signal {}

  record SlotFreed(int slot) implements Signal {}

  record PlanEnded(TableName table, String planId, Outcome outcome) implements Signal {}

  private StageMessages() {}
}
