package io.sinter.upkeep.retention;

import io.sinter.Internal;
import java.util.List;
import org.apache.iceberg.Snapshot;

/**
 * An unbroken stretch of a branch's history that stays whatever its age.
 *
 * @param holder who needs it, for people
 * @param why a clause about the oldest snapshot
 * @param chain from the head, newest first
 */
@Internal
public record HistoryHold(String holder, String why, List<Snapshot> chain) {
  String describe() {
    return "Kept the history back to snapshot %d, %s"
        .formatted(chain.get(chain.size() - 1).snapshotId(), why);
  }
}
