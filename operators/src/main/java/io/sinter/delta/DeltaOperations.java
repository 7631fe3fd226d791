package io.sinter.delta;

import io.sinter.Internal;
import io.sinter.delta.log.CommitRefusal;
import io.sinter.delta.log.LogDirectory;
import io.sinter.delta.replay.DeltaVersion;
import io.sinter.delta.replay.FollowedLog;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * The seam between the two formats: it lists a Delta table's live files, and commits. Not
 * thread-safe.
 */
@Internal
public final class DeltaOperations implements TableOperations {
  /** The table property that says that every file is fit for Iceberg, and in which version. */
  public static final String UNIFORM = "sinter.uniform";

  /** The tag of a file that was written to be fit for Iceberg. */
  public static final String COMPAT_TAG = "ICEBERG_COMPAT_VERSION";

  private static final String PROPOSED = "proposed-txn-id";

  private record Shown(DeltaVersion table, TableMetadata metadata) {}

  private final LogDirectory log;
  private final FollowedLog followed;
  private final Map<String, LogCommit> proposed = new HashMap<>();
  private final DeltaFileIO io;
  private Shown shown;

  public DeltaOperations(LogDirectory log, FollowedLog followed) {
    this.log = log;
    this.io = new DeltaFileIO(log);
    this.followed = followed;
    this.shown = show(followed.refresh(log));
  }

  private static Shown show(DeltaVersion table) {
    return new Shown(table, IcebergMetadata.of(table));
  }

  /** What {@link #current} shows. */
  public DeltaVersion version() {
    return shown.table();
  }

  @Override
  public TableMetadata current() {
    return shown.metadata();
  }

  @Override
  public TableMetadata refresh() {
    DeltaVersion now = followed.refresh(log);
    if (now.version() != version().version() || !now.tag().equals(version().tag())) {
      shown = show(now);
      io.forgetStaged();
    }
    return current();
  }

  /** The metadata to commit for actions that Iceberg has no words for. */
  public TableMetadata propose(LogCommit commit, String txnId) {
    proposed.clear();
    proposed.put(txnId, commit);
    return TableMetadata.buildFrom(current()).setProperties(Map.of(PROPOSED, txnId)).build();
  }

  /** The {@code txnId} under which a staged snapshot is committed. */
  public static String txnIdOf(Snapshot staged) {
    return UUID.nameUUIDFromBytes(staged.manifestListLocation().getBytes(StandardCharsets.UTF_8))
        .toString();
  }

  @Override
  public void commit(TableMetadata base, TableMetadata updated) {
    if (!current().metadataFileLocation().equals(base.metadataFileLocation())) {
      throw new CommitFailedException(
          "%s is not the version that was last read", base.metadataFileLocation());
    }
    byte[] bytes;
    Optional<String> baseTag;
    try {
      log.store().checkAtomicCommits(log.table());
      bytes = toActions(base, updated);
      baseTag = log.store().tag(base.metadataFileLocation());
    } catch (RuntimeException e) {
      throw new CommitRefusal(e);
    }
    // The next name is also free in a log that was deleted, or cleaned up to beyond it.
    boolean sameLog = true;
    sameLog &= baseTag.equals(Optional.of(version().tag())); // guard: same-log
    if (!sameLog || !log.store().putIfAbsent(log.commitFile(newSnapshotId()), bytes)) {
      throw new CommitFailedException("Another writer has committed version %d", newSnapshotId());
    }
  }

  private byte[] toActions(TableMetadata base, TableMetadata updated) {
    String txnId = updated.properties().get(PROPOSED);
    Snapshot head = updated.currentSnapshot();
    if (updated.refs().size() > 1) {
      throw SinterException.badInput(
          "Cannot commit to " + log.table() + ": a Delta table has no tags or branches");
    } else if (txnId != null) {
      return Objects.requireNonNull(proposed.get(txnId)).toBytes(txnId);
    } else if (head.snapshotId() == version().version()) {
      return PropertiesCommit.of(version(), base.properties(), updated.properties())
          .toBytes(UUID.randomUUID().toString());
    } else if (head.snapshotId() != newSnapshotId() || head.parentId() != version().version()) {
      throw new SinterException(
          Code.UNSUPPORTED_TABLE,
          "Cannot commit to " + log.table() + ": the change does not fit one Delta commit");
    }
    return SnapshotCommit.of(version(), head, io()).toBytes(txnIdOf(head));
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return ShownFiles.location(log, fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return DataLocations.of(version());
  }

  @Override
  public long newSnapshotId() {
    return version().version() + 1;
  }
}
