package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.options.JobSettings;
import io.sinter.options.TablePolicy;
import io.sinter.task.Outcome;
import io.sinter.task.Task;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drives one table in the continuous job: its requests first, then whatever its thresholds ask. */
@Internal
public final class ContinuousDriver implements TableDriver {
  private static final Logger LOG = LoggerFactory.getLogger(ContinuousDriver.class);

  private final TableHandle table;
  private final JobSettings settings;
  private final StageServices services;
  private final int slots;
  private final TableStats stats;
  private PlanSession session;
  private RequestQueue requests;
  private ScheduledUpkeep scheduledUpkeep;
  private FailureBackoff failureBackoff = new FailureBackoff();
  private SetAsideTracker setAside = new SetAsideTracker();
  private String uuid = "";
  private Map<String, String> userProperties = Map.of();
  private Duration pollInterval;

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
    this.pollInterval = settings.resolve(Map.of()).pollInterval();
  }

  @Override
  public Decision decide() {
    Instant now = services.clock().instant();
    TableView view = null;
    try {
      view = table.refresh();
      resetIfChanged(view);
      return decide(view, now);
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
      failureBackoff = new FailureBackoff();
      setAside = new SetAsideTracker();
    }
    Map<String, String> now = new HashMap<>(view.properties());
    now.keySet().removeAll(List.of(JobSettings.LAST_ERROR, JobSettings.LAST_REQUEST));
    if (!now.equals(userProperties)) {
      userProperties = now;
      failureBackoff.retryNow();
      setAside.retryNow();
    }
  }

  private Decision decide(TableView view, Instant now) {
    if (now.isBefore(failureBackoff.retryAt())) {
      Optional.ofNullable(failureBackoff.problem())
          .ifPresent(problem -> tryToReport(view, problem));
      return Decision.waitUntil(failureBackoff.retryAt());
    }
    TablePolicy policy = settings.resolve(view.properties());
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
    // Upkeep that takes longer than its interval must still leave compaction its turn.
    TableView current = scheduledUpkeep.run(view, policy, now) ? table.refresh() : view;
    Decision decision = compact(current, policy, now);
    return decision.tasks().isEmpty()
        ? Decision.waitUntil(
            ObjectUtils.min(decision.wakeAt(), scheduledUpkeep.wakeAt(), setAside.recheckAt()))
        : decision;
  }

  private Decision compact(TableView view, TablePolicy policy, Instant now) {
    TableState tableState = TableState.of(view, policy, services.manifests(), now);
    setAside.forgetStale(tableState);
    setAside.recheck(tableState);
    boolean requested = !ControlProperties.requests(view.properties()).isEmpty();
    PlanSession.Draft draft = requests.next(tableState, session);
    if (draft == null && requested) {
      return Decision.waitUntil(now);
    }
    draft = draft == null ? session.upkeep(tableState, setAside) : draft;
    stats.observe(tableState.debt(), draft.budgetBytes(), setAside.files().size());
    reportAfter(draft);
    if (draft.plan().isEmpty()) {
      return Decision.waitUntil(draft.plan().nextChange());
    }
    Instant allowed = tableState.nextPlanAt();
    return !requested && now.isBefore(allowed)
        ? Decision.waitUntil(allowed)
        : new Decision(PlanSession.tasks(draft, slots, false), null);
  }

  /** An error stands until work succeeds or none is due, even one from before a restart. */
  private void reportAfter(PlanSession.Draft draft) {
    TableView view = draft.tableState().table();
    if (draft.plan().isEmpty()) {
      failureBackoff.succeed();
    }
    boolean wasMistake =
        ControlProperties.lastError(view.properties())
            .map(last -> last.code().equals(Code.BAD_INPUT.label()))
            .orElse(true);
    if (failureBackoff.hasSucceeded() || wasMistake) {
      report(view, standingProblem(draft));
    }
    stats.setFailing(failureBackoff.problem() != null || setAside.anyDamaged());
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
    session.settle(tasks, outcome, slots, now);
    stats.count(outcome);
    boolean learnt = requests.settle(tasks.get(0).plan(), outcome);
    Problem files = SetAsideTracker.summary(setAside.learn(outcome.setAside(), now));
    if (files != null) {
      LOG.warn("{}: {}", table.name(), files.message());
      learnt = true;
    }
    Problem problem =
        failureBackoff.recordOutcome(
            learnt ? outcome.withoutProblemOfFiles() : outcome, learnt, now, pollInterval);
    if (problem != null) {
      fail(table.redact(problem), now);
    }
    if (outcome.commits() > 0) {
      LOG.info("{}: {}", table.name(), outcome.files().describe());
    }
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
