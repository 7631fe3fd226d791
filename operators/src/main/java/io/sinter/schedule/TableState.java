package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.options.TablePolicy;
import io.sinter.plan.CompactionDebt;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.StagedWapBatch;
import io.sinter.snapshot.TableSupportCheck;
import io.sinter.task.FileSizeLimits;
import java.time.Instant;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * One look at a table. Taking it writes nothing.
 *
 * @param head null if the table is empty
 */
@Internal
public record TableState(
    TableView table,
    TablePolicy policy,
    @Nullable Snapshot head,
    LiveFiles files,
    ReceiptHistory history,
    Instant now) {

  public static TableState of(
      TableView table, TablePolicy policy, ManifestCache manifests, Instant now) {
    Snapshot head = table.head(policy.branch());
    LiveFiles files = LiveFiles.at(table, head, manifests);
    TableSupportCheck.check(table, files);
    return new TableState(table, policy, head, files, ReceiptHistory.of(table.metadata()), now);
  }

  /** When min-commit-interval lets the continuous job start another plan. */
  public Instant nextPlanAt() {
    return history.lastCommitTime().orElse(Instant.EPOCH).plus(policy.minCommitInterval());
  }

  /** The batch of write-audit-publish that a commit to this branch must wait for. */
  public Optional<StagedWapBatch> stagedOn(String branch) {
    return StagedWapBatch.on(table.metadata(), branch, policy, now);
  }

  public CompactionDebt debt() {
    return CompactionDebt.of(
        files, new FileSizeLimits(policy.targetFileBytes()), history.timeline());
  }
}
