package io.sinter.console;

import io.sinter.error.Problem;
import io.sinter.text.Figures;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/**
 * Something that is slow to read, read for all who ask, and only while anyone does. So its cost
 * does not grow with the number of open pages, and reading takes at most a quarter of the time.
 */
final class SharedReading<T> {
  private static final int REST_PER_READ = 3;
  private static final Duration OVERDUE = Duration.ofSeconds(30);

  /**
   * The last good value, and how old it is.
   *
   * @param problem why there is no newer one
   */
  record Latest<T>(@Nullable T value, Duration age, @Nullable String problem) {}

  private final Supplier<T> source;
  private final Function<Throwable, Problem> describe;
  private final Duration rest;
  private final Executor threads;
  private CountDownLatch reading = new CountDownLatch(0);
  private Instant startedAt = Instant.EPOCH;
  private Instant dueAt = Instant.EPOCH;
  private Instant readAt = Instant.EPOCH;
  private @Nullable T value;
  private @Nullable String problem;

  SharedReading(
      Supplier<T> source, Function<Throwable, Problem> describe, Duration rest, Executor threads) {
    this.source = source;
    this.describe = describe;
    this.rest = rest;
    this.threads = threads;
  }

  /** Starts a reading if one is due, and waits for it until it has taken so long. */
  Latest<T> get(Duration patience) throws InterruptedException {
    CountDownLatch awaited;
    Duration left;
    synchronized (this) {
      startIfDue();
      awaited = reading;
      left = Duration.between(Instant.now(), startedAt.plus(patience));
    }
    boolean ended = awaited.await(left.toMillis(), TimeUnit.MILLISECONDS);
    synchronized (this) {
      Duration taken = Duration.between(startedAt, Instant.now());
      String overdue =
          !ended && taken.compareTo(OVERDUE) > 0
              ? "Still reading after " + Figures.age(taken.toMillis())
              : null;
      return new Latest<>(
          value, Duration.between(readAt, Instant.now()), problem == null ? overdue : problem);
    }
  }

  synchronized void startIfDue() {
    if (reading.getCount() == 0 && !Instant.now().isBefore(dueAt)) {
      startedAt = Instant.now();
      reading = new CountDownLatch(1);
      threads.execute(this::read);
    }
  }

  private void read() {
    try {
      end(source.get(), null);
    } catch (Throwable e) {
      end(null, describe.apply(e).message());
    }
  }

  private synchronized void end(@Nullable T fresh, @Nullable String failure) {
    Instant now = Instant.now();
    problem = failure;
    if (fresh == null) {
      dueAt = now.plus(rest);
    } else {
      value = fresh;
      readAt = startedAt;
      dueAt =
          now.plus(
              ObjectUtils.max(rest, Duration.between(startedAt, now).multipliedBy(REST_PER_READ)));
    }
    reading.countDown();
  }
}
