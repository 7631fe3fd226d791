package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.error.Problem;
import io.sinter.io.ByteMeter;
import io.sinter.options.TablePolicy;
import io.sinter.plan.Plan;
import io.sinter.plan.PlanScope;
import io.sinter.plan.Planner;
import io.sinter.plan.PlannerInput;
import io.sinter.plan.PublicationPlanner;
import io.sinter.plan.SetAsideExclusions;
import io.sinter.schedule.lane.PlansInFlight;
import io.sinter.snapshot.DailySpending;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.StagedWapBatch;
import io.sinter.task.Lane;
import io.sinter.task.Outcome;
import io.sinter.task.PartitionPath;
import io.sinter.task.SetAsideFile;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import io.sinter.traffic.ReadTraffic;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes one table's plans. Between plans it remembers what the table cannot tell: the bytes of
 * failed work, the time that converting took, and who has been waiting. Losing that memory costs
 * only efficiency.
 */
@Internal
public final class PlanSession {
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
  private final Map<Lane, Map<PartitionPath, Instant>> waitingSince = new EnumMap<>(Lane.class);

  public PlanSession(ReadTraffic traffic) {
    this.traffic = traffic;
  }

  /** All that the thresholds call for. */
  public Draft upkeep(TableState tableState, SetAsideTracker setAside) {
    return upkeep(tableState, setAside, Lane.SOLE, PlanScope.UPKEEP, PlansInFlight.NONE);
  }

  /** The part of that which is within a lane's scope. */
  Draft upkeep(
      TableState tableState,
      SetAsideTracker setAside,
      Lane lane,
      PlanScope scope,
      PlansInFlight inFlight) {
    Map<PartitionPath, Instant> waiting =
        waitingSince.computeIfAbsent(lane, key -> new HashMap<>());
    Function<SetAsideExclusions, Draft> without =
        exclusions ->
            draft(
                tableState,
                inFlight,
                new Terms(
                    tableState.files(),
                    tableState.policy(),
                    scope,
                    exclusions,
                    convertFrom,
                    waiting),
                Planner::plan);
    Draft draft =
        setAside
            .exclusionsForRetry(tableState)
            .map(without)
            .filter(retry -> !retry.plan().isEmpty())
            .orElseGet(() -> without.apply(setAside.exclusions(tableState)))
            .withSetAside(setAside.files());
    Plan plan = draft.plan();
    // A partition keeps its place until it is served, or until it is seen to need nothing.
    if (inFlight.isEmpty() && plan.deferredBy(Plan.Cause.STAGED_BATCH).isEmpty()) {
      waiting.keySet().retainAll(plan.duePartitions());
    }
    plan.deferred().stream()
        .map(Plan.Deferral::key)
        .filter(Objects::nonNull)
        .forEach(partition -> waiting.putIfAbsent(partition, tableState.now()));
    return draft;
  }

  /** No work until the batch is out of the way. */
  Draft waitFor(TableState tableState, StagedWapBatch batch) {
    Terms terms =
        new Terms(
            tableState.files(),
            tableState.policy(),
            PlanScope.UPKEEP,
            SetAsideExclusions.NONE,
            convertFrom,
            Map.of());
    return draft(tableState, PlansInFlight.NONE, terms, plannerInput -> awaiting(batch));
  }

  private static Plan awaiting(StagedWapBatch batch) {
    return Plan.awaitingBatch(batch.describe(), batch.until());
  }

  /** The next plan of a request, from a look that was taken for it. */
  public Draft next(TableState tableState, RequestProgress progress, PlansInFlight inFlight) {
    Terms terms =
        new Terms(
            progress.filesInScope(tableState.files()),
            tableState.policy().eager(),
            progress.scope(tableState.files(), tableState.policy()),
            progress.setAside().exclusions(tableState),
            Instant.EPOCH,
            Map.of());
    return draft(tableState, inFlight, terms, progress::plan)
        .withSetAside(progress.setAside().files());
  }

  /** The work that a publication needs. It cannot go round a file that was set aside. */
  Draft publication(TableState tableState, PlansInFlight inFlight) {
    TableState state =
        tableState.policy().publishesByRewriting() ? tableState.withDeletes() : tableState;
    Terms terms =
        new Terms(
            state.files(),
            state.policy(),
            PlanScope.UPKEEP,
            SetAsideExclusions.NONE,
            Instant.EPOCH,
            Map.of());
    return draft(state, inFlight, terms, PublicationPlanner::plan);
  }

  /** What differs between the plans of the thresholds and those of a request. */
  private record Terms(
      LiveFiles files,
      TablePolicy policy,
      PlanScope scope,
      SetAsideExclusions exclusions,
      Instant convertFrom,
      Map<PartitionPath, Instant> waitingSince) {}

  private Draft draft(
      TableState tableState,
      PlansInFlight inFlight,
      Terms terms,
      Function<PlannerInput, Plan> planner) {
    TablePolicy policy = terms.policy();
    DailySpending known = spent.max(tableState.history().spent()).at(tableState.now());
    if (inFlight.isEmpty()) {
      // Otherwise the receipts may count bytes that a plan is yet to report.
      spent = known;
    }
    long budget =
        policy.dailyBudget().isEmpty()
            ? ByteMeter.UNLIMITED
            : Math.max(
                0, policy.dailyBudget().getAsLong() - known.bytes() - inFlight.reservedBytes());
    PartitionTraffic reads = new PartitionTraffic(tableState, traffic);
    Plan plan =
        planner.apply(
            new PlannerInput(
                terms.files(),
                tableState.tidy(),
                tableState.layout(),
                tableState.table().metadata().formatVersion(),
                policy,
                terms.scope(),
                terms.exclusions(),
                tableState.history().timeline(),
                reads,
                budget,
                terms.convertFrom(),
                terms.waitingSince(),
                tableState.now()));
    if (!plan.isEmpty()) {
      plan = tableState.stagedOn(policy.branch()).map(PlanSession::awaiting).orElse(plan);
    }
    List<String> warnings = new ArrayList<>(policy.mistakes());
    warnings.addAll(tableState.layout().goal().warnings());
    warnings.addAll(reads.warnings());
    return new Draft(tableState, plan, known, budget, List.of(), warnings);
  }

  /** Takes note of what a plan cost, in a job with so many workers. */
  void settle(List<Task> tasks, Outcome outcome, int slots, Instant now) {
    spent = spent.at(now).plus(outcome.usage().bytesWritten());
    if (tasks.get(0).plan().publishes()) {
      return;
    }
    // Even one that was served in part, or a large backlog would stay ahead of all the others.
    Map<PartitionPath, Instant> waiting = waitingSince.get(tasks.get(0).plan().lane());
    if (waiting != null) {
      tasks.forEach(task -> waiting.remove(task.group().partitionPath()));
    }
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
      // Resting as long as it took keeps conversions to half of the time, whatever they cost.
      convertFrom = now.plusMillis(Math.round(millis));
    }
  }
}
