package io.sinter.upkeep.retention;

import io.sinter.upkeep.retention.StreamingWriters.Writer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Snapshot;

/**
 * Finds the Flink jobs that another job has continued from a savepoint or checkpoint. Once the new
 * job has committed, its state names its own id, and nobody looks for the old job's commit.
 *
 * <p>No commit says where its job began. A restored job keeps the operator's id and goes on
 * counting checkpoints, but two jobs of the same shape also share that id, so every doubt counts
 * against a continuation.
 */
final class FlinkRedeployments {
  /** An idle sink commits every tenth checkpoint, so this many may pass across a restore. */
  private static final int NEARBY_CHECKPOINTS = 20;

  /**
   * Commits of one job, between which no other job committed under the same operator id.
   *
   * @param depth how many snapshots lie from the head to the last of them, both included
   */
  private record CommitRange(Writer writer, long firstCheckpoint, long lastCheckpoint, int depth) {}

  private final List<Snapshot> history;
  private final Set<Writer> continued = new HashSet<>();
  private final Map<Writer, Integer> overlaps = new HashMap<>();

  /** The history is newest first. What precedes the cutoff belongs to retired jobs. */
  FlinkRedeployments(List<Snapshot> history, Instant cutoff) {
    this.history = history;
    int depth = history.size();
    while (depth > 0 && history.get(depth - 1).timestampMillis() < cutoff.toEpochMilli()) {
      depth--;
    }
    Map<String, List<CommitRange>> byOperator = new HashMap<>();
    for (int i = 0; i < depth; i++) {
      FlinkCommit commit = FlinkCommit.of(history.get(i)).orElse(null);
      if (commit != null && !commit.operator().isEmpty()) {
        add(byOperator.computeIfAbsent(commit.operator(), key -> new ArrayList<>()), commit, i + 1);
      }
    }
    byOperator.values().forEach(this::findContinuations);
  }

  boolean isContinued(Writer writer) {
    return continued.contains(writer);
  }

  /**
   * How much history shows that jobs with this one's operator id ran side by side; 0 if none did.
   * If that expired, the next expiry would take one of them for the continuation of another.
   */
  int depthOfOverlap(Writer writer) {
    return overlaps.getOrDefault(writer, 0);
  }

  private static void add(List<CommitRange> ranges, FlinkCommit older, int depth) {
    CommitRange range = ranges.isEmpty() ? null : ranges.get(ranges.size() - 1);
    if (range != null && range.writer().equals(older.writer())) {
      ranges.set(
          ranges.size() - 1,
          new CommitRange(
              range.writer(), older.checkpoint(), range.lastCheckpoint(), range.depth()));
    } else {
      ranges.add(new CommitRange(older.writer(), older.checkpoint(), older.checkpoint(), depth));
    }
  }

  /** The stints of one operator id, newest first. */
  private void findContinuations(List<CommitRange> ranges) {
    Set<Writer> seen = new HashSet<>();
    for (CommitRange range : ranges) {
      if (!seen.add(range.writer())) {
        ranges.forEach(each -> overlaps.put(each.writer(), range.depth()));
        return;
      }
    }
    List<CommitRange> stopped = new ArrayList<>();
    for (int i = ranges.size() - 1; i > 0; i--) {
      if (continues(ranges.get(i - 1).firstCheckpoint(), ranges.get(i), stopped)) {
        continued.add(ranges.get(i).writer());
      } else {
        stopped.add(ranges.get(i));
      }
    }
  }

  /** Whether a job whose first commit has this checkpoint goes on from the one before it. */
  private boolean continues(long checkpoint, CommitRange before, List<CommitRange> stoppedEarlier) {
    long last = before.lastCheckpoint();
    if (checkpoint <= last || checkpoint == FlinkCommit.END_OF_INPUT) {
      return false;
    }
    // It may as well go on from an earlier job whose checkpoint is nearer.
    if (stoppedEarlier.stream()
        .anyMatch(other -> other.lastCheckpoint() >= last && other.lastCheckpoint() < checkpoint)) {
      return false;
    }
    // Where all before has expired, the job may have been running already.
    boolean seesItsStart =
        before.depth() < history.size() || history.get(before.depth() - 1).parentId() == null;
    return seesItsStart || checkpoint - last <= NEARBY_CHECKPOINTS;
  }
}
