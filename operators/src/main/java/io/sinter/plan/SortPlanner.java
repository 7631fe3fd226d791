package io.sinter.plan;

import io.sinter.Internal;
import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.SortedRunMark;
import io.sinter.task.FileGroup;
import io.sinter.task.RowOrdering;
import io.sinter.task.TaskKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.util.BinPacking;

/**
 * Plans a sort. Files are sorted together, as many as a group holds, and a group is left alone if
 * its files are one run in this order, in the right spec, and have met no delete since.
 */
@Internal
public final class SortPlanner {
  private SortPlanner() {}

  public static Plan plan(PlannerInput plannerInput, RowOrdering ordering) {
    PlanScope scope = plannerInput.scope();
    LiveFiles live = plannerInput.files();
    BudgetAdmission admission = new BudgetAdmission(plannerInput);
    var packer =
        new BinPacking.ListPacker<List<DataFile>>(plannerInput.policy().maxSortBytes(), 1, false);
    for (List<DataFile> partition : live.partitions().values()) {
      List<DataFile> files =
          partition.stream()
              .filter(scope.selected())
              .filter(scope.movable())
              .filter(plannerInput.exclusions()::canRead)
              .toList();
      for (List<List<DataFile>> runs : packer.pack(runs(files, ordering), SortPlanner::bytes)) {
        List<DataFile> bin = runs.stream().flatMap(List::stream).toList();
        int specId = bin.get(0).specId();
        boolean settled =
            bin.stream().mapToLong(SortedRunMark::of).distinct().count() == 1
                && ordering.runs().test(SortedRunMark.of(bin.get(0)))
                && plannerInput.layout().goal().outputSpecId(specId) == specId;
        long stale =
            bin.stream()
                .filter(f -> !settled || scope.forced().test(f) || hasDeletes(live, f))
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

  /** A run is never split between groups, or each sort would call for another. */
  private static List<List<DataFile>> runs(List<DataFile> files, RowOrdering ordering) {
    LongPredicate inRun = ordering.runs();
    Map<Object, List<DataFile>> runs = new LinkedHashMap<>();
    for (DataFile file : files) {
      long mark = SortedRunMark.of(file);
      runs.computeIfAbsent(inRun.test(mark) ? mark : file.location(), first -> new ArrayList<>())
          .add(file);
    }
    return List.copyOf(runs.values());
  }

  private static long bytes(List<DataFile> files) {
    return files.stream().mapToLong(DataFile::fileSizeInBytes).sum();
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
