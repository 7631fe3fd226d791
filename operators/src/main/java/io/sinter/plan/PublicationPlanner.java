package io.sinter.plan;

import io.sinter.Internal;
import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.task.FileGroup;
import io.sinter.task.TaskKind;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.util.BinPacking;
import org.apache.iceberg.util.ContentFileUtil;

/** Plans the work that frees a snapshot of the deletes that a publication may not have. */
@Internal
public final class PublicationPlanner {
  private static final String REASON = "to be published";

  private PublicationPlanner() {}

  /** It has a task even if no file needs one, since only a plan reaches the committer. */
  public static Plan plan(PlannerInput plannerInput) {
    boolean rewrites = plannerInput.policy().publishesByRewriting();
    TaskKind kind = rewrites ? TaskKind.REWRITE : TaskKind.CONVERT;
    long groupBytes =
        rewrites
            ? plannerInput.policy().maxGroupBytes()
            : FileGrouper.deleteGroupBytes(plannerInput.policy());
    BudgetAdmission admission = new BudgetAdmission(plannerInput);
    boolean idle = true;
    for (List<DataFile> partition : plannerInput.files().partitions().values()) {
      List<DataFile> due = partition.stream().filter(f -> needsWork(f, plannerInput)).toList();
      // A file of a sorted run keeps its place in it only if it is rewritten by itself.
      for (List<DataFile> group :
          new BinPacking.ListPacker<DataFile>(groupBytes, 1, false)
              .pack(
                  due,
                  f ->
                      rewrites && plannerInput.layout().runOf(f).isPresent()
                          ? groupBytes
                          : f.fileSizeInBytes())) {
        admission.offer(kind, group, REASON, FileGroup.NOT_PRESELECTED, null);
        idle = false;
      }
    }
    if (idle) {
      admission.retire(0, REASON, FileGroup.NOT_PRESELECTED);
    }
    return admission.wholePlan();
  }

  private static boolean needsWork(DataFile file, PlannerInput plannerInput) {
    ApplicableDeletes deletes = plannerInput.files().deletesFor(file);
    if (plannerInput.policy().publishesByRewriting()) {
      return deletes.count() > 0;
    }
    return !deletes.partitionEqualities().isEmpty()
        || !deletes.globalEqualities().isEmpty()
        || (plannerInput.formatVersion() >= 3
            && !deletes.positions().stream().allMatch(ContentFileUtil::isDV));
  }
}
