package io.sinter.schedule;

import io.sinter.catalog.TableHandle;
import io.sinter.error.Cancellation;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.options.JobSettings;
import io.sinter.schedule.ControlProperties.Request;
import io.sinter.schedule.lane.PlansInFlight;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.snapshot.StagedWapBatch;
import io.sinter.task.Outcome;
import io.sinter.task.PlanHeader;
import io.sinter.upkeep.manifests.ManifestRewrite;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a table's requests one at a time, from the property's appearance to its removal. */
final class RequestQueue {
  private static final Logger LOG = LoggerFactory.getLogger(RequestQueue.class);

  /** A store that fails for a moment should not fail a request. */
  private static final int MAX_FAILED_PLANS = 3;

  private final TableHandle table;
  private final JobSettings settings;
  private final StageServices services;
  private @Nullable Request current;
  private @Nullable RequestProgress progress;
  private boolean ended;
  private int failedPlans;

  RequestQueue(TableHandle table, JobSettings settings, StageServices services) {
    this.settings = settings;
    this.table = table;
    this.services = services;
  }

  /**
   * The next plan of the request in hand, which is empty if it is held back. Null if there is no
   * request, or if it has just ended and been acknowledged.
   */
  PlanSession.@Nullable Draft next(
      TableState tableState, PlanSession session, PlansInFlight inFlight) {
    List<Request> pending = ControlProperties.requests(tableState.table().properties());
    if (current == null || !pending.contains(current)) {
      start(pending.isEmpty() ? null : pending.get(0));
    }
    Request request = current;
    if (request == null) {
      return null;
    }
    try {
      if (CompactionRequest.isManifestRewrite(request.text())) {
        Optional<StagedWapBatch> staged = tableState.stagedOn(tableState.policy().upkeepBranch());
        if (staged.isPresent()) {
          return session.waitFor(tableState, staged.get());
        }
        rewriteManifests(request);
        return null;
      }
      CompactionRequest parsed = CompactionRequest.parse(request.text());
      TableState look = tableState.forRequest(parsed);
      if (progress == null) {
        progress = new RequestProgress(parsed, look);
      }
      PlanSession.Draft draft = ended ? null : session.next(look, progress, inFlight);
      if (draft != null && (!draft.plan().isEmpty() || draft.plan().isHeldBack())) {
        return draft;
      }
      acknowledge(request, progress.total(), progress.problem());
    } catch (SinterException e) {
      if (e.code() != SinterException.Code.BAD_INPUT) {
        throw e;
      }
      acknowledge(request, Outcome.NONE, Problem.of(e));
    }
    return null;
  }

  /** Whether one of these requests is in hand, and has had its first plan. */
  boolean hasBegun(List<Request> pending) {
    return progress != null && pending.contains(current);
  }

  /** Whether the file is not one that the request in hand may rewrite. */
  boolean leavesAlone(DataFile file) {
    return progress == null || !progress.isMovable(file);
  }

  /** It rewrites no data file, so it needs no plan and no worker. */
  private void rewriteManifests(Request request) {
    Long snapshotId;
    try {
      snapshotId = new ManifestRewrite(services.target(table, settings)).run().snapshotId();
    } catch (Throwable e) {
      if (Problem.of(e).code() == SinterException.Code.BATCH_STAGED) {
        return;
      } else if (Cancellation.explains(e) || ++failedPlans < MAX_FAILED_PLANS) {
        throw e;
      }
      acknowledge(request, Outcome.NONE, Problem.of(e));
      return;
    }
    acknowledge(
        request,
        snapshotId == null
            ? Outcome.NONE
            : Outcome.committed(snapshotId, Outcome.FileCounts.NONE, 0),
        null);
  }

  /** Fails the first request of a table on which nothing can ever run. */
  void refuse(List<Request> pending, Problem problem) {
    pending.stream().findFirst().ifPresent(request -> acknowledge(request, Outcome.NONE, problem));
  }

  private void start(@Nullable Request request) {
    current = request;
    progress = null;
    ended = false;
    failedPlans = 0;
  }

  private void acknowledge(Request request, Outcome outcome, @Nullable Problem failure) {
    Instant now = services.clock().instant();
    Problem problem = failure == null ? null : table.redact(failure);
    ended = true;
    if (!ControlProperties.write(
        table,
        services.backoff(),
        properties -> ControlProperties.acknowledge(properties, request, outcome, problem, now))) {
      return;
    }
    LOG.info(
        "{}: request '{}' {}",
        table.name(),
        request.id(),
        problem == null ? "is done" : "failed: " + problem.message());
    start(null);
  }

  /** Counts the outcome of a request's plan, and says whether it set more files aside. */
  boolean settle(PlanHeader plan, Outcome reported) {
    if (progress == null) {
      return false;
    }
    boolean learnt = progress.learn(reported, services.clock().instant());
    Outcome outcome = learnt ? reported.withoutProblemOfFiles() : reported;
    boolean retry =
        outcome.problem() != null
            && (Cancellation.isUnderWay() || ++failedPlans < MAX_FAILED_PLANS);
    boolean more = progress.advance(plan, retry ? outcome.withoutProblem() : outcome, learnt);
    ended = !more && !retry;
    return learnt;
  }
}
