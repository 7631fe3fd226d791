package io.sinter.snapshot;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.options.TablePolicy;
import io.sinter.options.TablePolicy.Strategy;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * What lies between a snapshot of the source branch and the branch that is published from it. It
 * comes from the table's metadata alone.
 *
 * @param parent the target's head; null if there is no such branch yet
 * @param base the newest snapshot of the target that Sinter published, or that the source has too
 * @param pending the source's snapshots since the rows of the base, oldest first
 * @param unbroken whether those begin right after it, with no expiry or rollback in between
 */
@Internal
public record PublicationGap(
    TableView table,
    TablePolicy policy,
    Snapshot source,
    @Nullable Snapshot parent,
    @Nullable Snapshot base,
    List<Snapshot> pending,
    boolean unbroken) {

  /** At the source's head. Empty if the table is not published, or nothing was written to it. */
  public static Optional<PublicationGap> atHead(TableView table, TablePolicy policy) {
    return policy
        .publishTo()
        .map(target -> table.head(policy.branch()))
        .map(head -> at(table, policy, head));
  }

  public static PublicationGap at(TableView table, TablePolicy policy, Snapshot source) {
    TableMetadata metadata = table.metadata();
    SnapshotRef ref = metadata.ref(policy.publishTo().orElseThrow());
    Snapshot parent = ref == null ? null : metadata.snapshot(ref.snapshotId());
    List<Snapshot> history = Snapshots.history(metadata, source);
    Set<Long> inSource = history.stream().map(Snapshot::snapshotId).collect(Collectors.toSet());
    // The source's oldest snapshot still names its parent, even if those in between have expired.
    Optional.ofNullable(history.get(history.size() - 1).parentId()).ifPresent(inSource::add);
    Snapshot base =
        Snapshots.history(metadata, parent).stream()
            .filter(s -> inSource.contains(s.snapshotId()) || Receipt.ofPublication(s).isPresent())
            .findFirst()
            .orElse(null);
    List<Snapshot> pending = new ArrayList<>(history);
    Collections.reverse(pending);
    if (base == null) {
      return new PublicationGap(table, policy, source, parent, null, pending, false);
    }
    Optional<Receipt> receipt =
        Receipt.ofPublication(base).filter(any -> !inSource.contains(base.snapshotId()));
    long id = receipt.map(Receipt::sourceSnapshotId).orElse(base.snapshotId());
    long sequence = receipt.map(Receipt::sourceSequenceNumber).orElse(base.sequenceNumber());
    pending.removeIf(each -> each.sequenceNumber() <= sequence);
    Long first = pending.isEmpty() ? Long.valueOf(source.snapshotId()) : pending.get(0).parentId();
    return new PublicationGap(
        table, policy, source, parent, base, pending, Objects.equals(first, id));
  }

  public String target() {
    return policy.publishTo().orElseThrow();
  }

  /** The receipt of the target's head, if that is a publication. */
  public Optional<Receipt> published() {
    return Optional.ofNullable(parent).flatMap(Receipt::ofPublication);
  }

  /** Whether the target has the rows of a later snapshot, or of one that was rolled back. */
  public boolean isAhead() {
    return base != null && pending.isEmpty() && !unbroken;
  }

  /** Whether the target's head is neither Sinter's to follow up nor part of the source. */
  public boolean isForeign() {
    SnapshotRef ref = table.metadata().ref(target());
    return ref != null && (!ref.isBranch() || !Objects.equals(base, parent));
  }

  /** Whether a publication would bring news. The last one's own work on the source is none. */
  public boolean isDue() {
    Receipt last = published().orElse(null);
    if (last == null || parent == null || !unbroken) {
      return true;
    }
    String deleteFiles = Snapshots.summary(parent).get(SnapshotSummary.TOTAL_DELETE_FILES_PROP);
    return (policy.publishesByRewriting() && !"0".equals(deleteFiles))
        || !pending.stream()
            .allMatch(each -> Receipt.of(each).filter(its -> its.isOf(last.planId())).isPresent());
  }

  /** Whether a snapshot of the source may have other rows than its parent. */
  public static boolean changesRows(Snapshot snapshot) {
    return !DataOperations.REPLACE.equals(snapshot.operation())
        && (Receipt.of(snapshot).isEmpty() || Receipt.ofPublication(snapshot).isPresent());
  }

  /** When the oldest change that the target lacks was committed; empty if it has the same rows. */
  public Optional<Instant> behindSince() {
    Optional<Snapshot> oldest =
        unbroken
            ? pending.stream().filter(PublicationGap::changesRows).findFirst()
            : pending.stream().findFirst().or(() -> Optional.ofNullable(base));
    return oldest.map(each -> Instant.ofEpochMilli(each.timestampMillis()));
  }

  public Duration lag(Instant now) {
    return behindSince()
        .filter(now::isAfter)
        .map(since -> Duration.between(since, now))
        .orElse(Duration.ZERO);
  }

  /** For people. */
  public String describe(Instant now) {
    return behindSince().isEmpty()
        ? "Branch '%s' has the rows of '%s'".formatted(target(), policy.branch())
        : "Branch '%s' trails '%s' by %d s"
            .formatted(target(), policy.branch(), lag(now).toSeconds());
  }

  /** Why this snapshot cannot be published, and the way out. */
  public Optional<Problem> stop() {
    return Optional.ofNullable(obstacle())
        .map(
            why ->
                new Problem(
                    Code.PUBLISHING_STOPPED,
                    "Cannot publish '%s' of %s to '%s': %s"
                        .formatted(policy.branch(), table, target(), why)));
  }

  private @Nullable String obstacle() {
    if (table.metadata().formatVersion() < 2) {
      return "format version 1 has no sequence numbers. Upgrade the table";
    } else if (parent != null && isForeign()) {
      return table.metadata().ref(target()).isTag()
          ? "that is a tag"
          : ("its head, snapshot %d, is neither a publication nor in the history of the source,"
                  + " and Sinter never overwrites it. %s")
              .formatted(parent.snapshotId(), wayOut());
    } else if (isAhead()) {
      return "the source was rolled back past what is published. Its next commit is published";
    } else if (table.isV3() && source.firstRowId() == null) {
      return "the source has no row ids until its first commit since the upgrade";
    } else if (policy.publishesByRewriting() && policy.strategy() == Strategy.REWRITE_DELETES) {
      return "publish-deletes=none must rewrite data, which strategy=rewrite-deletes forbids";
    }
    return null;
  }

  private String wayOut() {
    return "Stop whoever writes there, save any rows that only it has, and move it to "
        + (base == null ? "the source's head" : "snapshot " + base.snapshotId());
  }
}
