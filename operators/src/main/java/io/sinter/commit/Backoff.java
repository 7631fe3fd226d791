package io.sinter.commit;

import io.sinter.Internal;
import java.util.concurrent.ThreadLocalRandom;

/** The wait after a commit attempt that did not land. */
@Internal
public interface Backoff {
  Backoff NONE = attempt -> {};

  /** Short at first: just after a neighbour's commit is the best time to try again. */
  Backoff JITTERED =
      attempt ->
          Thread.sleep(
              ThreadLocalRandom.current().nextLong(1 + Math.min(1000, 5L * attempt * attempt)));

  void pause(int attempt) throws InterruptedException;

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
