package io.sinter.commit;

import io.sinter.task.ResourceUsage;
import io.sinter.task.Task;
import io.sinter.task.TaskResult;
import io.sinter.verify.Gate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Holds the results of the tasks that share a sort, which commit as one or not at all. */
final class KeyRanges {
  private final Map<Integer, List<TaskResult>> bySort = new HashMap<>();

  /**
   * Returns the results of all the ranges of this one's group, in order; none until it is the last.
   */
  List<TaskResult> add(TaskResult result) {
    int sort = result.task().firstOfGroup();
    List<TaskResult> ranges = bySort.computeIfAbsent(sort, first -> new ArrayList<>());
    ranges.add(result);
    if (ranges.size() < result.task().range().count()) {
      return List.of();
    }
    bySort.remove(sort);
    ranges.sort(Comparator.comparingInt(range -> range.task().index()));
    return ranges;
  }

  /** One result for ranges that all passed, unless they do not add up to their group's rows. */
  static Optional<TaskResult> join(List<TaskResult> ranges) {
    ResourceUsage usage =
        ranges.stream().map(TaskResult::usage).reduce(ResourceUsage.NONE, ResourceUsage::plus);
    double allowance = ranges.stream().mapToDouble(range -> range.task().allowanceBytes()).sum();
    Task first = ranges.get(0).task();
    Task whole =
        new Task(
            first.plan(),
            first.index(),
            first.group(),
            Task.KeyRange.ALL,
            first.unit(),
            first.unitSize(),
            (long) allowance,
            first.bytesPerSecond());
    return Gate.join(
            ranges.stream().map(range -> Objects.requireNonNull(range.verified())).toList())
        .map(verified -> TaskResult.passed(whole, verified, usage));
  }

  /** Hands over those that still wait for others, whose sorts can then never be complete. */
  List<TaskResult> removeAll() {
    List<TaskResult> all = bySort.values().stream().flatMap(List::stream).toList();
    bySort
        .values()
        .forEach(
            ranges -> ranges.replaceAll(range -> TaskResult.outdated(range.task(), range.usage())));
    return all;
  }
}
