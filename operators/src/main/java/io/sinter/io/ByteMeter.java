package io.sinter.io;

import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Counts, paces and caps the bytes that one piece of work moves. Thread-safe. */
@Internal
public final class ByteMeter {
  public static final long UNLIMITED = Long.MAX_VALUE;

  /** Sleeping for less is imprecise, so shorter debts add up first. */
  private static final long MIN_SLEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  private final long allowanceBytes;
  private final long bytesPerSecond;
  private final AtomicLong read = new AtomicLong();
  private final AtomicLong written = new AtomicLong();

  /** When the bytes moved so far will have been paid for. */
  private final AtomicLong paidAtNanos = new AtomicLong(System.nanoTime());

  private volatile boolean cancelled;

  public ByteMeter(long allowanceBytes, long bytesPerSecond) {
    this.allowanceBytes = allowanceBytes;
    this.bytesPerSecond = bytesPerSecond;
  }

  public static ByteMeter unlimited() {
    return new ByteMeter(UNLIMITED, UNLIMITED);
  }

  void afterRead(long bytes) throws InterruptedIOException {
    read.addAndGet(bytes);
    pace(bytes);
  }

  void beforeWrite(long bytes) throws InterruptedIOException {
    if (written.addAndGet(bytes) > allowanceBytes) {
      written.addAndGet(-bytes);
      throw new SinterException(
          Code.OVER_BUDGET,
          "Stopped a task that needed more than the %d bytes left to it by daily-budget"
              .formatted(allowanceBytes));
    }
    pace(bytes);
  }

  private void pace(long bytes) throws InterruptedIOException {
    if (cancelled) {
      throw new InterruptedIOException("Cancelled");
    }
    long now = System.nanoTime();
    if (bytesPerSecond == UNLIMITED) {
      paidAtNanos.lazySet(now);
      return;
    }
    long cost = (long) (bytes * 1e9 / bytesPerSecond);
    long wait = paidAtNanos.updateAndGet(paid -> (paid - now > 0 ? paid : now) + cost) - now;
    if (wait >= MIN_SLEEP_NANOS) {
      try {
        TimeUnit.NANOSECONDS.sleep(wait);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("Cancelled");
      }
    }
  }

  /** Makes every later read and write fail. */
  public void cancel() {
    cancelled = true;
  }

  /** How long nothing has moved, not counting the waits that the pace imposed. */
  public Duration idleTime() {
    return Duration.ofNanos(Math.max(0, System.nanoTime() - paidAtNanos.get()));
  }

  public long bytesRead() {
    return read.get();
  }

  public long bytesWritten() {
    return written.get();
  }
}
