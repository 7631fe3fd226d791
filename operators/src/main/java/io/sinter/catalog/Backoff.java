package io.sinter.catalog;

import io.sinter.Internal;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** The wait after a commit attempt that did not land, or a catalog call that got no answer. */
@Internal
public interface Backoff {
  Backoff NONE = attempt -> {};

  Backoff JITTERED =
      new Backoff() {
        private static final int BURST = 5;

        /**
         * Attempts come in bursts. One that follows a pause must first read all that was committed
         * during it, whereas one that follows at once has the shortest race.
         */
        @Override
        public void pause(int attempt) throws InterruptedException {
          long most = attempt % BURST == 0 ? Math.min(1000, 5L * attempt * attempt) : 5;
          Thread.sleep(ThreadLocalRandom.current().nextLong(1 + most));
        }

        @Override
        public Duration patience() {
          return Duration.ofMinutes(3);
        }

        /** Doubles from 0.1 s to between 5 and 8 s: about 35 tries, of the 60 that a commit has. */
        @Override
        public void pauseInOutage(int failures) throws InterruptedException {
          long least = Math.min(5000, 50L << Math.min(failures, 10));
          Thread.sleep(ThreadLocalRandom.current().nextLong(least, least * 8 / 5));
        }
      };

  void pause(int attempt) throws InterruptedException;

  /** How long a task or a commit waits for a catalog that does not answer. */
  default Duration patience() {
    return Duration.ZERO;
  }

  default void pauseInOutage(int failures) throws InterruptedException {
    pause(failures);
  }

  /** For the rest of a plan that has waited in vain once, or each of its steps would again. */
  default Backoff withoutPatience() {
    return attempt -> pause(attempt);
  }

  /** Returns false, with the thread still interrupted, if the work was cancelled. */
  default boolean tryPause(int attempt) {
    try {
      pause(attempt);
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
