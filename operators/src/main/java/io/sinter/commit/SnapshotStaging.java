package io.sinter.commit;

import io.sinter.commit.loop.FileChanges;
import io.sinter.commit.loop.PinnedOperations;
import io.sinter.commit.loop.SnapshotDiff;
import io.sinter.io.IoParallelism;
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
  private record Update(
      List<Object> signature,
      PinnedOperations pinned,
      SnapshotUpdate<?> update,
      LongConsumer validateFrom) {}

  private final PlanHeader plan;
  private final ManifestCache manifests;
  private final Map<String, List<Object>> inherited = new HashMap<>();
  private @Nullable Update last;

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
    // A rollback may bring back a file that needs a delete which the filtered manifests lack.
    signature.add(oldest); // guard: refilter
    forgetIfRenumbered(head); // guard: renumbered-manifests
    Update current =
        last != null && last.signature().equals(signature)
            ? last
            : build(real, head, change, signature);
    last = null;
    current.pinned().pin(head.table(), head.snapshot());
    // Everything up to the head has been validated here, so Iceberg's own check is empty.
    current.validateFrom().accept(head.snapshot().snapshotId());
    summary.forEach(current.update()::set);
    IoParallelism ioParallelism =
        mayDropUnasked(head, change, oldest) ? IoParallelism.NONE : manifests.ioParallelism();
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

  /** Iceberg records such a drop in a set that its filtering threads share without a lock. */
  private static boolean mayDropUnasked(BranchHead head, StepChange change, long oldest) {
    return head.files().deletes().stream()
        .takeWhile(file -> LiveFiles.sequence(file) < oldest)
        .anyMatch(file -> !change.removes(file));
  }

  /** Iceberg drops the deletes that are older than every data file that stays. */
  private static long oldestStaying(BranchHead head, StepChange change) {
    Set<String> removed = FileChanges.locations(change.files.removedData());
    return head.files().data().stream()
        .filter(file -> !removed.contains(file.location()))
        .mapToLong(LiveFiles::sequence)
        .findFirst()
        .orElse(Long.MAX_VALUE);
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
    rewrite.dataSequenceNumber(plan.sequenceNumber()); // guard: sequence-number
    return new Update(
        signature, pinned, rewrite.deleteWith(path -> {}), rewrite::validateFromSnapshot);
  }
}
