package io.sinter.plan;

import io.sinter.plan.Plan.Cause;
import io.sinter.plan.Plan.Deferral;
import io.sinter.snapshot.LiveFiles;
import io.sinter.task.FileGroup;
import io.sinter.task.PartitionPath;
import io.sinter.task.RowOrdering;
import io.sinter.task.TaskKind;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/** Makes a plan of groups that cannot be cut to fit the budget: each goes in whole, or waits. */
final class BudgetAdmission {
  private final PlannerInput plannerInput;
  private final long tableRows;
  private final List<FileGroup> groups = new ArrayList<>();
  private final List<Deferral> deferred = new ArrayList<>();
  private long budgetBytes;

  BudgetAdmission(PlannerInput plannerInput) {
    this.plannerInput = plannerInput;
    this.tableRows = plannerInput.files().data().stream().mapToLong(DataFile::recordCount).sum();
    this.budgetBytes = plannerInput.budgetBytes();
  }

  /** Offers data files of one partition. */
  void offer(
      TaskKind kind,
      List<DataFile> files,
      String reason,
      int preselectedNumber,
      @Nullable RowOrdering order) {
    LiveFiles live = plannerInput.files();
    DataFile first = files.get(0);
    String path = plannerInput.partitionPath(first);
    // Only a sort that is asked for moves rows. A publication has no time for that.
    int specId =
        order == null ? first.specId() : plannerInput.layout().goal().outputSpecId(first.specId());
    List<FileDeleteStats> stats = FileDeleteStats.of(live, files, tableRows);
    long bytes =
        kind == TaskKind.REWRITE
            ? FileGrouper.cost(stats, order != null)
            : stats.stream().mapToLong(FileDeleteStats::bitmapBytes).sum();
    if (bytes > budgetBytes) {
      String detail =
          "a task of %d files needs about %d bytes, and daily-budget leaves %d"
              .formatted(files.size(), bytes, budgetBytes);
      deferred.add(new Deferral(new PartitionPath(first.specId(), path), Cause.BUDGET, detail));
      return;
    }
    budgetBytes -= bytes;
    List<String> locations = files.stream().map(DataFile::location).toList();
    long size = files.stream().mapToLong(DataFile::fileSizeInBytes).sum();
    groups.add(
        new FileGroup(
            kind,
            first.specId(),
            path,
            locations,
            size,
            bytes,
            0,
            reason,
            preselectedNumber,
            order,
            specId));
  }

  /** Offers a task that only has the committer drop the deletes that apply to nothing. */
  void retire(int specId, String reason, int preselectedNumber) {
    groups.add(
        new FileGroup(
            TaskKind.RETIRE,
            specId,
            "",
            List.of(),
            0,
            0,
            0,
            reason,
            preselectedNumber,
            null,
            specId));
  }

  /** The groups in the order in which they were offered. */
  Plan plan() {
    return plan(plannerInput.policy().partialProgress());
  }

  /** The same, with none if any must wait. */
  Plan wholePlan() {
    return plan(false);
  }

  private Plan plan(boolean partial) {
    if (deferred.isEmpty()) {
      return new Plan(groups, List.of(), List.of(), null);
    }
    return new Plan(
        partial ? groups : List.of(), List.of(), deferred, plannerInput.budgetRenewal());
  }
}
