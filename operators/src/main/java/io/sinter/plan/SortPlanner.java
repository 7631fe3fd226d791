package io.sinter.plan;

import io.sinter.Internal;
import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.LiveFiles;
import io.sinter.task.FileGroup;
import io.sinter.task.RowOrdering;
import io.sinter.task.TaskKind;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.util.BinPacking;

/**
 * Plans a sort. Files are sorted together, as many as a group holds, and a group is left alone if
 * all its files were written in this order and have met no delete since.
 */
@Internal
public final class SortPlanner {
  private SortPlanner() {}

  public static Plan plan(PlannerInput plannerInput, RowOrdering ordering) {
    PlanScope scope = plannerInput.scope();
    LiveFiles live = plannerInput.files();
    BudgetAdmission admission = new BudgetAdmission(plannerInput);
    var packer =
        new BinPacking.ListPacker<DataFile>(plannerInput.policy().maxSortBytes(), 1, false);
    for (List<DataFile> partition : live.partitions().values()) {
      List<DataFile> files =
          partition.stream()
              .filter(scope.selected())
              .filter(scope.movable())
              .filter(plannerInput.exclusions()::canRead)
              .toList();
      for (List<DataFile> bin : packer.pack(files, DataFile::fileSizeInBytes)) {
        long stale =
            bin.stream()
                .filter(f -> scope.forced().test(f) || !ordering.wrote(f) || hasDeletes(live, f))
                .count();
        if (stale > 0) {
          admission.offer(
              TaskKind.REWRITE,
              bin,
              stale + " to be put in order",
              FileGroup.NOT_PRESELECTED,
              ordering);
        }
      }
    }
    Plan plan = admission.plan();
    List<FileGroup> ordered =
        plan.groups().stream().sorted(Planner.jobOrder(plannerInput)).toList();
    return new Plan(ordered, plan.partitions(), plan.deferred(), plan.nextChange());
  }

  /** A shared position file that is only as new as a rewrite's output cannot name that output. */
  private static boolean hasDeletes(LiveFiles live, DataFile file) {
    ApplicableDeletes deletes = live.deletesFor(file);
    return !deletes.own().isEmpty()
        || deletes.equalityCount() > 0
        || deletes.sharedPositions().stream()
            .anyMatch(delete -> LiveFiles.sequence(delete) > LiveFiles.sequence(file));
  }
}
