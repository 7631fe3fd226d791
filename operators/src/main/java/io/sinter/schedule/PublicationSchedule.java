package io.sinter.schedule;

import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.options.TablePolicy;
import io.sinter.plan.Plan;
import io.sinter.schedule.TableDriver.Decision;
import io.sinter.schedule.lane.PlansInFlight;
import io.sinter.snapshot.PublicationGap;
import io.sinter.task.Lane;
import io.sinter.task.Outcome;
import io.sinter.task.Task;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * When the continuous job publishes one table. A publication that fails or is stopped holds no
 * compaction back, and the two take turns in the short lane.
 */
final class PublicationSchedule {
  private static final Logger LOG = LoggerFactory.getLogger(PublicationSchedule.class);

  private final TableHandle table;
  private final StageServices services;
  private final int slots;
  private final FailureBackoff backoff = new FailureBackoff();
  private @Nullable Problem stop;
  private @Nullable Instant dueAt;
  private boolean wentLast;

  PublicationSchedule(TableHandle table, StageServices services, int slots) {
    this.table = table;
    this.services = services;
    this.slots = slots;
  }

  /** Takes in a new version of the table, and returns since when its target has been behind. */
  Optional<Instant> observe(TableView view, TablePolicy policy) {
    Optional<PublicationGap> gap = PublicationGap.atHead(view, policy);
    Problem now = gap.flatMap(PublicationGap::stop).orElse(null);
    if (now != null && !now.equals(stop)) {
      LOG.warn("{}", now.message());
    }
    stop = now;
    dueAt = gap.filter(each -> stop == null && each.isDue()).map(this::allowedAt).orElse(null);
    if (dueAt == null) {
      backoff.succeed();
    }
    return gap.flatMap(PublicationGap::behindSince);
  }

  private Instant allowedAt(PublicationGap gap) {
    Snapshot last = gap.parent();
    Instant rested =
        last == null || gap.published().isEmpty()
            ? Instant.EPOCH
            : Instant.ofEpochMilli(last.timestampMillis()).plus(gap.policy().publishInterval());
    return ObjectUtils.max(rested, backoff.retryAt());
  }

  /**
   * Publishes if that is due and has its turn, and otherwise leaves the decision to compaction.
   *
   * @param compaction decides on all other work
   */
  Decision decide(
      TableView view,
      TablePolicy policy,
      PlanSession session,
      PlansInFlight inFlight,
      Supplier<Decision> compaction) {
    Instant now = services.clock().instant();
    boolean due = dueAt != null && !now.isBefore(dueAt);
    boolean laneIsFree =
        policy.publishesByRewriting()
            ? inFlight.isEmpty()
            : !inFlight.has(Lane.SOLE) && !inFlight.has(Lane.SHORT);
    if (due && !laneIsFree) {
      // It needs every partition, so nothing more may start in its way.
      return Decision.IDLE;
    }
    boolean goesFirst = due && !wentLast;
    List<Task> tasks = goesFirst ? plan(view, policy, session, inFlight, now) : List.of();
    if (!tasks.isEmpty()) {
      return new Decision(tasks, null);
    }
    wentLast = false;
    Decision other = compaction.get();
    tasks = other.tasks();
    if (due && !goesFirst && tasks.isEmpty()) {
      tasks = plan(view, policy, session, inFlight, now);
    }
    Instant next = dueAt == null ? null : ObjectUtils.max(dueAt, backoff.retryAt());
    return new Decision(tasks, ObjectUtils.min(other.wakeAt(), next));
  }

  private List<Task> plan(
      TableView view,
      TablePolicy policy,
      PlanSession session,
      PlansInFlight inFlight,
      Instant now) {
    TableState tableState = TableState.forUpkeep(view, policy, services.manifests(), now);
    PlanSession.Draft draft = session.publication(tableState, inFlight);
    Optional<String> overBudget = draft.plan().deferredBy(Plan.Cause.BUDGET);
    if (overBudget.isPresent()) {
      fail(new Problem(Code.OVER_BUDGET, overBudget.get()), policy, now);
    } else if (draft.plan().isEmpty()) {
      // A staged batch holds it back, and may be published at any moment.
      backoff.pauseUntil(now.plus(policy.pollInterval()));
    }
    boolean alone = inFlight.isEmpty() && !LanePlanner.hasLanes(tableState);
    return PlanTasks.publishing(draft, alone ? Lane.SOLE : Lane.SHORT, slots);
  }

  void settle(TablePolicy policy, Outcome outcome, Instant now) {
    wentLast = true;
    Problem problem =
        ObjectUtils.firstNonNull(
            backoff.recordOutcome(outcome, false, now, policy.pollInterval()),
            SetAsideTracker.summary(outcome.setAside()));
    if (problem != null) {
      fail(problem, policy, now);
    }
  }

  private void fail(Problem cause, TablePolicy policy, Instant now) {
    Problem problem = table.redact(unpublished(cause));
    if (!problem.equals(backoff.problem())) {
      LOG.warn("{}: {}", table.name(), problem.message());
    }
    backoff.fail(problem, now, policy.pollInterval());
  }

  /** Unlike compaction, a publication cannot go round a file, so any such cause stops it. */
  static Problem unpublished(Problem cause) {
    return cause.code() == Code.PUBLISHING_STOPPED
        ? cause
        : new Problem(
            cause.code() == Code.UNSUPPORTED_FILE ? Code.PUBLISHING_STOPPED : cause.code(),
            "Cannot publish: " + cause.message());
  }

  void retryNow() {
    backoff.retryNow();
  }

  @Nullable Problem problem() {
    return stop == null ? backoff.problem() : stop;
  }
}
