package io.sinter.upkeep.vacuum;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.upkeep.files.RawManifests;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;

/** Finds the snapshots that keep purged values on disk. */
@Internal
public final class PurgeHoldouts {
  private final TableView table;
  private final ManifestCache manifests;
  private final Predicate<ContentFile<?>> isOld;
  private final Map<String, Boolean> byManifest = new ConcurrentHashMap<>();

  /** The test for a file that may hold such values is called from several threads. */
  public PurgeHoldouts(TableView table, ManifestCache manifests, Predicate<ContentFile<?>> isOld) {
    this.table = table;
    this.manifests = manifests;
    this.isOld = isOld;
  }

  /** Their ids, in the table's order. */
  public List<Long> snapshots() {
    List<Supplier<List<Long>>> looks = new ArrayList<>();
    for (Snapshot snapshot : table.metadata().snapshots()) {
      looks.add(() -> holds(snapshot) ? List.of(snapshot.snapshotId()) : List.of());
    }
    return manifests.ioParallelism().all(looks).stream().flatMap(List::stream).toList();
  }

  private boolean holds(Snapshot snapshot) {
    try {
      return RawManifests.list(table.io(), snapshot).stream().anyMatch(this::holds);
    } catch (RuntimeException unreadable) {
      // Nothing shows that it is free of them.
      return true;
    }
  }

  /**
   * Equality deletes hold the keys of deleted rows, and removed entries their least and greatest
   * values.
   */
  private boolean holds(ManifestFile manifest) {
    Boolean holds = byManifest.get(manifest.path());
    if (holds == null) {
      ManifestCache.Entries entries = manifests.read(table, List.of(manifest));
      holds =
          manifest.hasDeletedFiles()
              || Stream.<ContentFile<?>>concat(
                      entries.data().stream(),
                      entries.deletes().stream().filter(LiveFiles::isEquality))
                  .anyMatch(isOld);
      byManifest.put(manifest.path(), holds);
    }
    return holds;
  }
}
