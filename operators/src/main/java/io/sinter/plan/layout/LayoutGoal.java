package io.sinter.plan.layout;

import io.sinter.Internal;
import io.sinter.task.RowOrdering;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a table's rows should lie.
 *
 * @param ordering the order of each partition; null if it does not matter
 * @param movedSpecs those whose files are to move into the current one
 * @param heldUntil when a writer may no longer keep another spec out of those
 * @param warnings why something that was asked for is not part of the goal
 */
@Internal
public record LayoutGoal(
    @Nullable RowOrdering ordering,
    int currentSpecId,
    Set<Integer> movedSpecs,
    @Nullable Instant heldUntil,
    List<String> warnings) {
  public static final LayoutGoal NONE = new LayoutGoal(null, 0, Set.of(), null, List.of());

  /** The spec into which files of this one are rewritten. */
  public int outputSpecId(int specId) {
    return movedSpecs.contains(specId) ? currentSpecId : specId;
  }
}
