package io.sinter.error;

import io.sinter.Internal;
import java.nio.channels.ClosedByInterruptException;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * What the job's cancellation breaks off is no failure of a table, a request or upkeep. It is
 * neither counted nor stored, and the next job takes the work up again.
 */
@Internal
public final class Cancellation {
  private Cancellation() {}

  public static boolean isUnderWay() {
    return Thread.currentThread().isInterrupted();
  }

  /** A library that wraps an interrupt in its own exception may leave the thread's flag clear. */
  public static boolean explains(Throwable failure) {
    return isUnderWay()
        || ExceptionUtils.indexOfType(failure, InterruptedException.class) >= 0
        || ExceptionUtils.indexOfType(failure, ClosedByInterruptException.class) >= 0;
  }
}
