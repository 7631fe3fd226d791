package io.sinter.flink.pass;

import io.sinter.Internal;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.plan.Plan;
import io.sinter.schedule.OnePassDriver;
import io.sinter.schedule.PlanSession;
import io.sinter.task.FileGroup;
import io.sinter.task.Outcome;
import io.sinter.text.Figures;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What came of a pass. Bad input is thrown, but a failure of the work is in the report, beside what
 * was committed before it.
 *
 * @param preview the first plan of a dry run; null if the pass really ran
 */
@Internal
public record PassResult(OnePassDriver.Report report, PlanSession.@Nullable Draft preview) {
  static PassResult planned(PlanSession.Draft draft) {
    return new PassResult(idle(draft.warnings()), draft);
  }

  static OnePassDriver.Report idle(List<String> warnings) {
    return new OnePassDriver.Report(Outcome.NONE, null, Duration.ZERO, List.of(), warnings);
  }

  /** Whether the pass did all that it could, even if it had to leave files that are set aside. */
  boolean ranToItsEnd() {
    Problem problem = report.problem();
    return problem == null || problem.code() == Code.UNSUPPORTED_FILE;
  }

  /** This result, with what a later step came to. */
  PassResult plus(Outcome more) {
    Outcome both = report.outcome().plus(more);
    return new PassResult(
        new OnePassDriver.Report(
            both,
            both.problem() == null ? report.problem() : both.problem(),
            report.elapsed(),
            report.setAside(),
            report.warnings()),
        preview);
  }

  /** This result, with that of a later pass. A pass can fail outside its plans' outcomes. */
  PassResult then(PassResult later) {
    Problem problem = later.report.problem();
    Outcome outcome = later.report.outcome();
    return plus(problem == null ? outcome : outcome.withoutProblem().plus(Outcome.failed(problem)));
  }

  /** This result with more warnings. */
  PassResult warning(List<String> more) {
    List<String> all = Stream.concat(more.stream(), report.warnings().stream()).distinct().toList();
    return new PassResult(
        new OnePassDriver.Report(
            report.outcome(), report.problem(), report.elapsed(), report.setAside(), all),
        preview);
  }

  /** This result, unless the work failed. */
  public PassResult orThrow() {
    Problem problem = report.problem();
    if (problem == null) {
      return this;
    }
    int commits = report.outcome().commits();
    String kept = commits == 0 ? "" : " (" + commits + " earlier commits stand)";
    throw new Problem(problem.code(), problem.message() + kept).toException();
  }

  /** What was done or would be, in one line. */
  public String describe() {
    if (preview == null) {
      return report.outcome().commits() == 0
          ? "nothing to do"
          : report.outcome().files().describe();
    }
    Problem left = preview.whySetAside();
    return describe(preview.plan()) + (left == null ? "" : ". " + left.message());
  }

  private static String describe(Plan plan) {
    List<FileGroup> groups = plan.groups();
    return groups.isEmpty()
        ? "nothing to do"
            + (plan.deferred().isEmpty() ? "" : " now")
            + plan.deferredBy(Plan.Cause.STAGED_BATCH).map(why -> ": " + why).orElse("")
        : "would start %s on %s"
            .formatted(
                Figures.count(groups.size(), "task"),
                Figures.count(groups.stream().mapToInt(g -> g.files().size()).sum(), "data file"));
  }
}
