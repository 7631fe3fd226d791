package io.sinter.upkeep;

import io.sinter.table.SinterException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/**
 * Decides which snapshots of a table expire. It does no I/O.
 *
 * @param cutoff snapshots from this time on stay
 * @param keepsHeadAtCutoff whether the snapshot that was current at the cutoff stays too. A reader
 *     or a compaction that began after the cutoff may be using it, however old it is
 * @param last how many snapshots of each branch stay whatever their age
 * @param writerCutoff a Flink writer that last committed before this is taken to be retired
 * @param named snapshots to expire whatever their age
 */
record Retention(
    Instant now,
    Instant cutoff,
    boolean keepsHeadAtCutoff,
    int last,
    Instant writerCutoff,
    Set<Long> named) {
  private static final String FLINK_OPERATOR = "flink.operator-id";
  private static final String FLINK_CHECKPOINT = "flink.max-committed-checkpoint-id";

  /**
   * The outcome for one version of the table.
   *
   * @param agedRefs tags and branches past their own maximum age
   * @param held why snapshots older than the cutoff stay, for people
   */
  record Verdict(
      List<Snapshot> kept, List<Snapshot> expired, List<String> agedRefs, List<String> held) {}

  Verdict judge(TableMetadata table) {
    Set<Long> kept = new HashSet<>();
    Set<Long> onBranches = new HashSet<>();
    List<String> agedRefs = new ArrayList<>();
    List<String> held = new ArrayList<>();
    Map<Long, String> required = new HashMap<>();
    for (Map.Entry<String, SnapshotRef> each : new TreeMap<>(table.refs()).entrySet()) {
      SnapshotRef ref = each.getValue();
      if (hasAged(table, each.getKey(), ref)) {
        agedRefs.add(each.getKey());
        continue;
      }
      required.put(ref.snapshotId(), "it is what '" + each.getKey() + "' points at");
      if (ref.isBranch()) {
        List<Snapshot> history = Snapshots.history(table, table.snapshot(ref.snapshotId()));
        history.forEach(snapshot -> onBranches.add(snapshot.snapshotId()));
        int recent = recent(history, ref);
        history.subList(0, recent).forEach(snapshot -> kept.add(snapshot.snapshotId()));
        keepForWriters(history, recent, required, held);
      }
    }
    keepRecentHeads(table, kept);
    keepOffBranch(table, onBranches, kept, held);
    for (long id : named) {
      if (required.containsKey(id)) {
        throw SinterException.badInput("Cannot expire snapshot " + id + ": " + required.get(id));
      }
    }
    kept.removeAll(named);
    kept.addAll(required.keySet());
    return new Verdict(
        table.snapshots().stream().filter(each -> kept.contains(each.snapshotId())).toList(),
        table.snapshots().stream().filter(each -> !kept.contains(each.snapshotId())).toList(),
        agedRefs,
        held);
  }

  private boolean hasAged(TableMetadata table, String name, SnapshotRef ref) {
    long maxAge =
        Objects.requireNonNullElse(
            ref.maxRefAgeMs(),
            table.propertyAsLong(TableProperties.MAX_REF_AGE_MS, Long.MAX_VALUE));
    return !name.equals(SnapshotRef.MAIN_BRANCH)
        && now.toEpochMilli() - table.snapshot(ref.snapshotId()).timestampMillis() > maxAge;
  }

  /** How many snapshots stay by age or count. A branch's own settings can only add to them. */
  private int recent(List<Snapshot> history, SnapshotRef branch) {
    long since = cutoff.toEpochMilli();
    if (branch.maxSnapshotAgeMs() != null) {
      since = Math.min(since, now.toEpochMilli() - branch.maxSnapshotAgeMs());
    }
    int count = Math.max(last, Objects.requireNonNullElse(branch.minSnapshotsToKeep(), 1));
    // Writers' clocks differ, so an old time does not mean that all before it is old.
    for (int i = 0; i < history.size(); i++) {
      if (history.get(i).timestampMillis() >= since) {
        count = Math.max(count, keepsHeadAtCutoff ? i + 2 : i + 1);
      }
    }
    return Math.min(count, history.size());
  }

  /**
   * A restored Flink job walks back from the head to its last commit and stops at the first gap. If
   * it does not get there, it commits that checkpoint again.
   */
  private void keepForWriters(
      List<Snapshot> history, int recent, Map<Long, String> required, List<String> held) {
    Set<String> writers = new HashSet<>();
    int chain = 0;
    for (int i = 0; i < history.size(); i++) {
      Map<String, String> summary = Snapshots.summary(history.get(i));
      String job = summary.get(Snapshots.FLINK_JOB);
      if (job != null
          && summary.containsKey(FLINK_CHECKPOINT)
          && writers.add(job + "/" + summary.get(FLINK_OPERATOR))
          && history.get(i).timestampMillis() >= writerCutoff.toEpochMilli()) {
        for (; chain <= i; chain++) {
          required.putIfAbsent(
              history.get(chain).snapshotId(), "Flink job " + job + " needs it to restore");
        }
        if (i >= recent) {
          held.add(
              "Kept the history back to snapshot %d, which Flink job %s needs to restore"
                  .formatted(history.get(i).snapshotId(), job));
        }
      }
    }
  }

  /** The log also knows of heads that a restore has since left behind. */
  private void keepRecentHeads(TableMetadata table, Set<Long> kept) {
    List<HistoryEntry> log = table.snapshotLog();
    for (int i = 1; keepsHeadAtCutoff && i < log.size(); i++) {
      if (log.get(i).timestampMillis() >= cutoff.toEpochMilli()) {
        kept.add(log.get(i - 1).snapshotId());
      }
    }
  }

  private void keepOffBranch(
      TableMetadata table, Set<Long> onBranches, Set<Long> kept, List<String> held) {
    Set<String> published = new HashSet<>();
    table.snapshotLog().forEach(entry -> published.add(String.valueOf(entry.snapshotId())));
    table
        .snapshots()
        .forEach(
            each ->
                published.add(
                    Snapshots.summary(each).get(SnapshotSummary.SOURCE_SNAPSHOT_ID_PROP)));
    for (Snapshot snapshot : table.snapshots()) {
      long id = snapshot.snapshotId();
      if (snapshot.timestampMillis() >= cutoff.toEpochMilli()) {
        kept.add(id);
      } else if (!onBranches.contains(id)
          && !named.contains(id)
          && Snapshots.summary(snapshot).containsKey(SnapshotSummary.STAGED_WAP_ID_PROP)
          && !published.contains(String.valueOf(id))) {
        kept.add(id);
        held.add("Kept snapshot " + id + ", which is staged and not yet published");
      }
    }
  }
}
