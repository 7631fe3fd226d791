package io.sinter.commit.loop;

import io.sinter.catalog.TableView;
import io.sinter.io.IoParallelism;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.Receipt;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.RewriteManifests;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableOperations;
import org.jspecify.annotations.Nullable;

/**
 * Leaves other writers nothing to merge among the manifests of a spec whose source was dropped.
 *
 * <p>An append or an upsert merges any two small manifests of an old spec. On such a spec Iceberg
 * 1.10.0 then fails, and later versions lose the partition values. So a commit that writes one of
 * these manifests ends with a snapshot that merges them, and changes no file.
 */
final class DroppedSourceManifests {
  private DroppedSourceManifests() {}

  /** The snapshot to follow the staged ones, which the table already has, or null for none. */
  static @Nullable Snapshot merge(
      TableOperations real, TableView table, List<Snapshot> staged, ManifestCache manifests) {
    List<List<ManifestFile>> groups = mergeable(table, staged);
    if (groups.isEmpty()) {
      return null;
    }
    Snapshot parent = staged.get(staged.size() - 1);
    // Iceberg rewrites the manifests of main only. The snapshot itself names no branch.
    PinnedOperations pinned = new PinnedOperations(real, table.asMain(parent), parent);
    RewriteManifests rewrite = pinned.table().rewriteManifests();
    rewrite.set(Receipt.OPERATION, "merge-manifests");
    ManifestSorter sorter =
        new ManifestSorter(
            table,
            manifests.ioParallelism(),
            List.of(),
            () -> real.metadataFileLocation(UUID.randomUUID() + "-m0.avro"));
    for (List<ManifestFile> group : groups) {
      group.forEach(rewrite::deleteManifest);
      sorter.rewrite(group).forEach(rewrite::addManifest);
    }
    Snapshot merged = pinned.apply(rewrite, IoParallelism.NONE);
    new SnapshotDiff(table, parent, merged, manifests).checkNoChange();
    return merged;
  }

  private static List<List<ManifestFile>> mergeable(TableView table, List<Snapshot> staged) {
    Set<ManifestKind> written = new HashSet<>();
    for (Snapshot snapshot : staged) {
      ManifestCache.list(table, snapshot).stream()
          .filter(manifest -> Objects.equals(manifest.snapshotId(), snapshot.snapshotId()))
          .filter(manifest -> table.hasDroppedSource(manifest.partitionSpecId()))
          .forEach(manifest -> written.add(ManifestKind.of(manifest)));
    }
    if (written.isEmpty()) {
      return List.of();
    }
    long targetBytes = ManifestSorter.targetBytes(table);
    Map<ManifestKind, List<ManifestFile>> small = new LinkedHashMap<>();
    for (ManifestFile manifest : ManifestCache.list(table, staged.get(staged.size() - 1))) {
      if (written.contains(ManifestKind.of(manifest))
          && (manifest.hasAddedFiles() || manifest.hasExistingFiles())
          && manifest.length() < targetBytes
          && ManifestSorter.canRewrite(manifest)) {
        small.computeIfAbsent(ManifestKind.of(manifest), key -> new ArrayList<>()).add(manifest);
      }
    }
    return small.values().stream().filter(group -> group.size() > 1).toList();
  }
}
