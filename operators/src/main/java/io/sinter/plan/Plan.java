package io.sinter.plan;

import io.sinter.Internal;
import io.sinter.task.FileGroup;
import io.sinter.task.PartitionPath;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to do at one snapshot, and why.
 *
 * @param groups in the order in which they start
 * @param partitions those that have work, the highest score first
 * @param nextChange when the mere passing of time could change the plan
 */
@Internal
public record Plan(
    List<FileGroup> groups,
    List<Choice> partitions,
    List<Deferral> deferred,
    @Nullable Instant nextChange) {
  public static final Plan EMPTY = new Plan(List.of(), List.of(), List.of(), null);

  /**
   * A partition's score and what lies behind it. Costs are in bytes, as {@code ReadCost} counts
   * them.
   */
  public record Choice(
      int specId,
      String partition,
      double reads,
      double score,
      long readCostNow,
      Estimate chosen,
      Estimate rewriteData,
      Estimate rewriteDeletes) {}

  /** The read cost that some work would leave, and the bytes that it would read and write. */
  public record Estimate(long readCostAfter, long workBytes) {}

  /**
   * Work that is due, but not in this plan.
   *
   * @param key null if all the table's work waits
   */
  public record Deferral(@Nullable PartitionPath key, Cause cause, String detail) {
    public String partition() {
      return key == null ? "" : key.path();
    }
  }

  /** Why work waits. */
  public enum Cause {
    BUSY_PARTITION,
    CONVERSION_PACE,
    PLAN_FULL,
    TOO_LONG,
    BUDGET,
    STAGED_BATCH
  }

  public Plan {
    groups = List.copyOf(groups);
    partitions = List.copyOf(partitions);
    deferred = List.copyOf(deferred);
  }

  /** A plan with no work, because a commit would keep a staged batch from being published. */
  public static Plan awaitingBatch(String detail, Instant until) {
    return new Plan(
        List.of(), List.of(), List.of(new Deferral(null, Cause.STAGED_BATCH, detail)), until);
  }

  /** What it says of the first work that waits for this cause. */
  public Optional<String> deferredBy(Cause cause) {
    return deferred.stream()
        .filter(each -> each.cause() == cause)
        .map(Deferral::detail)
        .findFirst();
  }

  /** The partitions that have work in it, or work that waits. */
  public Set<PartitionPath> duePartitions() {
    return Stream.concat(
            groups.stream().map(FileGroup::partitionPath), deferred.stream().map(Deferral::key))
        .filter(Objects::nonNull)
        .collect(Collectors.toSet());
  }

  /** Whether it is empty only for now, so that a request is not complete. */
  public boolean isHeldBack() {
    return isOverBudget() || deferredBy(Cause.STAGED_BATCH).isPresent();
  }

  public boolean isEmpty() {
    return groups.isEmpty();
  }

  public long expectedBytes() {
    return groups.stream().mapToLong(FileGroup::expectedBytes).sum();
  }

  /** Whether nothing can be done now, but something could with more budget. */
  public boolean isOverBudget() {
    return isEmpty() && deferredBy(Cause.BUDGET).isPresent();
  }
}
