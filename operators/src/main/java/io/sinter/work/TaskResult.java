package io.sinter.work;

import io.sinter.Internal;
import io.sinter.table.Problem;
import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a worker hands to the committer, for every task: verified files, or why there are none. */
@Internal
public record TaskResult(
    Task task, @Nullable Verified verified, @Nullable Problem problem, Usage usage)
    implements Serializable {

  public static TaskResult passed(Task task, Verified verified, Usage usage) {
    return new TaskResult(task, verified, null, usage);
  }

  public static TaskResult failed(Task task, Problem problem, Usage usage) {
    return new TaskResult(task, null, problem, usage);
  }

  /** The plan's snapshot or table is gone, which is nobody's fault: it needs planning again. */
  public static TaskResult outdated(Task task, Usage usage) {
    return new TaskResult(task, null, null, usage);
  }

  /** The candidate of a result that passed. */
  public Candidate candidate() {
    return Objects.requireNonNull(verified).candidate();
  }
}
