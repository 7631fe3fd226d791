package io.sinter.commit;

import io.sinter.commit.Publisher.Proposal;
import java.util.Objects;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * A commit attempt that was not reported as a success, and what later metadata proves about it.
 *
 * @param refused the catalog said no, so it will not land later, though it may have already
 */
record Doubt<T>(TableMetadata base, Proposal<T> proposal, boolean refused) {
  boolean landedIn(TableMetadata now) {
    return proposal.snapshots().stream()
        .anyMatch(ours -> isSame(ours, now.snapshot(ours.snapshotId())));
  }

  /** Whether it did not land and never will. That it is absent proves neither. */
  boolean isLost(TableMetadata now) {
    if (!Objects.equals(base.uuid(), now.uuid()) && base.uuid() != null) {
      return refused;
    }
    return now.snapshots().stream().anyMatch(this::tookItsPlace) || (refused && !hasMoved(now));
  }

  private boolean tookItsPlace(Snapshot other) {
    Snapshot ours = proposal.snapshots().get(0);
    if (isSame(ours, other) || base.snapshot(other.snapshotId()) != null) {
      return false;
    }
    // Only one snapshot ever gets a sequence number. Version 1 has none, but has parents.
    return ours.sequenceNumber() > 0
        ? other.sequenceNumber() == ours.sequenceNumber()
        : Objects.equals(other.parentId(), ours.parentId());
  }

  /** Whether any snapshot has been added since its base. */
  boolean hasMoved(TableMetadata now) {
    return now.lastSequenceNumber() != base.lastSequenceNumber()
        || now.snapshots().stream().anyMatch(other -> base.snapshot(other.snapshotId()) == null);
  }

  /** Attempts may share a snapshot id, but never a manifest list. */
  private static boolean isSame(Snapshot ours, @Nullable Snapshot other) {
    return other != null && ours.manifestListLocation().equals(other.manifestListLocation());
  }
}
