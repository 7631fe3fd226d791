package io.sinter.schedule.lane;

import io.sinter.Internal;
import io.sinter.io.ByteMeter;
import io.sinter.options.TablePolicy;
import io.sinter.plan.WorkLimits;
import io.sinter.task.Lane;
import io.sinter.task.PartitionPath;
import io.sinter.task.PlanHeader;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;

/**
 * The plans of one table that have been made and not settled, and what they leave to a new one: no
 * file is in two rewrites, and no partition in two short plans.
 *
 * @param plans the tasks of each
 * @param queued the lanes in which some of those tasks still wait for a worker
 */
@Internal
public record PlansInFlight(List<List<Task>> plans, Set<Lane> queued) {
  public static final PlansInFlight NONE = new PlansInFlight(List.of(), Set.of());

  /** About a second or two of one core. */
  private static final long SHORT_BYTES = 16L << 20;

  /** With its gate, a rewrite moves its input this often. At half the table's rate that is 2 s. */
  private static final int MOVES_PER_BYTE = 4;

  /** The tasks of each plan, in their order. */
  public static List<List<Task>> byPlan(List<Task> tasks) {
    return List.copyOf(
        tasks.stream()
            .collect(
                Collectors.groupingBy(
                    task -> task.plan().id(), LinkedHashMap::new, Collectors.toList()))
            .values());
  }

  public boolean isEmpty() {
    return plans.isEmpty();
  }

  public boolean has(Lane lane) {
    return headers().anyMatch(plan -> plan.lane() == lane);
  }

  private Stream<PlanHeader> headers() {
    return plans.stream().map(tasks -> tasks.get(0).plan());
  }

  private Stream<Task> tasks() {
    return plans.stream().flatMap(List::stream);
  }

  public PlansInFlight plus(List<Task> tasks) {
    return new PlansInFlight(
        Stream.concat(plans.stream(), byPlan(tasks).stream()).toList(), queued);
  }

  /** Whether another plan in this lane could get a worker, and a share of the table's rate. */
  public boolean hasRoom(Lane lane, TablePolicy policy) {
    return !has(Lane.SOLE)
        && !queued.contains(lane)
        && (policy.maxBytesPerSecond().isEmpty() || !has(lane));
  }

  /** The most that these plans may write. */
  public long reservedBytes() {
    return tasks()
        .mapToLong(
            task ->
                task.allowanceBytes() == ByteMeter.UNLIMITED
                    ? task.group().expectedBytes()
                    : task.allowanceBytes())
        .sum();
  }

  /** Accepts the data files that these plans neither rewrite nor have written. */
  public Predicate<DataFile> leavesAlone() {
    Set<String> rewriting =
        tasks()
            .filter(task -> task.kind() == TaskKind.REWRITE)
            .flatMap(task -> task.group().files().stream())
            .collect(Collectors.toSet());
    List<PlanHeader> headers = headers().toList();
    return file ->
        !rewriting.contains(file.location())
            && headers.stream().noneMatch(plan -> plan.wrote(file.location()));
  }

  public Set<PartitionPath> partitions() {
    return tasks().map(task -> task.group().partitionPath()).collect(Collectors.toSet());
  }

  /**
   * What a new plan may take.
   *
   * <p>A rewrite that is committed during a conversion leaves files that the conversion has not
   * covered, so that its equality deletes must stay. Small rewrites are many, and therefore wait
   * for their partition's next short plan.
   *
   * @param globalDeletes whether the table has any, which only one plan of all partitions retires
   */
  public WorkLimits limits(Lane lane, TablePolicy policy, boolean globalDeletes) {
    Set<PartitionPath> inShortPlan =
        tasks()
            .filter(task -> task.plan().lane() == Lane.SHORT)
            .map(task -> task.group().partitionPath())
            .collect(Collectors.toSet());
    boolean allBusy = !hasRoom(Lane.SHORT, policy) || (globalDeletes && has(Lane.SHORT));
    Predicate<PartitionPath> busy = partition -> allBusy || inShortPlan.contains(partition);
    long shortBytes = shortBytes(policy);
    return switch (lane) {
      case SOLE -> WorkLimits.NONE;
      case SHORT ->
          new WorkLimits(
              busy.negate(), each -> busy.test(each) ? Long.MAX_VALUE : 0, shortBytes, isEmpty());
      case LONG ->
          new WorkLimits(
              each -> false, each -> busy.test(each) ? shortBytes + 1 : 0, Long.MAX_VALUE, false);
    };
  }

  private static long shortBytes(TablePolicy policy) {
    long inAMoment = policy.maxBytesPerSecond().orElse(Long.MAX_VALUE) / MOVES_PER_BYTE;
    return Math.min(Math.min(SHORT_BYTES, policy.maxGroupBytes()), inAMoment);
  }
}
