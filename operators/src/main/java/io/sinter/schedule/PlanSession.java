package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.error.Problem;
import io.sinter.io.ByteMeter;
import io.sinter.options.TablePolicy;
import io.sinter.plan.Plan;
import io.sinter.plan.PlanScope;
import io.sinter.plan.Planner;
import io.sinter.plan.PlannerInput;
import io.sinter.plan.SetAsideExclusions;
import io.sinter.snapshot.DailySpending;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.Partition;
import io.sinter.snapshot.StagedWapBatch;
import io.sinter.task.FileGroup;
import io.sinter.task.Outcome;
import io.sinter.task.PlanHeader;
import io.sinter.task.SetAsideFile;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import io.sinter.traffic.ReadTraffic;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * Makes one table's plans and their tasks. Between plans it remembers what the table cannot tell:
 * the bytes of failed work, the time that converting took, and who has been waiting. Losing that
 * memory costs only efficiency.
 */
@Internal
public final class PlanSession {
  /** Resting nine times as long as a conversion took keeps conversions to a tenth of the time. */
  private static final int REST_FACTOR = 9;

  /**
   * A plan, with what is needed to explain it or carry it out.
   *
   * @param spent written to the table today
   * @param budgetBytes what daily-budget leaves; {@link ByteMeter#UNLIMITED} without one
   */
  public record Draft(
      TableState tableState,
      Plan plan,
      DailySpending spent,
      long budgetBytes,
      List<SetAsideFile> setAside,
      List<String> warnings) {

    /** One line about the files that the plan goes round; null if there are none. */
    public @Nullable Problem whySetAside() {
      return SetAsideTracker.summary(setAside);
    }

    Draft withSetAside(List<SetAsideFile> files) {
      return new Draft(tableState, plan, spent, budgetBytes, files, warnings);
    }

    public Draft withWarning(String more) {
      List<String> all = Stream.concat(warnings.stream(), Stream.of(more)).toList();
      return new Draft(tableState, plan, spent, budgetBytes, setAside, all);
    }
  }

  private final ReadTraffic traffic;
  private DailySpending spent = DailySpending.NONE;
  private Instant convertFrom = Instant.EPOCH;
  private Map<Partition, Instant> waitingSince = Map.of();

  public PlanSession(ReadTraffic traffic) {
    this.traffic = traffic;
  }

  /** What the thresholds call for. */
  public Draft upkeep(TableState tableState, SetAsideTracker setAside) {
    Draft draft =
        setAside
            .exclusionsForRetry(tableState)
            .map(narrow -> upkeep(tableState, narrow, Planner::plan))
            .filter(retry -> !retry.plan().isEmpty())
            .orElseGet(() -> upkeep(tableState, setAside.exclusions(tableState), Planner::plan))
            .withSetAside(setAside.files());
    Map<Partition, Instant> stillWaiting = new HashMap<>();
    for (Plan.Deferral deferral : draft.plan().deferred()) {
      Partition key = deferral.key();
      if (key == null) {
        // No partition had its turn, so none loses its place.
        return draft;
      }
      stillWaiting.put(key, waitingSince.getOrDefault(key, tableState.now()));
    }
    waitingSince = stillWaiting;
    return draft;
  }

  private Draft upkeep(
      TableState tableState, SetAsideExclusions exclusions, Function<PlannerInput, Plan> planner) {
    return draft(
        tableState,
        tableState.files(),
        tableState.policy(),
        PlanScope.UPKEEP,
        exclusions,
        convertFrom,
        planner);
  }

  /** No work until the batch is out of the way. */
  Draft waitFor(TableState tableState, StagedWapBatch batch) {
    return upkeep(tableState, SetAsideExclusions.NONE, plannerInput -> awaiting(batch));
  }

  private static Plan awaiting(StagedWapBatch batch) {
    return Plan.awaitingBatch(batch.describe(), batch.until());
  }

  public Draft next(TableState tableState, RequestProgress progress) {
    PlanScope scope = progress.scope(tableState.files(), tableState.policy());
    return draft(
            tableState,
            progress.filesInScope(tableState.files()),
            tableState.policy().eager(),
            scope,
            progress.setAside().exclusions(tableState),
            Instant.EPOCH,
            progress::plan)
        .withSetAside(progress.setAside().files());
  }

  private Draft draft(
      TableState tableState,
      LiveFiles files,
      TablePolicy policy,
      PlanScope scope,
      SetAsideExclusions exclusions,
      Instant convertAt,
      Function<PlannerInput, Plan> planner) {
    spent = spent.max(tableState.history().spent()).at(tableState.now());
    long budget =
        policy.dailyBudget().isEmpty()
            ? ByteMeter.UNLIMITED
            : Math.max(0, policy.dailyBudget().getAsLong() - spent.bytes());
    PartitionTraffic reads = new PartitionTraffic(tableState, traffic);
    Plan plan =
        planner.apply(
            new PlannerInput(
                files,
                tableState.table().metadata().formatVersion(),
                policy,
                scope,
                exclusions,
                tableState.history().timeline(),
                reads,
                budget,
                convertAt,
                waitingSince,
                tableState.now()));
    if (!plan.isEmpty()) {
      plan = tableState.stagedOn(policy.branch()).map(PlanSession::awaiting).orElse(plan);
    }
    List<String> warnings = new ArrayList<>(policy.mistakes());
    warnings.addAll(reads.warnings());
    return new Draft(tableState, plan, spent, budget, List.of(), warnings);
  }

  /** The tasks of a plan, for a job with so many workers. */
  static List<Task> tasks(Draft draft, int slots, boolean stopsOnFailure) {
    return tasks(draft, slots, stopsOnFailure, Map.of());
  }

  static List<Task> tasks(
      Draft draft, int slots, boolean stopsOnFailure, Map<String, String> snapshotProperties) {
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
            policy,
            draft.spent(),
            stopsOnFailure,
            snapshotProperties);
    int atOnce = Math.min(groups.size(), Math.min(slots, policy.maxConcurrentTasks()));
    long rate =
        policy.maxBytesPerSecond().stream()
            .map(all -> Math.max(1, all / atOnce))
            .findAny()
            .orElse(ByteMeter.UNLIMITED);
    List<Integer> units = units(groups, tableState.files());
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
              allowance(draft, group),
              rate));
    }
    return tasks;
  }

  /** A partition's tasks form a unit; under a global equality delete, the whole plan's do. */
  private static List<Integer> units(List<FileGroup> groups, LiveFiles files) {
    boolean global = files.deletes().stream().anyMatch(files::isGlobal);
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
  private static long allowance(Draft draft, FileGroup group) {
    if (draft.budgetBytes() == ByteMeter.UNLIMITED) {
      return ByteMeter.UNLIMITED;
    }
    double share = (double) group.expectedBytes() / Math.max(1, draft.plan().expectedBytes());
    return (long) Math.floor(share * draft.budgetBytes());
  }

  /** Takes note of what a plan cost, in a job with so many workers. */
  void settle(List<Task> tasks, Outcome outcome, int slots, Instant now) {
    spent = tasks.get(0).plan().spent().at(now).plus(outcome.usage().bytesWritten());
    double all = 0;
    double converted = 0;
    for (Task task : tasks) {
      all += task.group().inputBytes();
      converted += task.kind() == TaskKind.CONVERT ? task.group().inputBytes() : 0;
    }
    // A conversion that was stopped by a file is planned again at once, without it.
    if (converted > 0 && outcome.setAside().isEmpty()) {
      // The outcome sums the time of tasks that ran side by side.
      long conversions = tasks.stream().filter(task -> task.kind() == TaskKind.CONVERT).count();
      long atOnce =
          Math.min(conversions, Math.min(slots, tasks.get(0).plan().policy().maxConcurrentTasks()));
      double millis = converted / all * outcome.usage().workMillis() / (double) atOnce;
      convertFrom = now.plusMillis(Math.round(REST_FACTOR * millis));
    }
  }
}
