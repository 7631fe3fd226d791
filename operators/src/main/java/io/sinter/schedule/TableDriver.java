package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.schedule.lane.PlansInFlight;
import io.sinter.task.Outcome;
import io.sinter.task.Task;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides what one table does next. Its calls may block on the catalog, and come from one thread at
 * a time.
 */
@Internal
public interface TableDriver {
  /**
   * The plans to start, if any.
   *
   * @param tasks of one plan, or of one in each lane
   * @param wakeAt when to ask again even if the table has not changed
   */
  record Decision(List<Task> tasks, @Nullable Instant wakeAt) {
    static final Decision IDLE = new Decision(List.of(), null);

    static Decision waitUntil(@Nullable Instant time) {
      return new Decision(List.of(), time);
    }
  }

  /**
   * Looks at the table. A plan that is not started may be dropped by asking again without it. Never
   * throws.
   */
  Decision decide(PlansInFlight inFlight);

  default Decision decide() {
    return decide(PlansInFlight.NONE);
  }

  /** Reports what came of one plan's tasks. */
  void settle(List<Task> tasks, Outcome outcome);

  /** The table is no longer kept. */
  default void retire() {}
}
