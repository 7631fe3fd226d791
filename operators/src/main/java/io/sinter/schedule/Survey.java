package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.options.Policy;
import io.sinter.plan.Debt;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.Manifests;
import io.sinter.snapshot.StagedBatch;
import io.sinter.snapshot.Supported;
import io.sinter.task.FileSizes;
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
public record Survey(
    TableView table,
    Policy policy,
    @Nullable Snapshot head,
    LiveFiles files,
    History history,
    Instant now) {

  public static Survey of(TableView table, Policy policy, Manifests manifests, Instant now) {
    Snapshot head = table.head(policy.branch());
    LiveFiles files = LiveFiles.at(table, head, manifests);
    Supported.check(table, files);
    return new Survey(table, policy, head, files, History.of(table.metadata()), now);
  }

  /** When min-commit-interval lets the continuous job start another plan. */
  public Instant nextPlanAt() {
    return history.lastCommitTime().orElse(Instant.EPOCH).plus(policy.minCommitInterval());
  }

  /** The batch of write-audit-publish that a commit to this branch must wait for. */
  public Optional<StagedBatch> stagedOn(String branch) {
    return StagedBatch.on(table.metadata(), branch, policy, now);
  }

  public Debt debt() {
    return Debt.of(files, new FileSizes(policy.targetFileBytes()), history.timeline());
  }
}
