package io.sinter.schedule;

import io.sinter.error.Problem;
import io.sinter.task.Outcome;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One table's or partition's run of failures, and how long it backs off because of them. */
final class FailureBackoff {
  private static final Duration MAX_WAIT = Duration.ofMinutes(10);

  /** Losing to other writers is normal; losing this often in a row is worth a report. */
  private static final int MAX_LOST_PLANS = 5;

  private @Nullable Problem problem;
  private Instant retryAt = Instant.EPOCH;
  private boolean succeeded;
  private int failures;
  private int fruitlessPlans;

  /**
   * Notes how a plan went, and returns what is wrong, if anything.
   *
   * @param learnt whether it set more files aside, so that the next plan will differ
   */
  @Nullable Problem recordOutcome(
      Outcome outcome, boolean learnt, Instant now, Duration pollInterval) {
    if (outcome.problem() != null) {
      return outcome.problem();
    }
    if (outcome.commits() > 0 || learnt) {
      fruitlessPlans = 0;
      succeed();
      return null;
    }
    // The same plan may come again, and must not spin.
    retryAt = nextRetry(now, pollInterval, fruitlessPlans++);
    return outcome.replans() > 0 && fruitlessPlans >= MAX_LOST_PLANS
        ? RequestProgress.tooManyConflicts(outcome, MAX_LOST_PLANS)
        : null;
  }

  void fail(Problem failure, Instant now, Duration pollInterval) {
    problem = failure;
    succeeded = false;
    retryAt = nextRetry(now, pollInterval, failures++);
  }

  static Instant nextRetry(Instant now, Duration first, int doublings) {
    Duration wait = first.multipliedBy(1L << Math.min(doublings, 20));
    return now.plus(wait.compareTo(MAX_WAIT) < 0 ? wait : MAX_WAIT);
  }

  void succeed() {
    problem = null;
    succeeded = true;
    failures = 0;
  }

  /** Waits, and counts no failure. */
  void pauseUntil(Instant time) {
    retryAt = time;
  }

  void retryNow() {
    retryAt = Instant.EPOCH;
  }

  /** Whether the last thing known of the table is that all was well. */
  boolean hasSucceeded() {
    return succeeded;
  }

  @Nullable Problem problem() {
    return problem;
  }

  Instant retryAt() {
    return retryAt;
  }
}
