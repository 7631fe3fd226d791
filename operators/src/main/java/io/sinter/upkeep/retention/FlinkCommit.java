package io.sinter.upkeep.retention;

import io.sinter.snapshot.Snapshots;
import io.sinter.upkeep.retention.StreamingWriters.Writer;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.Snapshot;

/**
 * The marker that Flink's sink leaves in a snapshot's summary.
 *
 * @param operator empty if an early version of the sink made the commit
 * @param checkpoint {@link #END_OF_INPUT} also if it is not a number
 */
record FlinkCommit(String job, String operator, long checkpoint) {
  /** What a bounded job commits last, in place of a checkpoint's number. */
  static final long END_OF_INPUT = Long.MAX_VALUE;

  static Optional<FlinkCommit> of(Snapshot snapshot) {
    Map<String, String> summary = Snapshots.summary(snapshot);
    String job = summary.get("flink.job-id");
    String checkpoint = summary.get("flink.max-committed-checkpoint-id");
    return job == null || checkpoint == null
        ? Optional.empty()
        : Optional.of(
            new FlinkCommit(
                job,
                summary.getOrDefault("flink.operator-id", ""),
                NumberUtils.toLong(checkpoint, END_OF_INPUT)));
  }

  Writer writer() {
    return new Writer("Flink job " + job, operator);
  }
}
