package io.sinter.commit;

import io.sinter.commit.loop.FileChanges;
import io.sinter.commit.loop.PinnedOperations;
import io.sinter.commit.loop.SnapshotDiff;
import io.sinter.io.IoParallelism;
import io.sinter.snapshot.IndexedFile;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.task.PlanHeader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.jspecify.annotations.Nullable;

/**
 * Has Iceberg write the manifests of a change, without committing them. While the change stays the
 * same the update is reused, with the manifests that it filtered, so a retry is quick.
 */
final class SnapshotStaging {
  /** Those of a commit or two by others. It is quicker to look at them in turn than with a pool. */
  private static final int FEW_MANIFESTS = 4;

  private record Update(
      List<Object> signature,
      PinnedOperations pinned,
      SnapshotUpdate<?> update,
      LongConsumer validateFrom) {}

  private final PlanHeader plan;
  private final ManifestCache manifests;
  private final Map<String, List<Object>> inherited = new HashMap<>();
  private @Nullable Update last;
  private @Nullable SnapshotDiff lastDiff;

  SnapshotStaging(PlanHeader plan, ManifestCache manifests) {
    this.plan = plan;
    this.manifests = manifests;
  }

  Snapshot stage(
      TableOperations real, BranchHead head, StepChange change, Map<String, String> summary) {
    TableMetadata metadata = head.table().metadata();
    long oldest = oldestStaying(head, change);
    List<Object> signature = new ArrayList<>();
    signature.addAll(
        List.of(change.signature(), metadata.currentSchemaId(), metadata.specsById().keySet()));
    // On a Delta table the id is the next version.
    signature.add(head.table().isDelta() ? head.snapshot().snapshotId() : 0);
    // A rollback may bring back a file that needs a delete which the filtered manifests lack.
    signature.add(oldest); // guard: refilter
    long unseen =
        ManifestCache.list(head.table(), head.snapshot()).stream()
            .filter(manifest -> !inherited.containsKey(manifest.path()))
            .count();
    forgetIfRenumbered(head); // guard: renumbered-manifests
    Update current =
        last != null && last.signature().equals(signature)
            ? last
            : build(real, head, change, signature);
    boolean quick = current.equals(last) && unseen <= FEW_MANIFESTS;
    last = null;
    current.pinned().pin(head.table(), head.snapshot());
    // Everything up to the head has been validated here, so Iceberg's own check is empty.
    current.validateFrom().accept(head.snapshot().snapshotId());
    summary.forEach(current.update()::set);
    IoParallelism ioParallelism =
        quick || mayDropUnasked(head, change, oldest)
            ? IoParallelism.NONE
            : manifests.ioParallelism();
    Snapshot snapshot = current.pinned().apply(current.update(), ioParallelism);
    last = current;
    return snapshot;
  }

  /**
   * An update remembers manifests by path. The first commit after an upgrade gives those same
   * manifests their row ids, and an update that remembers them without would hand out new ones.
   */
  private void forgetIfRenumbered(BranchHead head) {
    for (ManifestFile manifest : ManifestCache.list(head.table(), head.snapshot())) {
      List<Object> now = SnapshotDiff.identity(manifest);
      List<Object> before = inherited.put(manifest.path(), now);
      if (before != null && !before.equals(now)) {
        last = null;
      }
    }
  }

  /** Reads a staged snapshot back, but for the manifests that the last attempt wrote too. */
  SnapshotDiff diff(BranchHead head, Snapshot staged) {
    lastDiff = new SnapshotDiff(head.table(), head.snapshot(), staged, manifests, lastDiff);
    return lastDiff;
  }

  /** Iceberg records such a drop in a set that its filtering threads share without a lock. */
  private static boolean mayDropUnasked(BranchHead head, StepChange change, long oldest) {
    long[] older = {0};
    head.index().forEachDelete(file -> older[0] += file.sequence() < oldest ? 1 : 0);
    return older[0]
        > change.files.removedDeletes().stream()
            .filter(f -> LiveFiles.sequence(f) < oldest)
            .count();
  }

  /** Iceberg drops the deletes that are older than every data file that stays. */
  private static long oldestStaying(BranchHead head, StepChange change) {
    Set<Long> removed = IndexedFile.hashes(FileChanges.locations(change.files.removedData()));
    long[] oldest = {Long.MAX_VALUE};
    head.index()
        .forEachData(
            file -> {
              if (file.sequence() < oldest[0] && !removed.contains(file.dataFile())) {
                oldest[0] = file.sequence();
              }
            });
    return oldest[0];
  }

  private Update build(
      TableOperations real, BranchHead head, StepChange change, List<Object> signature) {
    PinnedOperations pinned = new PinnedOperations(real, head.table(), head.snapshot());
    String branch = plan.policy().branch();
    if (change.visible) {
      RowDelta delta = change.files.asRowDelta(pinned.table()).toBranch(branch);
      return new Update(
          signature, pinned, delta.deleteWith(path -> {}), delta::validateFromSnapshot);
    }
    RewriteFiles rewrite = change.files.asRewrite(pinned.table()).toBranch(branch);
    if (!change.takesNewSequence) {
      rewrite.dataSequenceNumber(plan.sequenceNumber()); // guard: sequence-number
    }
    return new Update(
        signature, pinned, rewrite.deleteWith(path -> {}), rewrite::validateFromSnapshot);
  }
}
