package io.sinter.upkeep;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * A share of an operation's reading or deleting, of some seconds at least. It commits nothing, and
 * may run twice or in another process, so it and its result are serializable and small.
 */
@Internal
public interface UpkeepTask<R> extends Serializable {
  /** The table may be a later version than the one that the operation has. */
  R run(UpkeepTarget target, TableView table);

  /** Cuts the work, in order, into shares that each just reach the size. */
  static <T> List<List<T>> shares(List<T> work, ToLongFunction<T> weight, long size) {
    List<List<T>> shares = new ArrayList<>();
    long filled = size;
    for (T each : work) {
      if (filled >= size) {
        shares.add(new ArrayList<>());
        filled = 0;
      }
      shares.get(shares.size() - 1).add(each);
      filled += weight.applyAsLong(each);
    }
    return shares;
  }

  /** Call it often: Flink stops the whole TaskManager of a task that ignores its cancellation. */
  static void checkNotCancelled(String doing) {
    if (Thread.currentThread().isInterrupted()) {
      throw new SinterException(Code.FAILED, "Cancelled while " + doing);
    }
  }
}
