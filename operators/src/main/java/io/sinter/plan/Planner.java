package io.sinter.plan;

import io.sinter.Internal;
import io.sinter.plan.Plan.Cause;
import io.sinter.plan.Plan.Choice;
import io.sinter.snapshot.LiveFiles;
import io.sinter.task.FileGroup;
import io.sinter.task.TaskKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;

/** The policy as a function: a table's files, its options and the time in; a plan out. */
@Internal
public final class Planner {
  private final PlannerInput plannerInput;
  private final FileGrouper grouper;
  private @Nullable Instant nextChange;

  private Planner(PlannerInput plannerInput) {
    this.plannerInput = plannerInput;
    this.grouper =
        new FileGrouper(
            plannerInput.policy(), plannerInput.scope().limits(), plannerInput.budgetBytes());
  }

  public static Plan plan(PlannerInput plannerInput) {
    return new Planner(plannerInput).plan();
  }

  private Plan plan() {
    List<Map.Entry<Choice, PartitionPlanner>> due = new ArrayList<>();
    duePartitions().forEach(work -> due.add(Map.entry(work.choice(), work)));
    due.sort(Map.Entry.comparingByKey(Comparator.comparingDouble(Choice::score).reversed()));
    List<Choice> chosen = new ArrayList<>();
    for (Map.Entry<Choice, PartitionPlanner> partition : due) {
      int before = grouper.groups().size();
      grouper.add(partition.getValue(), partition.getKey());
      if (grouper.groups().size() > before) {
        chosen.add(partition.getKey());
      }
    }
    List<FileGroup> groups = new ArrayList<>(grouper.groups());
    groups.sort(jobOrder(plannerInput));
    if (groups.isEmpty() && plannerInput.scope().limits().retires()) {
      // Any other commit retires these on its way.
      retirement().ifPresent(groups::add);
    }
    if (grouper.deferred().stream().anyMatch(each -> each.cause() == Cause.BUDGET)) {
      changesAt(plannerInput.budgetRenewal());
    }
    changesAt(plannerInput.layout().nextChange());
    return new Plan(groups, chosen, grouper.deferred(), nextChange);
  }

  private List<PartitionPlanner> duePartitions() {
    LiveFiles files = plannerInput.files();
    long tableRows = files.data().stream().mapToLong(DataFile::recordCount).sum();
    List<DeleteFile> globals =
        files.data().stream()
            .limit(1)
            .flatMap(f -> files.deletesFor(f).globalEqualities().stream())
            .filter(plannerInput::isWorthResolving)
            .toList();
    boolean globalsDue = PartitionPlanner.areDue(globals, plannerInput);
    List<PartitionPlanner> due = new ArrayList<>();
    for (List<DataFile> partition : files.partitions().values()) {
      if (plannerInput.scope().selected().test(partition.get(0))) {
        PartitionPlanner work =
            new PartitionPlanner(plannerInput, partition, tableRows, globalsDue);
        changesAt(work.nextChange());
        changesAt(work.pinnedDueAt());
        if (work.waitsForPace()) {
          String until = "equality deletes wait until " + plannerInput.convertFrom();
          grouper.defer(work, Cause.CONVERSION_PACE, until);
        }
        if (work.hasWork() && isQuiet(work)) {
          due.add(work);
        }
      }
    }
    return due;
  }

  private boolean isQuiet(PartitionPlanner work) {
    Instant quietAt = work.quietAt();
    if (!quietAt.isAfter(plannerInput.now())) {
      return true;
    }
    grouper.defer(work, Cause.BUSY_PARTITION, "partition-quiet-time runs until " + quietAt);
    changesAt(quietAt);
    return false;
  }

  private Optional<FileGroup> retirement() {
    List<DeleteFile> dangling =
        plannerInput.files().deletesUnusedBy(plannerInput.files().data()).stream()
            .filter(plannerInput.scope().selected())
            .toList();
    if (dangling.isEmpty()) {
      return Optional.empty();
    }
    // They cost a reader next to nothing, so a few are not worth a commit of their own at once.
    Instant dueByAge = PartitionPlanner.dueByAge(dangling.get(0), plannerInput);
    if (dangling.size() < plannerInput.policy().positionDeleteFileThreshold()
        && dueByAge.isAfter(plannerInput.now())) {
      changesAt(dueByAge);
      return Optional.empty();
    }
    String reason = dangling.size() + " delete files apply to no data file";
    return Optional.of(
        new FileGroup(TaskKind.RETIRE, dangling.get(0).specId(), "", List.of(), 0, 0, 0, reason));
  }

  static Comparator<FileGroup> jobOrder(PlannerInput plannerInput) {
    Comparator<FileGroup> bytes = Comparator.comparingLong(FileGroup::inputBytes);
    Comparator<FileGroup> files = Comparator.comparingInt(group -> group.files().size());
    return switch (plannerInput.policy().jobOrder()) {
      case BYTES_ASC -> bytes;
      case BYTES_DESC -> bytes.reversed();
      case FILES_ASC -> files;
      case FILES_DESC -> files.reversed();
      case NONE -> Comparator.comparingDouble(FileGroup::score).reversed();
    };
  }

  private void changesAt(@Nullable Instant time) {
    if (time != null && (nextChange == null || time.isBefore(nextChange))) {
      nextChange = time;
    }
  }
}
