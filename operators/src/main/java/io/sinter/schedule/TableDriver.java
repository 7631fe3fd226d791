package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.task.Outcome;
import io.sinter.task.Task;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides what one table does next. It has one plan in flight at most, so no file is ever in two
 * tasks. Its calls may block on the catalog, and come from one thread at a time.
 */
@Internal
public interface TableDriver {
  /**
   * A plan to start, or none.
   *
   * @param wakeAt when to ask again even if the table has not changed
   */
  record Decision(List<Task> tasks, @Nullable Instant wakeAt) {
    static final Decision IDLE = new Decision(List.of(), null);

    static Decision waitUntil(@Nullable Instant time) {
      return new Decision(List.of(), time);
    }
  }

  /**
   * Looks at the table. A plan that is not started may be dropped by asking again. Never throws.
   */
  Decision decide();

  /** Reports what came of the last decision's tasks. */
  void settle(List<Task> tasks, Outcome outcome);

  /** The table is no longer kept. */
  default void retire() {}
}
