package io.sinter.task;

import io.sinter.Internal;

/** How a plan shares its table, and the workers, with other plans. */
@Internal
public enum Lane {
  /** Delete work, and rewrites that take a moment. It never waits for the other lane. */
  SHORT,
  /** The other rewrites, and requests. They are rebased over what the short lane commits. */
  LONG,
  /** The table's only plan, with all kinds of work. It runs where long plans do. */
  SOLE
}
