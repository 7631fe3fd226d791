package io.sinter.cluster;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/** The run's clock: what it waits for, and what it has shown so far. */
final class Waiting {
  static final Duration LIMIT = Duration.ofMinutes(4);
  private static final Instant START = Instant.now();

  private Waiting() {}

  /** A condition that throws is not yet true, since servers come and go. */
  static void until(String what, Callable<Boolean> condition) {
    Awaitility.await(what)
        .atMost(LIMIT)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(500))
        .dontCatchUncaughtExceptions()
        .ignoreExceptions()
        .until(condition);
  }

  static void say(String format, Object... values) {
    Duration time = Duration.between(START, Instant.now());
    System.out.printf(
        "%2d:%02d  %s%n", time.toMinutes(), time.toSecondsPart(), format.formatted(values));
  }
}
