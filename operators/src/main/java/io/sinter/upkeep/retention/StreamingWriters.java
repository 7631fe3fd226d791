package io.sinter.upkeep.retention;

import io.sinter.Internal;
import io.sinter.snapshot.Snapshots;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Snapshot;

/**
 * The writers that find their last commit by walking back from the head of a branch: Flink's sink,
 * Kafka Connect's and Spark's structured streaming. Each stops at the first gap, and if it has not
 * found that commit, makes it again after a restart.
 */
@Internal
public final class StreamingWriters {
  /** The key goes on with the control topic and the consumer group. */
  private static final String KAFKA_OFFSETS = "kafka.connect.offsets.";

  private static final String SPARK_QUERY = "spark.sql.streaming.queryId";

  /**
   * Who made a commit.
   *
   * @param name for people
   * @param part which of a Flink job's sinks; each looks for its own commit
   */
  public record Writer(String name, String part) {}

  private StreamingWriters() {}

  public static List<Writer> of(Snapshot snapshot) {
    Map<String, String> summary = Snapshots.summary(snapshot);
    List<Writer> writers = new ArrayList<>();
    FlinkCommit.of(snapshot).ifPresent(commit -> writers.add(commit.writer()));
    if (summary.containsKey(SPARK_QUERY)) {
      writers.add(new Writer("Spark query " + summary.get(SPARK_QUERY), ""));
    }
    for (String key : summary.keySet()) {
      if (key.startsWith(KAFKA_OFFSETS)) {
        writers.add(new Writer("Kafka Connect sink " + key.substring(KAFKA_OFFSETS.length()), ""));
      }
    }
    return writers;
  }

  /**
   * What each writer needs of a branch.
   *
   * @param history newest first
   * @param cutoff a writer that last committed before this is taken to be retired
   */
  static List<HistoryHold> holds(List<Snapshot> history, Instant cutoff) {
    FlinkRedeployments redeployments = new FlinkRedeployments(history, cutoff);
    Set<Writer> seen = new HashSet<>();
    List<HistoryHold> holds = new ArrayList<>();
    for (int i = 0; i < history.size(); i++) {
      for (Writer writer : of(history.get(i))) {
        if (seen.add(writer)
            && history.get(i).timestampMillis() >= cutoff.toEpochMilli()
            && !redeployments.isContinued(writer)) {
          int depth = Math.max(i + 1, redeployments.depthOfOverlap(writer));
          holds.add(
              new HistoryHold(
                  writer.name(),
                  "which " + writer.name() + " needs to restore",
                  history.subList(0, depth)));
        }
      }
    }
    return holds;
  }
}
