package io.sinter.schedule;

import io.sinter.io.ByteMeter;
import io.sinter.options.TablePolicy;
import io.sinter.schedule.PlanSession.Draft;
import io.sinter.task.FileGroup;
import io.sinter.task.Lane;
import io.sinter.task.PlanHeader;
import io.sinter.task.Task;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.Snapshot;

/** Makes the tasks of a plan, and gives each its share of the table's budget and rate. */
final class PlanTasks {
  private PlanTasks() {}

  /** The tasks of a publication, which commit together or not at all. */
  static List<Task> publishing(Draft draft, Lane lane, int slots) {
    return of(draft, lane, slots, true, true, Map.of());
  }

  /** For a job with so many workers. */
  static List<Task> of(
      Draft draft,
      Lane lane,
      int slots,
      boolean stopsOnFailure,
      Map<String, String> snapshotProperties) {
    return of(draft, lane, slots, stopsOnFailure, false, snapshotProperties);
  }

  private static List<Task> of(
      Draft draft,
      Lane lane,
      int slots,
      boolean stopsOnFailure,
      boolean publishes,
      Map<String, String> snapshotProperties) {
    TableState tableState = draft.tableState();
    TablePolicy policy = tableState.policy();
    List<FileGroup> groups = draft.plan().groups();
    Snapshot head = tableState.head();
    if (head == null || groups.isEmpty()) {
      return List.of();
    }
    PlanHeader header =
        new PlanHeader(
            UUID.randomUUID().toString(),
            tableState.table().name(),
            tableState.table().uuid(),
            tableState.table().metadata().formatVersion(),
            head.snapshotId(),
            head.sequenceNumber(),
            groups.size(),
            lane,
            policy,
            draft.spent(),
            stopsOnFailure,
            publishes,
            snapshotProperties);
    int atOnce = Math.min(groups.size(), Math.min(slots, policy.maxConcurrentTasks()));
    int lanes = lane == Lane.SOLE ? 1 : 2;
    long rate =
        policy.maxBytesPerSecond().stream()
            .map(all -> Math.max(1, all / lanes / atOnce))
            .findAny()
            .orElse(ByteMeter.UNLIMITED);
    List<Integer> units = units(groups, tableState.hasGlobalDeletes());
    Map<Integer, Integer> unitSizes = new HashMap<>();
    units.forEach(unit -> unitSizes.merge(unit, 1, Integer::sum));
    List<Task> tasks = new ArrayList<>();
    for (int i = 0; i < groups.size(); i++) {
      FileGroup group = groups.get(i);
      int unit = units.get(i);
      tasks.add(
          new Task(
              header,
              i,
              group,
              unit,
              unitSizes.getOrDefault(unit, 1),
              allowance(draft, lanes, group),
              rate));
    }
    return tasks;
  }

  /** A partition's tasks form a unit; under a global equality delete, the whole plan's do. */
  private static List<Integer> units(List<FileGroup> groups, boolean global) {
    Map<List<Object>, Integer> ids = new HashMap<>();
    List<Integer> units = new ArrayList<>();
    for (FileGroup group : groups) {
      List<Object> key = global ? List.of() : List.of(group.specId(), group.partition());
      ids.putIfAbsent(key, ids.size());
      units.add(ids.get(key));
    }
    return units;
  }

  /** Shares of the budget add up to no more than all of it, so it holds if estimates are wrong. */
  private static long allowance(Draft draft, int lanes, FileGroup group) {
    if (draft.budgetBytes() == ByteMeter.UNLIMITED) {
      return ByteMeter.UNLIMITED;
    }
    double share = (double) group.expectedBytes() / Math.max(1, draft.plan().expectedBytes());
    // Beyond its estimate, a plan leaves half to those that may start beside it.
    long allowed = Math.max(draft.budgetBytes() / lanes, draft.plan().expectedBytes());
    return (long) Math.floor(share * Math.min(draft.budgetBytes(), allowed));
  }
}
