package io.sinter.commit;

import io.sinter.snapshot.Receipt;
import io.sinter.task.Group;
import io.sinter.task.Kind;
import io.sinter.task.Outcome;
import io.sinter.task.PlanHeader;
import io.sinter.task.TaskResult;
import io.sinter.task.Usage;
import io.sinter.task.Verified;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Writes the receipts of one batch.
 *
 * @param before all that the plan has done so far, failed tasks included
 */
record Receipts(PlanHeader plan, Outcome before, InstantSource clock) {
  /**
   * The receipt of a change.
   *
   * @param earlier how many snapshots precede it in the batch
   * @param batchBytes what the batch itself has written
   */
  Receipt of(Change change, int earlier, List<String> trace, long batchBytes) {
    Set<Kind> kinds = EnumSet.noneOf(Kind.class);
    Usage usage = Usage.NONE;
    long digest = 0;
    long rows = 0;
    long deadRows = 0;
    for (TaskResult result : change.included) {
      Verified verified = Objects.requireNonNull(result.verified());
      kinds.add(result.task().kind());
      usage = usage.plus(result.usage());
      digest += verified.digest();
      rows += verified.liveRows();
      deadRows += verified.deadRows();
    }
    Optional<Group> first =
        change.included.stream()
            .map(result -> result.task().group())
            .max(Comparator.comparingDouble(Group::score));
    return new Receipt(
        plan.id() + "." + (before.commits() + earlier + 1),
        (kinds.isEmpty() ? Set.of(Kind.RETIRE) : kinds)
            .stream().map(Kind::label).collect(Collectors.joining(",")),
        plan.snapshotId(),
        plan.sequenceNumber(),
        "%016x".formatted(digest),
        rows,
        deadRows,
        trace,
        change.rebasedRows,
        usage.bytesRead(),
        usage.bytesWritten(),
        first.map(Group::partition).orElse(""),
        first.map(Group::score).orElse(0.0),
        plan.spent().at(clock.instant()).plus(before.usage().bytesWritten() + batchBytes));
  }
}
