package io.sinter.commit.publish;

import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.FingerprintSet;
import io.sinter.snapshot.IndexedFile;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.PublicationGap;
import io.sinter.snapshot.SnapshotIndex;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;

/**
 * The entries in which a publication differs from the target's head. A file that both have, but
 * under other numbers, is restated: were it removed and added, an engine's expiry would delete it,
 * and a streaming reader would see its rows again.
 */
final class TargetChange {
  private final PublishedFiles wanted;
  private final FingerprintSet inTarget;
  private final FingerprintSet inPublication;
  private final Set<Long> restated = new HashSet<>();
  private final List<ContentFile<?>> removed = new ArrayList<>();
  private final FileTotals added = new FileTotals();
  private final FileTotals total = new FileTotals();

  TargetChange(SnapshotIndex target, SnapshotIndex source, PublishedFiles wanted) {
    this.wanted = wanted;
    this.inTarget = FingerprintSet.of(target.files());
    this.inPublication = FingerprintSet.of(source.files().filter(wanted::shares));
    Map<String, ContentFile<?>> leaving = byId(target.load(file -> !stays(file)));
    Set<Long> named = new HashSet<>();
    target.files().filter(file -> !stays(file)).forEach(file -> named.add(file.dataFile()));
    byId(source.load(file -> named.contains(file.dataFile()) && arrives(file)))
        .forEach(
            (id, file) -> {
              if (leaving.remove(id) != null) {
                restated.add(IndexedFile.fingerprint(file));
              }
            });
    removed.addAll(leaving.values());
    source.files().filter(wanted::shares).forEach(total::add);
    source.files().filter(this::isAdded).forEach(added::add);
    wanted.written().forEach(total::add);
    wanted.written().forEach(added::add);
  }

  private static Map<String, ContentFile<?>> byId(ManifestCache.Entries entries) {
    Map<String, ContentFile<?>> files = new LinkedHashMap<>();
    entries.data().forEach(file -> files.put(file.location(), file));
    entries.deletes().forEach(file -> files.put(ApplicableDeletes.id(file), file));
    return files;
  }

  /** Of an entry of the target. */
  boolean stays(IndexedFile file) {
    return inPublication.has(file);
  }

  private boolean arrives(IndexedFile file) {
    return wanted.shares(file) && !inTarget.has(file);
  }

  /** Of an entry of the source. */
  boolean isAdded(IndexedFile file) {
    return arrives(file) && !isRestated(file);
  }

  /** Of an entry of the source. */
  boolean isRestated(IndexedFile file) {
    return restated.contains(file.fingerprint());
  }

  /** Without their columns' bounds, which may hold values that were purged. */
  List<ContentFile<?>> removed() {
    return removed;
  }

  List<ContentFile<?>> written() {
    return wanted.written();
  }

  /** Readers of changes pass over a replace, and take every file of an append for new rows. */
  String operation(PublicationGap gap) {
    List<Snapshot> changes = gap.pending().stream().filter(PublicationGap::changesRows).toList();
    if (gap.unbroken() && changes.isEmpty()) {
      return DataOperations.REPLACE;
    } else if (removed.isEmpty() && added.deleteFiles() == 0) {
      return DataOperations.APPEND;
    }
    boolean onlyDeletes =
        gap.unbroken()
            && added.dataFiles() == 0
            && changes.stream().allMatch(each -> DataOperations.DELETE.equals(each.operation()));
    return onlyDeletes ? DataOperations.DELETE : DataOperations.OVERWRITE;
  }

  /** The counts that Iceberg puts in a snapshot's summary. */
  Map<String, String> summary() {
    FileTotals gone = new FileTotals();
    removed.forEach(gone::add);
    return FileTotals.summary(added, gone, total);
  }
}
