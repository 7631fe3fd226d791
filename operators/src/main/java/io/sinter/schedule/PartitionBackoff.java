package io.sinter.schedule;

import io.sinter.error.Problem;
import io.sinter.plan.WorkLimits;
import io.sinter.task.PartitionPath;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The partitions of one table whose tasks fail. Each backs off alone, and its rewrites apart from
 * its delete work.
 */
final class PartitionBackoff {
  private record Work(PartitionPath partition, boolean rewrite) {
    static Work of(Task task) {
      return new Work(task.group().partitionPath(), task.kind() == TaskKind.REWRITE);
    }
  }

  private final Map<Work, FailureBackoff> failing = new LinkedHashMap<>();

  /** Notes which of a plan's tasks failed, and says whether that problem is news. */
  boolean fail(List<Task> failed, Problem problem, Instant now, Duration pollInterval) {
    boolean known = failing.values().stream().anyMatch(each -> problem.equals(each.problem()));
    failed.stream()
        .map(Work::of)
        .distinct()
        .forEach(
            work ->
                failing
                    .computeIfAbsent(work, key -> new FailureBackoff())
                    .fail(problem, now, pollInterval));
    return !known;
  }

  /** Forgets the failures of work that has now been done whole. */
  void succeed(List<Task> tasks, List<Task> failed) {
    Set<Work> done = tasks.stream().map(Work::of).collect(Collectors.toCollection(HashSet::new));
    failed.stream().map(Work::of).forEach(done::remove);
    failing.keySet().removeAll(done);
  }

  /** Forgets the failures of work that could be tried again, but is no longer due. */
  void retainDue(Set<PartitionPath> due, Instant now) {
    failing
        .entrySet()
        .removeIf(each -> !waits(each.getKey(), now) && !due.contains(each.getKey().partition()));
  }

  /** The limits, without the work that backs off. */
  WorkLimits narrow(WorkLimits limits, Instant now) {
    return new WorkLimits(
        partition -> !waits(new Work(partition, false), now) && limits.resolves().test(partition),
        partition ->
            waits(new Work(partition, true), now)
                ? Long.MAX_VALUE
                : limits.minGroupBytes().applyAsLong(partition),
        limits.maxRewriteBytes(),
        limits.retires() && retryAt(now) == null);
  }

  private boolean waits(Work work, Instant now) {
    FailureBackoff backoff = failing.get(work);
    return backoff != null && now.isBefore(backoff.retryAt());
  }

  void retryNow() {
    failing.values().forEach(FailureBackoff::retryNow);
  }

  /** When the next of those that back off may be tried again. */
  @Nullable Instant retryAt(Instant now) {
    return failing.values().stream()
        .map(FailureBackoff::retryAt)
        .filter(now::isBefore)
        .min(Instant::compareTo)
        .orElse(null);
  }

  /** Of the partition that has been failing for longest. */
  @Nullable Problem problem() {
    return failing.isEmpty() ? null : failing.values().iterator().next().problem();
  }
}
