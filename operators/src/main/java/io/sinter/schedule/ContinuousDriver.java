package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableView;
import io.sinter.error.Cancellation;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.options.JobSettings;
import io.sinter.options.TablePolicy;
import io.sinter.schedule.lane.PlansInFlight;
import io.sinter.task.Lane;
import io.sinter.task.Outcome;
import io.sinter.task.PlanHeader;
import io.sinter.task.Task;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drives one table in the continuous job: its requests first, then whatever its thresholds ask. */
@Internal
public final class ContinuousDriver implements TableDriver {
  private static final Logger LOG = LoggerFactory.getLogger(ContinuousDriver.class);

  /** Errors that any look at the table would meet again, if they still stood. */
  private static final Set<String> FOUND_AFRESH =
      Set.of(Code.BAD_INPUT.label(), Code.PUBLISHING_STOPPED.label());

  private final TableHandle table;
  private final JobSettings settings;
  private final StageServices services;
  private final int slots;
  private final TableStats stats;
  private PlanSession session;
  private RequestQueue requests;
  private ScheduledUpkeep scheduledUpkeep;
  private PublicationSchedule publications;
  private FailureBackoff failureBackoff = new FailureBackoff();
  private PartitionBackoff partitionBackoff = new PartitionBackoff();
  private SetAsideTracker setAside = new SetAsideTracker();
  private String uuid = "";
  private List<Object> userProperties = List.of();
  private Duration pollInterval;
  private String requestPlan = "";

  /** When a plan was last made, or a short one ended. */
  private Instant lastTurn = Instant.EPOCH;

  /** Whether the user has changed a property since no plan was in flight. */
  private boolean steered;

  public ContinuousDriver(
      TableHandle table,
      JobSettings settings,
      StageServices services,
      int slots,
      TableStats stats) {
    this.table = table;
    this.settings = settings;
    this.services = services;
    this.slots = slots;
    this.stats = stats;
    this.session = new PlanSession(services.traffic());
    this.requests = new RequestQueue(table, settings, services);
    this.scheduledUpkeep = new ScheduledUpkeep(table, settings, services);
    this.publications = new PublicationSchedule(table, services, slots);
    this.pollInterval = settings.resolve(Map.of()).pollInterval();
  }

  @Override
  public Decision decide(PlansInFlight inFlight) {
    Instant now = services.clock().instant();
    TableView view = null;
    try {
      view = table.refresh();
      resetIfChanged(view);
      return decide(view, inFlight, now);
    } catch (Throwable e) {
      if (Cancellation.explains(e)) {
        return Decision.waitUntil(now.plus(pollInterval));
      }
      Problem problem = table.redact(Problem.of(e));
      fail(problem, now);
      if (view != null) {
        tryToReport(view, problem);
      }
      return Decision.waitUntil(failureBackoff.retryAt());
    }
  }

  /** Starts afresh on a table that was created anew, and retries at once when a user steers. */
  private void resetIfChanged(TableView view) {
    if (!view.uuid().equals(uuid)) {
      uuid = view.uuid();
      session = new PlanSession(services.traffic());
      requests = new RequestQueue(table, settings, services);
      scheduledUpkeep = new ScheduledUpkeep(table, settings, services);
      publications = new PublicationSchedule(table, services, slots);
      failureBackoff = new FailureBackoff();
      partitionBackoff = new PartitionBackoff();
      setAside = new SetAsideTracker();
    }
    Map<String, String> now = new HashMap<>(view.properties());
    now.keySet().removeAll(List.of(JobSettings.LAST_ERROR, JobSettings.LAST_REQUEST));
    List<Object> all = List.of(now, view.namespaceProperties());
    if (!all.equals(userProperties)) {
      userProperties = all;
      steered = true;
      failureBackoff.retryNow();
      partitionBackoff.retryNow();
      setAside.retryNow();
      publications.retryNow();
    }
  }

  private Decision decide(TableView view, PlansInFlight inFlight, Instant now) {
    if (now.isBefore(failureBackoff.retryAt())) {
      Optional.ofNullable(failure()).ifPresent(problem -> tryToReport(view, problem));
      return Decision.waitUntil(failureBackoff.retryAt());
    }
    TablePolicy policy = settings.resolve(view);
    pollInterval = policy.pollInterval();
    if (policy.heldByMistake()
        || !policy.enabled().orElse(true)
        || now.isBefore(policy.pauseUntil())) {
      stats.clear();
      stats.setFailing(policy.heldByMistake());
      report(view, mistakes(policy.mistakes()));
      return Decision.waitUntil(now.isBefore(policy.pauseUntil()) ? policy.pauseUntil() : null);
    }
    table.checkAtomicCommits(view);
    scheduledUpkeep.updateUniForm(view);
    stats.setUnpublishedSince(publications.observe(view, policy).orElse(null));
    return publications.decide(
        view,
        policy,
        session,
        inFlight,
        () ->
            inFlight.isEmpty()
                ? alone(view, policy, inFlight, now)
                : beside(view, policy, inFlight, now));
  }

  private Decision alone(TableView view, TablePolicy policy, PlansInFlight inFlight, Instant now) {
    steered = false;
    // Upkeep that takes longer than its interval must still leave compaction its turn.
    TableView current = scheduledUpkeep.run(view, policy, now) ? table.refresh() : view;
    Decision decision = compact(current, policy, inFlight, now);
    return new Decision(
        decision.tasks(),
        ObjectUtils.min(decision.wakeAt(), scheduledUpkeep.wakeAt(), setAside.recheckAt()));
  }

  /** With plans in flight. The end of each brings another look. */
  private Decision beside(TableView view, TablePolicy policy, PlansInFlight inFlight, Instant now) {
    if (inFlight.has(Lane.SOLE) || (needsTableAlone(view, now) && !inFlight.has(Lane.LONG))) {
      return Decision.IDLE;
    }
    boolean requestGoesOn = isRequested(view) && !inFlight.has(Lane.LONG);
    Instant allowed = lastTurn.plus(policy.minCommitInterval());
    return !requestGoesOn && now.isBefore(allowed)
        ? Decision.waitUntil(allowed)
        : compact(view, policy, inFlight, now);
  }

  /** If so, no long plan is started, and once the last has ended, no short one. */
  private boolean needsTableAlone(TableView view, Instant now) {
    Instant upkeepAt = scheduledUpkeep.wakeAt();
    return steered
        || (upkeepAt != null && !now.isBefore(upkeepAt))
        || (isRequested(view) && !requests.hasBegun(ControlProperties.requests(view.properties())));
  }

  private static boolean isRequested(TableView view) {
    return !ControlProperties.requests(view.properties()).isEmpty();
  }

  private Decision compact(
      TableView view, TablePolicy policy, PlansInFlight inFlight, Instant now) {
    TableState tableState = TableState.forUpkeep(view, policy, services.manifests(), now);
    // A file that is set aside is remembered only while it is in sight.
    tableState = setAside.files().isEmpty() ? tableState : tableState.withSmallFiles();
    setAside.forgetStale(tableState);
    setAside.recheck(tableState);
    if (!inFlight.has(Lane.LONG)) {
      PlanSession.Draft draft = requests.next(tableState, session, inFlight);
      if (draft != null) {
        return startRequest(draft, inFlight);
      } else if (isRequested(view)) {
        return Decision.waitUntil(now);
      }
    }
    boolean startsLong = inFlight.isEmpty() || !(isRequested(view) || needsTableAlone(view, now));
    LanePlanner.Result result =
        new LanePlanner(session, setAside, partitionBackoff, slots)
            .plan(tableState, inFlight, requests::leavesAlone, startsLong);
    observe(result.draft(), result.tasks().isEmpty() && inFlight.isEmpty());
    Instant allowed = inFlight.isEmpty() ? tableState.nextPlanAt() : now;
    if (result.tasks().isEmpty()) {
      return Decision.waitUntil(result.nextChange());
    } else if (now.isBefore(allowed)) {
      return Decision.waitUntil(allowed);
    }
    lastTurn = now;
    return new Decision(result.tasks(), result.nextChange());
  }

  private Decision startRequest(PlanSession.Draft draft, PlansInFlight inFlight) {
    observe(draft, draft.plan().isEmpty());
    TableState tableState = draft.tableState();
    boolean alone = inFlight.isEmpty() && !LanePlanner.hasLanes(tableState);
    List<Task> tasks = PlanTasks.of(draft, alone ? Lane.SOLE : Lane.LONG, slots, false, Map.of());
    if (tasks.isEmpty()) {
      return Decision.waitUntil(draft.plan().nextChange());
    }
    requestPlan = tasks.get(0).plan().id();
    lastTurn = inFlight.isEmpty() ? tableState.now() : lastTurn;
    return new Decision(tasks, null);
  }

  /** An error stands until work succeeds or none is due, even one from before a restart. */
  private void observe(PlanSession.Draft draft, boolean noneDue) {
    TableView view = draft.tableState().table();
    stats.observe(draft.tableState().debt(), draft.budgetBytes(), setAside.files().size());
    if (noneDue) {
      failureBackoff.succeed();
    }
    boolean wasMistake =
        ControlProperties.lastError(view.properties())
            .map(last -> FOUND_AFRESH.contains(last.code()))
            .orElse(true);
    if (partitionBackoff.problem() != null || publications.problem() != null) {
      tryToReport(view, Objects.requireNonNull(failure()));
    } else if (failureBackoff.hasSucceeded() || wasMistake) {
      report(view, standingProblem(draft));
    }
    stats.setFailing(failure() != null || setAside.anyDamaged());
  }

  private @Nullable Problem failure() {
    return ObjectUtils.firstNonNull(
        failureBackoff.problem(), publications.problem(), partitionBackoff.problem());
  }

  /** The worst of what is wrong without holding the table back. */
  private @Nullable Problem standingProblem(PlanSession.Draft draft) {
    Problem files = SetAsideTracker.summary(setAside.files());
    return setAside.anyDamaged()
        ? files
        : ObjectUtils.firstNonNull(mistakes(draft.warnings()), scheduledUpkeep.problem(), files);
  }

  private static @Nullable Problem mistakes(List<String> messages) {
    return messages.isEmpty() ? null : new Problem(Code.BAD_INPUT, String.join("; ", messages));
  }

  /** Writes the last error only if it changes. */
  private void report(TableView view, @Nullable Problem problem) {
    Instant now = services.clock().instant();
    Map<String, String> wanted = new HashMap<>(view.properties());
    ControlProperties.setError(wanted, problem, now);
    if (!wanted.equals(view.properties())) {
      if (problem != null && problem.code() == Code.BAD_INPUT) {
        LOG.warn("{}: {}", view, problem.message());
      }
      ControlProperties.write(
          table, services.backoff(), each -> ControlProperties.setError(each, problem, now));
    }
  }

  private void tryToReport(TableView view, Problem problem) {
    try {
      if (problem.code() == Code.UNSUPPORTED_TABLE) {
        requests.refuse(ControlProperties.requests(view.properties()), problem);
      }
      report(view, problem);
    } catch (Throwable e) {
      LOG.warn("{}: cannot record the error: {}", view, table.redact(Problem.of(e)).message());
    }
  }

  @Override
  public void settle(List<Task> tasks, Outcome outcome) {
    Instant now = services.clock().instant();
    PlanHeader plan = tasks.get(0).plan();
    session.settle(tasks, outcome, slots, now);
    stats.count(outcome);
    if (plan.publishes()) {
      publications.settle(plan.policy(), outcome, now);
      return;
    }
    lastTurn = plan.lane() == Lane.SHORT ? now : lastTurn;
    boolean requested = plan.id().equals(requestPlan);
    boolean learnt = requested && requests.settle(plan, outcome);
    learnt |= learn(outcome, now);
    Outcome rest = learnt ? outcome.withoutProblemOfFiles() : outcome;
    if (!requested) {
      rest = backOffPartitions(tasks, rest, now);
    }
    Problem problem =
        rest == null ? null : failureBackoff.recordOutcome(rest, learnt, now, pollInterval);
    if (problem != null) {
      fail(table.redact(problem), now);
    }
    if (outcome.commits() > 0) {
      LOG.info("{}: {}", table.name(), outcome.files().describe());
    }
  }

  /** Says whether more files are set aside. */
  private boolean learn(Outcome outcome, Instant now) {
    // A plan that went round a failing partition says nothing of the files there.
    if (outcome.setAside().isEmpty() && partitionBackoff.problem() != null) {
      return false;
    }
    Problem files = SetAsideTracker.summary(setAside.learn(outcome.setAside(), now));
    if (files != null) {
      LOG.warn("{}: {}", table.name(), files.message());
    }
    return files != null;
  }

  /** Returns what the table as a whole must answer for; null if that is nothing. */
  private @Nullable Outcome backOffPartitions(List<Task> tasks, Outcome outcome, Instant now) {
    List<Task> failed =
        outcome.problem() == null
            ? List.of()
            : outcome.failedTasks().stream().map(tasks::get).toList();
    partitionBackoff.succeed(tasks, failed);
    if (outcome.problem() == null || failed.isEmpty()) {
      return outcome;
    }
    Problem problem = table.redact(outcome.problem());
    if (partitionBackoff.fail(failed, problem, now, pollInterval)) {
      LOG.warn("{}: {}", table.name(), problem.message());
    }
    stats.setFailing(true);
    if (outcome.commits() > 0) {
      return outcome.withoutProblem();
    }
    // The store may be failing them all, and the next partitions should not follow at once.
    failureBackoff.pauseUntil(now.plus(pollInterval));
    return null;
  }

  @Override
  public void retire() {
    stats.clear();
  }

  private void fail(Problem problem, Instant now) {
    if (!problem.equals(failureBackoff.problem())) {
      LOG.warn("{}: {}", table.name(), problem.message());
    }
    failureBackoff.fail(problem, now, pollInterval);
    stats.setFailing(true);
  }
}
