package io.sinter.commit.loop;

import io.sinter.catalog.TableView;
import io.sinter.delta.DeltaOperations;
import io.sinter.delta.replay.PastVersion;
import io.sinter.snapshot.Snapshots;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.jspecify.annotations.Nullable;

/**
 * A commit attempt that was not reported as a success, and what later metadata proves about it.
 *
 * @param refused the catalog said no, so it will not land later, though it may have already
 */
record UnconfirmedCommit<T>(TableMetadata base, CommitProposal<T> proposal, boolean refused) {
  private static final Set<String> WRITES_METADATA =
      Set.of(
          TableMetadataParser.class.getName() + ".internalWrite",
          BaseMetastoreTableOperations.class.getName() + ".writeNewMetadata");

  /**
   * Whether an attempt that failed like this cannot land later: the catalog said no, or the new
   * metadata file could not be written, as on a full disk, so that the catalog was never asked.
   * Iceberg has no exception of its own for the second, so only the stack tells.
   */
  static boolean isRefusal(Throwable reply) {
    return reply instanceof CleanableFailure
        || Stream.of(reply.getStackTrace())
            .map(frame -> frame.getClassName() + "." + frame.getMethodName())
            .anyMatch(WRITES_METADATA::contains);
  }

  boolean addsSnapshots() {
    return !proposal.snapshots().isEmpty();
  }

  boolean landedIn(TableView now) {
    return proposal.isIn().test(now);
  }

  /** Whether it did not land and never will. That it is absent proves neither. */
  boolean isLost(TableView table) {
    TableMetadata now = table.metadata();
    if (!addsSnapshots()) {
      // No file depends on the answer, and the change is decided afresh against the new version.
      return refused || !Objects.equals(base.metadataFileLocation(), now.metadataFileLocation());
    }
    Snapshot ours = proposal.snapshots().get(0);
    if (!Objects.equals(base.uuid(), now.uuid()) && base.uuid() != null) {
      return refused;
    } else if (ours.sequenceNumber() == 0) {
      // Version 1 has no sequence numbers. Had it landed and expired, it would have left a gap in
      // the history or, if it was rolled back first, lost its manifest list.
      return refused
          && now.snapshots().stream().noneMatch(other -> followsAGap(other, now))
          && table.io().newInputFile(ours.manifestListLocation()).exists();
    }
    // Only one snapshot ever gets a sequence number.
    return (refused && !hasMoved(now))
        || now.snapshots().stream()
            .anyMatch(
                other -> other.sequenceNumber() == ours.sequenceNumber() && !isSame(ours, other));
  }

  private boolean followsAGap(Snapshot other, TableMetadata now) {
    Long parent = other.parentId();
    return base.snapshot(other.snapshotId()) == null
        && parent != null
        && base.snapshot(parent) == null
        && now.snapshot(parent) == null;
  }

  /**
   * Whether an attempt that is neither found nor lost may have landed and expired, and so whether
   * its files may be gone. If not, it is merely still on its way.
   */
  boolean mayHaveExpired(TableMetadata now) {
    return addsSnapshots() && (refused || hasMoved(now));
  }

  /** Whether any snapshot has been added since its base. */
  private boolean hasMoved(TableMetadata now) {
    return now.lastSequenceNumber() != base.lastSequenceNumber()
        || now.snapshots().stream().anyMatch(other -> base.snapshot(other.snapshotId()) == null);
  }

  /**
   * Attempts may share a snapshot id, but never a manifest list, or the txnId that Delta has for
   * it.
   */
  static boolean isSame(Snapshot ours, @Nullable Snapshot other) {
    return other != null
        && (ours.manifestListLocation().equals(other.manifestListLocation())
            || DeltaOperations.txnIdOf(ours)
                .equals(Snapshots.summary(other).get(PastVersion.TXN_ID)));
  }
}
