package io.sinter.snapshot;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.options.JobSettings;
import io.sinter.options.TablePolicy;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;
import org.apache.iceberg.util.WapUtil;

/**
 * A batch of write-audit-publish that can still be published to a branch. One commit on that branch
 * could end that, so Sinter makes none for a while.
 *
 * @param until when it counts as abandoned
 */
@Internal
public record StagedWapBatch(String name, Instant until) {

  /** The batch that holds the branch back longest, if any does now. */
  public static Optional<StagedWapBatch> on(
      TableMetadata table, String branch, TablePolicy policy, Instant now) {
    SnapshotRef head = table.ref(branch);
    Duration limit = policy.wapMaxWait();
    if (head == null || limit.isZero() || !isEnabled(table)) {
      return Optional.empty();
    }
    List<StagedWapBatch> batches = new ArrayList<>();
    for (Map.Entry<String, SnapshotRef> ref : table.refs().entrySet()) {
      if (ref.getValue().isBranch() && !ref.getKey().equals(SnapshotRef.MAIN_BRANCH)) {
        firstAhead(table, ref.getValue().snapshotId(), head.snapshotId())
            .ifPresent(first -> batches.add(of("branch '" + ref.getKey() + "'", first, limit)));
      }
    }
    // Iceberg cherry-picks onto no other branch.
    if (branch.equals(SnapshotRef.MAIN_BRANCH)) {
      for (Snapshot staged : unpublished(table, head.snapshotId())) {
        batches.add(of("wap.id '" + WapUtil.stagedWapId(staged) + "'", staged, limit));
      }
    }
    return batches.stream()
        .filter(batch -> now.isBefore(batch.until))
        .max(Comparator.comparing(StagedWapBatch::until));
  }

  private static boolean isEnabled(TableMetadata table) {
    return table.propertyAsBoolean(TableProperties.WRITE_AUDIT_PUBLISH_ENABLED, false);
  }

  private static StagedWapBatch of(String name, Snapshot first, Duration limit) {
    return new StagedWapBatch(name, Instant.ofEpochMilli(first.timestampMillis()).plus(limit));
  }

  /**
   * The oldest write that a fast-forward to the tip would publish. The wait counts from there, or a
   * branch that is written all the time would hold the table for ever.
   */
  private static Optional<Snapshot> firstAhead(TableMetadata table, long tip, long head) {
    Snapshot first = null;
    for (Snapshot snapshot : SnapshotUtil.ancestorsOf(tip, table::snapshot)) {
      if (snapshot.snapshotId() == head) {
        return Optional.ofNullable(first);
      }
      first = Receipt.of(snapshot).isPresent() ? first : snapshot;
    }
    return Optional.empty();
  }

  /** The snapshots with a {@code wap.id} that were never on main, and that Iceberg would pick. */
  private static List<Snapshot> unpublished(TableMetadata table, long head) {
    Set<Long> ancestors = new HashSet<>();
    Set<String> published = new HashSet<>();
    for (Snapshot snapshot : SnapshotUtil.ancestorsOf(head, table::snapshot)) {
      ancestors.add(snapshot.snapshotId());
      Optional.ofNullable(WapUtil.stagedWapId(snapshot)).ifPresent(published::add);
    }
    // These also hold what was published and then rolled back.
    table.snapshots().stream()
        .map(WapUtil::publishedWapId)
        .filter(Objects::nonNull)
        .forEach(published::add);
    Set<Long> onceCurrent = new HashSet<>();
    table.snapshotLog().forEach(entry -> onceCurrent.add(entry.snapshotId()));
    return table.snapshots().stream()
        .filter(
            each ->
                WapUtil.stagedWapId(each) != null && !published.contains(WapUtil.stagedWapId(each)))
        .filter(
            each -> !onceCurrent.contains(each.snapshotId()) && canBePicked(each, head, ancestors))
        .toList();
  }

  private static boolean canBePicked(Snapshot staged, long head, Set<Long> ancestors) {
    Long parent = staged.parentId();
    if (DataOperations.APPEND.equals(staged.operation())) {
      return true;
    } else if (PropertyUtil.propertyAsBoolean(
        staged.summary(), SnapshotSummary.REPLACE_PARTITIONS_PROP, false)) {
      return parent == null || ancestors.contains(parent);
    }
    return parent != null && parent == head;
  }

  /** Why work waits. */
  public String describe() {
    return "the batch staged under %s is not yet published, and wap-max-wait runs until %s"
        .formatted(name, until.truncatedTo(ChronoUnit.SECONDS));
  }

  /** Refuses a commit to main while a batch is staged. */
  public static void check(TableView table, JobSettings settings, Instant now) {
    if (!isEnabled(table.metadata())) {
      return;
    }
    Optional<StagedWapBatch> batch =
        on(table.metadata(), SnapshotRef.MAIN_BRANCH, settings.resolveUnsized(table), now);
    if (batch.isPresent()) {
      throw refusal(table, batch.get().describe());
    }
  }

  /** For work that cannot wait. */
  public static SinterException refusal(TableView table, String why) {
    return new SinterException(
        Code.BATCH_STAGED,
        "Cannot commit to %s yet: %s. To commit regardless, set wap-max-wait to 0"
            .formatted(table, why));
  }
}
