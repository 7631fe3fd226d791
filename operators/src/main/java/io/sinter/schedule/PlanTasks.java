package io.sinter.schedule;

import io.sinter.io.ByteMeter;
import io.sinter.options.TablePolicy;
import io.sinter.schedule.PlanSession.Draft;
import io.sinter.task.FileGroup;
import io.sinter.task.FileSizeLimits;
import io.sinter.task.Lane;
import io.sinter.task.PlanHeader;
import io.sinter.task.Task;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;

/** Makes the tasks of a plan, and gives each its share of the table's budget and rate. */
final class PlanTasks {
  /** Half of what a position map can number, since ranges are only about equal. */
  private static final long ROWS_PER_RANGE = 1L << 30;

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
    int workers = Math.min(slots, policy.maxConcurrentTasks());
    List<Integer> ranges = groups.stream().map(group -> keyRanges(draft, group, workers)).toList();
    int taskCount = ranges.stream().mapToInt(Integer::intValue).sum();
    PlanHeader header =
        new PlanHeader(
            UUID.randomUUID().toString(),
            tableState.table().name(),
            tableState.table().uuid(),
            tableState.table().metadata().formatVersion(),
            head.snapshotId(),
            head.sequenceNumber(),
            taskCount,
            lane,
            policy,
            draft.spent(),
            stopsOnFailure,
            publishes,
            snapshotProperties);
    int atOnce = Math.min(taskCount, workers);
    int lanes = lane == Lane.SOLE ? 1 : 2;
    long rate =
        policy.maxBytesPerSecond().stream()
            .map(all -> Math.max(1, all / lanes / atOnce))
            .findAny()
            .orElse(ByteMeter.UNLIMITED);
    List<Integer> units = units(groups, tableState.hasGlobalDeletes());
    Map<Integer, Integer> unitSizes = new HashMap<>();
    for (int i = 0; i < groups.size(); i++) {
      unitSizes.merge(units.get(i), ranges.get(i), Integer::sum);
    }
    List<Task> tasks = new ArrayList<>();
    for (int i = 0; i < groups.size(); i++) {
      FileGroup group = groups.get(i);
      int unit = units.get(i);
      for (int range = 0; range < ranges.get(i); range++) {
        tasks.add(
            new Task(
                header,
                tasks.size(),
                group,
                new Task.KeyRange(range, ranges.get(i)),
                unit,
                unitSizes.getOrDefault(unit, 1),
                allowance(draft, lanes, group, ranges.get(i)),
                rate));
      }
    }
    return tasks;
  }

  /**
   * How many tasks share a group. Each reads all its keys, so a sort is cut only to use workers
   * that would be idle, and into no more ranges than it writes files.
   */
  private static int keyRanges(Draft draft, FileGroup group, int workers) {
    if (!group.sorts()) {
      return 1;
    }
    long rows =
        draft.tableState().files().data(group.files()).stream()
            .mapToLong(DataFile::recordCount)
            .sum();
    double share = (double) group.expectedBytes() / Math.max(1, draft.plan().expectedBytes());
    int files =
        new FileSizeLimits(draft.tableState().policy().targetFileBytes())
            .filesFor(group.inputBytes());
    return (int) Math.max(1 + rows / ROWS_PER_RANGE, Math.min(files, Math.round(share * workers)));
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
  private static long allowance(Draft draft, int lanes, FileGroup group, int ranges) {
    if (draft.budgetBytes() == ByteMeter.UNLIMITED) {
      return ByteMeter.UNLIMITED;
    }
    double share = (double) group.expectedBytes() / Math.max(1, draft.plan().expectedBytes());
    // Beyond its estimate, a plan leaves half to those that may start beside it.
    long allowed = Math.max(draft.budgetBytes() / lanes, draft.plan().expectedBytes());
    return (long) Math.floor(share / ranges * Math.min(draft.budgetBytes(), allowed));
  }
}
