package io.sinter.actions;

import io.sinter.catalog.TableView;
import io.sinter.flink.pass.PassRunner;
import io.sinter.upkeep.files.FileKind;
import io.sinter.upkeep.vacuum.SnapshotExpiry;
import java.time.Instant;
import java.util.Set;
import org.apache.iceberg.Table;
import org.apache.iceberg.actions.ExpireSnapshots;
import org.apache.iceberg.actions.ImmutableExpireSnapshots;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The first half of a vacuum, with the table's own retention by default. */
final class ExpireSnapshotsAction
    extends FileDeletingAction<ExpireSnapshots, ExpireSnapshots.Result, SnapshotExpiry>
    implements ExpireSnapshots {
  private static final Logger LOG = LoggerFactory.getLogger(ExpireSnapshotsAction.class);

  ExpireSnapshotsAction(ActionContext context, Table table) {
    super(context, table);
  }

  @Override
  ExpireSnapshots self() {
    return this;
  }

  @Override
  public ExpireSnapshots expireSnapshotId(long snapshotId) {
    return set(expiry -> expiry.expire(snapshotId));
  }

  @Override
  public ExpireSnapshots expireOlderThan(long timestampMillis) {
    return set(expiry -> expiry.olderThan(Instant.ofEpochMilli(timestampMillis)));
  }

  @Override
  public ExpireSnapshots retainLast(int snapshots) {
    return set(expiry -> expiry.retainLast(snapshots));
  }

  @Override
  public ExpireSnapshots cleanExpiredMetadata(boolean clean) {
    return set(expiry -> expiry.cleanMetadata(clean));
  }

  @Override
  Result run(PassRunner passRunner, TableView table) {
    // Spark's one option only tunes Spark, so it is taken and has no effect.
    checkedOptions(Set.of("stream-results"));
    SnapshotExpiry.Result result =
        configured(new SnapshotExpiry(target(passRunner, table))).deleteWith(fileDeleter()).run();
    result.warnings().forEach(warning -> LOG.warn("{}: {}", table, warning));
    return ImmutableExpireSnapshots.Result.builder()
        .deletedDataFilesCount(result.count(FileKind.DATA))
        .deletedPositionDeleteFilesCount(result.count(FileKind.POSITION_DELETES))
        .deletedEqualityDeleteFilesCount(result.count(FileKind.EQUALITY_DELETES))
        .deletedManifestsCount(result.count(FileKind.MANIFEST))
        .deletedManifestListsCount(result.count(FileKind.MANIFEST_LIST))
        .deletedStatisticsFilesCount(result.count(FileKind.STATISTICS))
        .build();
  }
}
