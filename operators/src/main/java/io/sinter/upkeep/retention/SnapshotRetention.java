package io.sinter.upkeep.retention;

import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.snapshot.PublicationGap;
import io.sinter.snapshot.Snapshots;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/**
 * Decides which snapshots of a table expire. It does no I/O.
 *
 * @param cutoff snapshots from this time on stay
 * @param keepsHeadAtCutoff whether the snapshot that was current at the cutoff stays too. A reader
 *     or a compaction that began after the cutoff may be using it, however old it is
 * @param minSnapshots how many snapshots of each branch stay whatever their age
 * @param writerCutoff a streaming writer that last committed before this is taken to be retired
 * @param explicitIds snapshots to expire whatever their age
 */
@Internal
public record SnapshotRetention(
    Instant now,
    Instant cutoff,
    boolean keepsHeadAtCutoff,
    int minSnapshots,
    Instant writerCutoff,
    Set<Long> explicitIds) {
  /**
   * The outcome for one version of the table.
   *
   * @param agedRefs tags and branches past their own maximum age
   * @param holds what streaming writers and statistics need
   * @param holdWarnings why snapshots older than the cutoff stay, for people
   * @param movedStatistics entries to add, so that these statistics outlive their snapshots
   */
  public record Decision(
      List<Snapshot> kept,
      List<Snapshot> expired,
      List<String> agedRefs,
      List<HistoryHold> holds,
      List<String> holdWarnings,
      List<StatisticsFile> movedStatistics) {}

  public Decision decide(TableMetadata table) {
    return decide(table, null);
  }

  /** For a table that is published, whose two branches stay whatever their age. */
  public Decision decide(TableMetadata table, @Nullable PublicationGap gap) {
    Set<String> ageless = gap == null ? Set.of() : Set.of(gap.policy().branch(), gap.target());
    Set<Long> kept = new HashSet<>();
    List<String> agedRefs = new ArrayList<>();
    List<List<Snapshot>> histories = new ArrayList<>();
    List<List<Snapshot>> branches = new ArrayList<>();
    for (Map.Entry<String, SnapshotRef> each : new TreeMap<>(table.refs()).entrySet()) {
      SnapshotRef ref = each.getValue();
      if (!ageless.contains(each.getKey()) && hasAged(table, each.getKey(), ref)) {
        agedRefs.add(each.getKey());
        continue;
      }
      checkNotExplicit(ref.snapshotId(), "it is what '" + each.getKey() + "' points at");
      kept.add(ref.snapshotId());
      List<Snapshot> history = Snapshots.history(table, table.snapshot(ref.snapshotId()));
      histories.add(history);
      if (ref.isBranch()) {
        branches.add(history);
        kept.addAll(ids(history.subList(0, recent(history, ref))));
      }
    }
    List<String> staged = new ArrayList<>();
    keepRecentHeads(table, kept);
    keepOffBranch(table, ids(branches.stream().flatMap(List::stream).toList()), kept, staged);
    kept.removeAll(explicitIds);

    List<HistoryHold> holds = holds(table, branches, kept);
    if (gap != null && gap.parent() != null && gap.published().isEmpty() && !gap.isForeign()) {
      List<Snapshot> chain = new ArrayList<>(gap.pending());
      Collections.reverse(chain);
      chain.add(gap.parent());
      holds.add(new HistoryHold("publishing", "which the first publication must follow", chain));
    }
    Set<String> holdWarnings = new LinkedHashSet<>();
    holds.stream()
        .filter(hold -> !kept.containsAll(ids(hold.chain())))
        .forEach(hold -> holdWarnings.add(hold.describe()));
    holdWarnings.addAll(staged);
    holds.forEach(hold -> kept.addAll(ids(hold.chain())));
    return new Decision(
        table.snapshots().stream().filter(each -> kept.contains(each.snapshotId())).toList(),
        table.snapshots().stream().filter(each -> !kept.contains(each.snapshotId())).toList(),
        agedRefs,
        holds,
        List.copyOf(holdWarnings),
        histories.stream()
            .flatMap(history -> new NewestStatistics(table, history, kept).moved().stream())
            .distinct()
            .toList());
  }

  /** A writer's need refuses the expiry of a named snapshot, and that of statistics gives way. */
  private List<HistoryHold> holds(
      TableMetadata table, List<List<Snapshot>> branches, Set<Long> kept) {
    List<HistoryHold> holds = new ArrayList<>();
    for (List<Snapshot> history : branches) {
      for (HistoryHold hold : StreamingWriters.holds(history, writerCutoff)) {
        String why = hold.holder() + " needs it to restore";
        hold.chain().forEach(snapshot -> checkNotExplicit(snapshot.snapshotId(), why));
        holds.add(hold);
      }
      new NewestStatistics(table, history, kept)
          .holds(writerCutoff).stream()
              .filter(hold -> Collections.disjoint(ids(hold.chain()), explicitIds))
              .forEach(holds::add);
    }
    return holds;
  }

  private void checkNotExplicit(long snapshotId, String why) {
    if (explicitIds.contains(snapshotId)) {
      throw SinterException.badInput("Cannot expire snapshot " + snapshotId + ": " + why);
    }
  }

  private static Set<Long> ids(List<Snapshot> snapshots) {
    return snapshots.stream().map(Snapshot::snapshotId).collect(Collectors.toSet());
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
    int count = Math.max(minSnapshots, Objects.requireNonNullElse(branch.minSnapshotsToKeep(), 1));
    // Writers' clocks differ, so an old time does not mean that all before it is old.
    for (int i = 0; i < history.size(); i++) {
      if (history.get(i).timestampMillis() >= since) {
        count = Math.max(count, keepsHeadAtCutoff ? i + 2 : i + 1);
      }
    }
    return Math.min(count, history.size());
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
      TableMetadata table, Set<Long> onBranches, Set<Long> kept, List<String> holdWarnings) {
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
          && !explicitIds.contains(id)
          && Snapshots.summary(snapshot).containsKey(SnapshotSummary.STAGED_WAP_ID_PROP)
          && !published.contains(String.valueOf(id))) {
        kept.add(id);
        holdWarnings.add("Kept snapshot " + id + ", which is staged and not yet published");
      }
    }
  }
}
