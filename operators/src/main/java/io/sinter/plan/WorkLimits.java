package io.sinter.plan;

import io.sinter.Internal;
import io.sinter.task.PartitionPath;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * Which of the work that is due one plan may take, when others run beside it.
 *
 * @param resolves the partitions in which it may merge and convert deletes
 * @param minGroupBytes the smallest group that it may rewrite in a partition
 * @param maxRewriteBytes the most that it may rewrite in all
 * @param retires whether dangling deletes may get a task of their own
 */
@Internal
public record WorkLimits(
    Predicate<PartitionPath> resolves,
    ToLongFunction<PartitionPath> minGroupBytes,
    long maxRewriteBytes,
    boolean retires) {
  public static final WorkLimits NONE =
      new WorkLimits(partition -> true, partition -> 0, Long.MAX_VALUE, true);
}
