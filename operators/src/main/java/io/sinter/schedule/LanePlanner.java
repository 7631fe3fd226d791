package io.sinter.schedule;

import io.sinter.options.TablePolicy;
import io.sinter.plan.Plan.Cause;
import io.sinter.plan.PlanScope;
import io.sinter.plan.WorkLimits;
import io.sinter.schedule.PlanSession.Draft;
import io.sinter.schedule.lane.PlansInFlight;
import io.sinter.task.Lane;
import io.sinter.task.PartitionPath;
import io.sinter.task.Task;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/**
 * Divides what a table's thresholds call for between the lanes, beside the plans that are in
 * flight. Deletes are resolved in the short lane even for files that a long plan rewrites, so
 * readers never wait for that.
 */
record LanePlanner(
    PlanSession session, SetAsideTracker setAside, PartitionBackoff backoff, int slots) {

  /**
   * The new plans, if any.
   *
   * @param draft the first that was made, with the table's budget and warnings
   * @param nextChange when the mere passing of time could call for another
   */
  record Result(Draft draft, List<Task> tasks, @Nullable Instant nextChange) {}

  /**
   * A plan that commits whole must hold all the work, and a publication that rewrites may need any
   * file. And each lane gets half of a limit on the rate, which a table that only appends has no
   * reason to give up.
   */
  static boolean hasLanes(TableState tableState) {
    boolean deletesRows =
        !tableState.table().metadata().schema().identifierFieldIds().isEmpty()
            || !tableState.files().deletes().isEmpty()
            || tableState.tidy().values().stream().anyMatch(files -> files.deleteFiles() > 0);
    TablePolicy policy = tableState.policy();
    return policy.partialProgress()
        && !policy.publishesByRewriting()
        && (deletesRows || policy.maxBytesPerSecond().isEmpty());
  }

  /**
   * Plans each lane that has room.
   *
   * @param movable the files that no request may rewrite
   */
  Result plan(
      TableState tableState,
      PlansInFlight inFlight,
      Predicate<DataFile> movable,
      boolean startsLong) {
    Lane lane = inFlight.isEmpty() && !hasLanes(tableState) ? Lane.SOLE : Lane.SHORT;
    Draft first = draft(tableState, lane, inFlight, inFlight, movable);
    List<Task> tasks = new ArrayList<>(PlanTasks.of(first, lane, slots, false, Map.of()));
    Set<PartitionPath> due = new HashSet<>(first.plan().duePartitions());
    Instant nextChange = first.plan().nextChange();
    boolean isLeft =
        inFlight.has(Lane.SHORT) || first.plan().deferredBy(Cause.TOO_LONG).isPresent();
    if (isLeft && startsLong && inFlight.hasRoom(Lane.LONG, tableState.policy())) {
      // It has the same snapshot as the short plan, so neither's commit can spoil the other's.
      Draft second = draft(tableState, Lane.LONG, inFlight, inFlight.plus(tasks), movable);
      tasks.addAll(PlanTasks.of(second, Lane.LONG, slots, false, Map.of()));
      nextChange = ObjectUtils.min(nextChange, second.plan().nextChange());
    }
    if (inFlight.hasRoom(Lane.SHORT, tableState.policy())) {
      due.addAll(inFlight.partitions());
      backoff.retainDue(due, tableState.now());
    }
    return new Result(first, tasks, ObjectUtils.min(nextChange, backoff.retryAt(tableState.now())));
  }

  private Draft draft(
      TableState tableState,
      Lane lane,
      PlansInFlight earlier,
      PlansInFlight all,
      Predicate<DataFile> movable) {
    WorkLimits limits = earlier.limits(lane, tableState.policy(), tableState.hasGlobalDeletes());
    PlanScope scope =
        PlanScope.upkeep(movable.and(all.leavesAlone()), backoff.narrow(limits, tableState.now()));
    return session.upkeep(tableState, setAside, lane, scope, all);
  }
}
