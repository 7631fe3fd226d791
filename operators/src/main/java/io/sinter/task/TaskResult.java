package io.sinter.task;

import io.sinter.Internal;
import io.sinter.error.Problem;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a worker hands to the committer, for every task: verified files, or why there are none.
 *
 * @param spared for the files that a publication's rewrite left alone, as they have no dead row
 */
@Internal
public record TaskResult(
    Task task,
    @Nullable VerifiedCandidate verified,
    @Nullable Problem problem,
    List<SetAsideFile> setAside,
    ResourceUsage usage,
    @Nullable TaskResult spared)
    implements Serializable {

  public static TaskResult passed(Task task, VerifiedCandidate verified, ResourceUsage usage) {
    return new TaskResult(task, verified, null, List.of(), usage, null);
  }

  public static TaskResult failed(Task task, Problem problem, ResourceUsage usage) {
    return new TaskResult(task, null, problem, List.of(), usage, null);
  }

  /** These files stopped it. That is a failure too, unless they are merely unsupported. */
  public static TaskResult stopped(
      Task task, Problem problem, List<SetAsideFile> files, ResourceUsage usage) {
    boolean failed = files.isEmpty() || files.stream().anyMatch(SetAsideFile::isDamaged);
    return new TaskResult(task, null, failed ? problem : null, List.copyOf(files), usage, null);
  }

  /** The plan's snapshot or table is gone, which is nobody's fault: it needs planning again. */
  public static TaskResult outdated(Task task, ResourceUsage usage) {
    return new TaskResult(task, null, null, List.of(), usage, null);
  }

  public TaskResult withSpared(TaskResult rest) {
    return new TaskResult(task, verified, problem, setAside, usage, rest);
  }

  /** The candidate of a result that passed. */
  public Candidate candidate() {
    return Objects.requireNonNull(verified).candidate();
  }
}
