package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.error.Problem;
import io.sinter.io.Meter;
import io.sinter.options.Policy;
import io.sinter.plan.Aim;
import io.sinter.plan.Exclusions;
import io.sinter.plan.Plan;
import io.sinter.plan.Planner;
import io.sinter.plan.Situation;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.Partition;
import io.sinter.snapshot.Spending;
import io.sinter.snapshot.StagedBatch;
import io.sinter.task.Group;
import io.sinter.task.Kind;
import io.sinter.task.Outcome;
import io.sinter.task.PlanHeader;
import io.sinter.task.SetAside;
import io.sinter.task.Task;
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
public final class Planning {
  /** Resting nine times as long as a conversion took keeps conversions to a tenth of the time. */
  private static final int REST_FACTOR = 9;

  /**
   * A plan, with what is needed to explain it or carry it out.
   *
   * @param spent written to the table today
   * @param budgetBytes what daily-budget leaves; {@link Meter#UNLIMITED} without one
   */
  public record Draft(
      Survey survey,
      Plan plan,
      Spending spent,
      long budgetBytes,
      List<SetAside> setAside,
      List<String> warnings) {

    /** One line about the files that the plan goes round; null if there are none. */
    public @Nullable Problem whySetAside() {
      return SetAsideFiles.summary(setAside);
    }

    Draft without(List<SetAside> files) {
      return new Draft(survey, plan, spent, budgetBytes, files, warnings);
    }

    public Draft warning(String more) {
      List<String> all = Stream.concat(warnings.stream(), Stream.of(more)).toList();
      return new Draft(survey, plan, spent, budgetBytes, setAside, all);
    }
  }

  private final ReadTraffic traffic;
  private Spending spent = Spending.NONE;
  private Instant convertFrom = Instant.EPOCH;
  private Map<Partition, Instant> waitingSince = Map.of();

  public Planning(ReadTraffic traffic) {
    this.traffic = traffic;
  }

  /** What the thresholds call for. */
  public Draft upkeep(Survey survey, SetAsideFiles setAside) {
    Draft draft =
        setAside
            .exclusionsForRetry(survey)
            .map(narrow -> upkeep(survey, narrow, Planner::plan))
            .filter(retry -> !retry.plan().isEmpty())
            .orElseGet(() -> upkeep(survey, setAside.exclusions(survey), Planner::plan))
            .without(setAside.files());
    Map<Partition, Instant> stillWaiting = new HashMap<>();
    for (Plan.Deferral deferral : draft.plan().deferred()) {
      Partition key = deferral.key();
      if (key == null) {
        // No partition had its turn, so none loses its place.
        return draft;
      }
      stillWaiting.put(key, waitingSince.getOrDefault(key, survey.now()));
    }
    waitingSince = stillWaiting;
    return draft;
  }

  private Draft upkeep(Survey survey, Exclusions exclusions, Function<Situation, Plan> planner) {
    return draft(
        survey, survey.files(), survey.policy(), Aim.UPKEEP, exclusions, convertFrom, planner);
  }

  /** No work until the batch is out of the way. */
  Draft waitFor(Survey survey, StagedBatch batch) {
    return upkeep(survey, Exclusions.NONE, situation -> awaiting(batch));
  }

  private static Plan awaiting(StagedBatch batch) {
    return Plan.awaitingBatch(batch.describe(), batch.until());
  }

  public Draft next(Survey survey, Run run) {
    Aim aim = run.aim(survey.files(), survey.policy());
    return draft(
            survey,
            run.inReach(survey.files()),
            survey.policy().eager(),
            aim,
            run.setAside().exclusions(survey),
            Instant.EPOCH,
            run::plan)
        .without(run.setAside().files());
  }

  private Draft draft(
      Survey survey,
      LiveFiles files,
      Policy policy,
      Aim aim,
      Exclusions exclusions,
      Instant convertAt,
      Function<Situation, Plan> planner) {
    spent = spent.max(survey.history().spent()).at(survey.now());
    long budget =
        policy.dailyBudget().isEmpty()
            ? Meter.UNLIMITED
            : Math.max(0, policy.dailyBudget().getAsLong() - spent.bytes());
    Traffic reads = new Traffic(survey, traffic);
    Plan plan =
        planner.apply(
            new Situation(
                files,
                survey.table().metadata().formatVersion(),
                policy,
                aim,
                exclusions,
                survey.history().timeline(),
                reads,
                budget,
                convertAt,
                waitingSince,
                survey.now()));
    if (!plan.isEmpty()) {
      plan = survey.stagedOn(policy.branch()).map(Planning::awaiting).orElse(plan);
    }
    List<String> warnings = new ArrayList<>(policy.mistakes());
    warnings.addAll(reads.warnings());
    return new Draft(survey, plan, spent, budget, List.of(), warnings);
  }

  /** The tasks of a plan, for a job with so many workers. */
  static List<Task> tasks(Draft draft, int slots, boolean stopsOnFailure) {
    return tasks(draft, slots, stopsOnFailure, Map.of());
  }

  static List<Task> tasks(
      Draft draft, int slots, boolean stopsOnFailure, Map<String, String> snapshotProperties) {
    Survey survey = draft.survey();
    Policy policy = survey.policy();
    List<Group> groups = draft.plan().groups();
    Snapshot head = survey.head();
    if (head == null || groups.isEmpty()) {
      return List.of();
    }
    PlanHeader header =
        new PlanHeader(
            UUID.randomUUID().toString(),
            survey.table().name(),
            survey.table().uuid(),
            survey.table().metadata().formatVersion(),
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
            .orElse(Meter.UNLIMITED);
    List<Integer> units = units(groups, survey.files());
    Map<Integer, Integer> unitSizes = new HashMap<>();
    units.forEach(unit -> unitSizes.merge(unit, 1, Integer::sum));
    List<Task> tasks = new ArrayList<>();
    for (int i = 0; i < groups.size(); i++) {
      Group group = groups.get(i);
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
  private static List<Integer> units(List<Group> groups, LiveFiles files) {
    boolean global = files.deletes().stream().anyMatch(files::isGlobal);
    Map<List<Object>, Integer> ids = new HashMap<>();
    List<Integer> units = new ArrayList<>();
    for (Group group : groups) {
      List<Object> key = global ? List.of() : List.of(group.specId(), group.partition());
      ids.putIfAbsent(key, ids.size());
      units.add(ids.get(key));
    }
    return units;
  }

  /** Shares of the budget add up to no more than all of it, so it holds if estimates are wrong. */
  private static long allowance(Draft draft, Group group) {
    if (draft.budgetBytes() == Meter.UNLIMITED) {
      return Meter.UNLIMITED;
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
      converted += task.kind() == Kind.CONVERT ? task.group().inputBytes() : 0;
    }
    // A conversion that was stopped by a file is planned again at once, without it.
    if (converted > 0 && outcome.setAside().isEmpty()) {
      // The outcome sums the time of tasks that ran side by side.
      long conversions = tasks.stream().filter(task -> task.kind() == Kind.CONVERT).count();
      long atOnce =
          Math.min(conversions, Math.min(slots, tasks.get(0).plan().policy().maxConcurrentTasks()));
      double millis = converted / all * outcome.usage().workMillis() / (double) atOnce;
      convertFrom = now.plusMillis(Math.round(REST_FACTOR * millis));
    }
  }
}
