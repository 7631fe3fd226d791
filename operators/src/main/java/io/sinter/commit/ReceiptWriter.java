package io.sinter.commit;

import io.sinter.commit.loop.SnapshotDraft;
import io.sinter.snapshot.DailySpending;
import io.sinter.snapshot.Receipt;
import io.sinter.task.FileGroup;
import io.sinter.task.Outcome;
import io.sinter.task.PlanHeader;
import io.sinter.task.ResourceUsage;
import io.sinter.task.TaskKind;
import io.sinter.task.TaskResult;
import io.sinter.task.VerifiedCandidate;
import java.time.InstantSource;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Writes the receipts of one batch.
 *
 * @param before all that the plan has done so far, failed tasks included
 */
record ReceiptWriter(PlanHeader plan, Outcome before, InstantSource clock) {
  /**
   * The receipt of a change.
   *
   * @param draft what it is to be added to
   * @param batchBytes what the batch itself has written
   */
  Receipt of(StepChange change, SnapshotDraft draft, List<String> trace, long batchBytes) {
    Set<TaskKind> kinds = EnumSet.noneOf(TaskKind.class);
    ResourceUsage usage = ResourceUsage.NONE;
    long digest = 0;
    long rows = 0;
    long deadRows = 0;
    for (TaskResult result : change.included) {
      VerifiedCandidate verified = Objects.requireNonNull(result.verified());
      kinds.add(result.task().kind());
      usage = usage.plus(result.usage());
      digest += verified.digest();
      rows += verified.liveRows();
      deadRows += verified.deadRows();
    }
    Optional<FileGroup> first =
        change.included.stream()
            .map(result -> result.task().group())
            .max(Comparator.comparingDouble(FileGroup::score));
    return new Receipt(
        token(draft),
        (kinds.isEmpty() ? Set.of(TaskKind.RETIRE) : kinds)
            .stream().map(TaskKind::label).collect(Collectors.joining(",")),
        plan.snapshotId(),
        plan.sequenceNumber(),
        "%016x".formatted(digest),
        rows,
        deadRows,
        trace,
        change.rebasedRows,
        usage.bytesRead(),
        usage.bytesWritten(),
        first.map(FileGroup::partition).orElse(""),
        first.map(FileGroup::score).orElse(0.0),
        spent(draft, batchBytes));
  }

  /** The tasks' rows and bytes are in the receipts on the source, and are not counted twice. */
  Receipt ofPublication(Snapshot source, long digest, SnapshotDraft draft, List<String> trace) {
    return new Receipt(
        token(draft),
        Receipt.PUBLISH,
        source.snapshotId(),
        source.sequenceNumber(),
        "%016x".formatted(digest),
        0,
        0,
        trace,
        0,
        0,
        0,
        "",
        0,
        spent(draft, 0));
  }

  private String token(SnapshotDraft draft) {
    return plan.id() + "." + (before.commits() + draft.snapshotCount() + 1);
  }

  private DailySpending spent(SnapshotDraft draft, long batchBytes) {
    return plan.spent()
        .at(clock.instant())
        .plus(before.usage().bytesWritten() + batchBytes + writtenByOtherPlans(draft));
  }

  /** What the plans that run beside this one have committed today, since it was made. */
  private long writtenByOtherPlans(SnapshotDraft draft) {
    LocalDate today = plan.spent().at(clock.instant()).day();
    long bytes = 0;
    for (Snapshot snapshot :
        SnapshotUtil.ancestorsBetween(
            draft.head().snapshotId(), plan.snapshotId(), draft.view().metadata()::snapshot)) {
      bytes +=
          Receipt.of(snapshot)
              .filter(other -> !other.isOf(plan.id()) && other.spent().day().equals(today))
              .map(Receipt::bytesWritten)
              .orElse(0L);
    }
    return bytes;
  }
}
