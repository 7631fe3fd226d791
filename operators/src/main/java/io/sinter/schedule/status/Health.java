package io.sinter.schedule.status;

import io.sinter.Internal;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.options.Policy;
import io.sinter.options.Settings;
import io.sinter.plan.Plan;
import io.sinter.schedule.Notes;
import io.sinter.schedule.OneShot;
import io.sinter.schedule.Planning;
import io.sinter.schedule.Services;
import io.sinter.schedule.Survey;
import io.sinter.task.Group;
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
public record Health(
    TableName table,
    State state,
    String reason,
    @Nullable Instant since,
    Planning.@Nullable Draft draft,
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

  public static Health of(TableHandle table, Settings settings, Services services) {
    TableView view = null;
    try {
      view = table.refresh();
      Policy policy = settings.resolve(view.properties());
      Survey survey = Survey.of(view, policy, services.manifests(), services.clock().instant());
      return judge(Preview.upkeep(table, survey, services));
    } catch (Throwable e) {
      Problem problem = table.redact(Problem.of(e));
      Instant since =
          view == null
              ? null
              : Notes.lastError(view.properties()).map(Notes.LastError::since).orElse(null);
      return new Health(table.name(), State.FAILING, problem.message(), since, null, problem);
    }
  }

  private static Health judge(Planning.Draft draft) {
    Survey survey = draft.survey();
    Policy policy = survey.policy();
    Instant lastCommit = survey.history().lastCommitTime().orElse(null);
    Optional<Notes.LastError> error = Notes.lastError(survey.table().properties());
    if (policy.heldByMistake()) {
      return of(
          draft,
          State.FAILING,
          String.join("; ", policy.mistakes()),
          error.map(Notes.LastError::since).orElse(null));
    } else if (!policy.enabled().orElse(true)) {
      return of(draft, State.PAUSED, "sinter.enabled is false", lastCommit);
    } else if (survey.now().isBefore(policy.pauseUntil())) {
      return of(draft, State.PAUSED, "pause-until is " + policy.pauseUntil(), lastCommit);
    } else if (error.isPresent() && !FOUND_AFRESH.contains(error.get().code())) {
      return of(draft, State.FAILING, error.get().message(), error.get().since());
    } else if (draft.plan().isOverBudget()) {
      return of(draft, State.OVER_BUDGET, OneShot.firstOverBudget(draft.plan()), lastCommit);
    }
    Instant firstWrite = survey.history().firstWriteSince();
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

  private static Optional<String> whyDue(Planning.Draft draft) {
    Survey survey = draft.survey();
    Plan plan = draft.plan();
    String unattended = survey.policy().enabled().isPresent() ? "" : "; sinter.enabled is not set";
    var requests = Notes.requests(survey.table().properties());
    if (!requests.isEmpty()) {
      String staged =
          survey
              .stagedOn(survey.policy().branch())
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
    Group first = plan.groups().get(0);
    Instant allowed = survey.nextPlanAt();
    return Optional.of(
        "%s, first %s (%s)%s"
            .formatted(
                Figures.count(plan.groups().size(), "task"),
                first.kind().label(),
                first.reason(),
                survey.now().isBefore(allowed)
                    ? "; min-commit-interval runs until " + allowed
                    : unattended));
  }

  private static Health of(
      Planning.Draft draft, State state, String reason, @Nullable Instant since) {
    return new Health(draft.survey().table().name(), state, reason, since, draft, null);
  }
}
