package io.sinter.plan;

import io.sinter.Internal;
import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.Partition;
import io.sinter.task.PreselectedGroup;
import io.sinter.task.RowOrdering;
import io.sinter.task.TaskKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/** Plans what is still live of the files that a caller chose, in the caller's order. */
@Internal
public final class PreselectedPlanner {
  private static final String REASON = "chosen by an action";

  private final LiveFiles live;
  private final SetAsideExclusions exclusions;
  private final BudgetAdmission admission;
  private final @Nullable RowOrdering ordering;
  private final Map<String, DeleteFile> deletes = new HashMap<>();
  private final Set<String> dangling = new HashSet<>();

  /** The deletes of one data file can be in two picks, but the file must be in only one task. */
  private final Set<String> taken = new HashSet<>();

  private PreselectedPlanner(PlannerInput plannerInput, @Nullable RowOrdering ordering) {
    this.live = plannerInput.files();
    this.exclusions = plannerInput.exclusions();
    this.admission = new BudgetAdmission(plannerInput);
    this.ordering = ordering;
    live.deletes().forEach(file -> deletes.put(ApplicableDeletes.id(file), file));
    live.deletesUnusedBy(live.data()).forEach(file -> dangling.add(ApplicableDeletes.id(file)));
  }

  public static Plan plan(
      PlannerInput plannerInput,
      List<PreselectedGroup> preselected,
      @Nullable RowOrdering ordering) {
    PreselectedPlanner planner = new PreselectedPlanner(plannerInput, ordering);
    preselected.forEach(planner::add);
    return planner.admission.plan();
  }

  private void add(PreselectedGroup group) {
    List<DataFile> files = new ArrayList<>();
    if (group.kind() == TaskKind.REWRITE) {
      group.files().stream()
          .map(live::data)
          .filter(Objects::nonNull)
          .filter(exclusions::canRead)
          .forEach(files::add);
    } else if (group.kind() == TaskKind.MERGE) {
      files.addAll(targets(group));
    }
    // Rows stay in their spec and partition, whereas Iceberg groups those of old specs together.
    Map<Partition, List<DataFile>> parts = new LinkedHashMap<>();
    for (DataFile file : files) {
      if (taken.add(file.location())) {
        parts.computeIfAbsent(Partition.of(file), key -> new ArrayList<>()).add(file);
      }
    }
    parts
        .values()
        .forEach(part -> admission.offer(group.kind(), part, REASON, group.number(), ordering));
    if (parts.isEmpty()) {
      group.files().stream()
          .filter(dangling::contains)
          .map(deletes::get)
          .findAny()
          .ifPresent(file -> admission.retire(file.specId(), REASON, group.number()));
    }
  }

  /** The data files that the pick's position deletes apply to. */
  private List<DataFile> targets(PreselectedGroup group) {
    List<DataFile> files = new ArrayList<>();
    Map<Partition, DeleteFile> newestShared = new LinkedHashMap<>();
    for (String id : group.files()) {
      DeleteFile delete = deletes.get(id);
      if (delete != null && !dangling.contains(id) && !exclusions.pins(delete)) {
        String target = ContentFileUtil.referencedDataFileLocation(delete);
        if (target == null) {
          newestShared.merge(Partition.of(delete), delete, PreselectedPlanner::newer);
        } else {
          files.addAll(live.data(List.of(target)));
        }
      }
    }
    newestShared.forEach(
        (partition, delete) ->
            live.partitions().getOrDefault(partition, List.of()).stream()
                .filter(file -> live.appliesByPosition(delete, file))
                .forEach(files::add));
    return files;
  }

  private static DeleteFile newer(DeleteFile first, DeleteFile second) {
    return LiveFiles.sequence(first) >= LiveFiles.sequence(second) ? first : second;
  }
}
