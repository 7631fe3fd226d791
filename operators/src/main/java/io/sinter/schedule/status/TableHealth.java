package io.sinter.schedule.status;

import io.sinter.Internal;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.options.JobSettings;
import io.sinter.options.TablePolicy;
import io.sinter.plan.Plan;
import io.sinter.schedule.ControlProperties;
import io.sinter.schedule.OnePassDriver;
import io.sinter.schedule.PlanSession;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.TableState;
import io.sinter.snapshot.PublicationGap;
import io.sinter.task.FileGroup;
import io.sinter.text.Figures;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a table is doing and why, worked out from the table alone. It writes nothing.
 *
 * @param since when it began to fail; when debt began to build up, if due; or else Sinter's last
 *     commit
 * @param draft what the continuous job would plan now; null if the table cannot be planned
 * @param problem why it cannot
 */
@Internal
public record TableHealth(
    TableName table,
    State state,
    String reason,
    @Nullable Instant since,
    PlanSession.@Nullable Draft draft,
    @Nullable Problem problem) {

  /** Errors that hold no other work back, and that the draft shows if they still stand. */
  private static final Set<String> FOUND_AFRESH =
      Set.of(Code.BAD_INPUT.label(), Code.UNSUPPORTED_FILE.label());

  /** The states, as {@code status} names them. */
  public enum State {
    HEALTHY,
    DUE,
    PAUSED,
    OVER_BUDGET,
    FAILING;

    public String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  public static TableHealth of(TableHandle table, JobSettings settings, StageServices services) {
    TableView view = null;
    try {
      view = table.refresh();
      TablePolicy policy = settings.resolve(view);
      TableState tableState =
          TableState.forUpkeep(view, policy, services.manifests(), services.clock().instant());
      return fromDraft(PlanPreview.upkeep(table, tableState, services));
    } catch (Throwable e) {
      Problem problem = table.redact(Problem.of(e));
      Instant since =
          view == null
              ? null
              : ControlProperties.lastError(view.properties())
                  .map(ControlProperties.LastError::since)
                  .orElse(null);
      return new TableHealth(table.name(), State.FAILING, problem.message(), since, null, problem);
    }
  }

  /** Empty unless the table is published. */
  public Optional<PublicationGap> publicationGap() {
    return Optional.ofNullable(draft)
        .map(PlanSession.Draft::tableState)
        .flatMap(state -> PublicationGap.atHead(state.table(), state.policy()));
  }

  private static TableHealth fromDraft(PlanSession.Draft draft) {
    TableState tableState = draft.tableState();
    TablePolicy policy = tableState.policy();
    Instant lastCommit = tableState.history().lastCommitTime().orElse(null);
    Optional<ControlProperties.LastError> error =
        ControlProperties.lastError(tableState.table().properties());
    if (policy.heldByMistake()) {
      return of(
          draft,
          State.FAILING,
          String.join("; ", policy.mistakes()),
          error.map(ControlProperties.LastError::since).orElse(null));
    } else if (!policy.enabled().orElse(true)) {
      return of(draft, State.PAUSED, "sinter.enabled is false", lastCommit);
    } else if (tableState.now().isBefore(policy.pauseUntil())) {
      return of(draft, State.PAUSED, "pause-until is " + policy.pauseUntil(), lastCommit);
    }
    Optional<PublicationGap> gap = PublicationGap.atHead(tableState.table(), policy);
    Optional<Problem> stop = gap.flatMap(PublicationGap::stop);
    if (stop.isPresent()) {
      return of(
          draft,
          State.FAILING,
          stop.get().message(),
          error.map(ControlProperties.LastError::since).orElse(null));
    } else if (error.isPresent() && !FOUND_AFRESH.contains(error.get().code())) {
      return of(draft, State.FAILING, error.get().message(), error.get().since());
    } else if (draft.plan().isOverBudget()) {
      return of(draft, State.OVER_BUDGET, OnePassDriver.firstOverBudget(draft.plan()), lastCommit);
    }
    Instant firstWrite = tableState.history().firstWriteSince();
    return whyDue(draft)
        .map(reason -> of(draft, State.DUE, reason, firstWrite == null ? lastCommit : firstWrite))
        .orElseGet(
            () ->
                of(
                    draft,
                    State.HEALTHY,
                    "under its thresholds",
                    lastCommit == null ? firstWrite : lastCommit));
  }

  private static Optional<String> whyDue(PlanSession.Draft draft) {
    TableState tableState = draft.tableState();
    Plan plan = draft.plan();
    String unattended =
        tableState.policy().enabled().isPresent() ? "" : "; sinter.enabled is not set";
    var requests = ControlProperties.requests(tableState.table().properties());
    if (!requests.isEmpty()) {
      String staged =
          tableState
              .stagedOn(tableState.policy().branch())
              .map(batch -> "; " + batch.describe())
              .orElse("");
      return Optional.of("request '" + requests.get(0).id() + "' is pending" + staged + unattended);
    } else if (plan.isEmpty()) {
      return plan.deferred().stream()
          .findFirst()
          .map(each -> "waiting: " + each.detail())
          .or(
              () ->
                  Optional.of(draft.setAside().size())
                      .filter(count -> count > 0)
                      .map(count -> Figures.count(count, "file") + " set aside"));
    }
    FileGroup first = plan.groups().get(0);
    Instant allowed = tableState.nextPlanAt();
    return Optional.of(
        "%s, first %s (%s)%s"
            .formatted(
                Figures.count(plan.groups().size(), "task"),
                first.kind().label(),
                first.reason(),
                tableState.now().isBefore(allowed)
                    ? "; min-commit-interval runs until " + allowed
                    : unattended));
  }

  private static TableHealth of(
      PlanSession.Draft draft, State state, String reason, @Nullable Instant since) {
    return new TableHealth(draft.tableState().table().name(), state, reason, since, draft, null);
  }
}
