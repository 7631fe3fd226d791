package io.sinter.flink;

import io.sinter.flink.StageMessages.Signal;
import java.io.IOException;
import java.util.List;

/** The way back to the planner. Its calls block, so the mailbox thread makes none of them. */
interface Feedback {
  /** The planner begins an epoch. Signals of earlier ones are dropped from now on. */
  void begin(long epoch) throws IOException;

  void send(long epoch, Signal signal) throws IOException;

  /** The planner takes what was sent since it last did. */
  List<Signal> drain(long epoch) throws IOException;

  /**
   * Whether the epoch's planner is still running. An unaligned checkpoint replays old records,
   * whose files may since have been committed or deleted; nothing may be done with those.
   */
  boolean isAlive(long epoch) throws IOException, InterruptedException;
}
