package io.sinter.commit.loop;

import static io.sinter.commit.loop.FileChanges.locations;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.Partition;
import io.sinter.task.Outcome.FileCounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.ManifestFileUtil;
import org.jspecify.annotations.Nullable;

/** What a staged snapshot really does, read back from the manifests in which it differs. */
@Internal
public final class SnapshotDiff {
  private final List<DataFile> removedData = new ArrayList<>();
  private final List<DataFile> addedData = new ArrayList<>();
  private final List<DeleteFile> removedDeletes = new ArrayList<>();
  private final List<DeleteFile> addedDeletes = new ArrayList<>();

  private final RewrittenManifests rewritten;

  /** The manifests whose bounds cover their live files. */
  private final Set<String> bounded;

  /** Throws if a file that stays is not listed as it was, or if a scan could miss one. */
  public SnapshotDiff(TableView table, Snapshot parent, Snapshot staged, ManifestCache manifests) {
    this(table, parent, staged, manifests, null);
  }

  /** The same, taking over what an earlier attempt of the commit found in the same manifests. */
  public SnapshotDiff(
      TableView table,
      Snapshot parent,
      Snapshot staged,
      ManifestCache manifests,
      @Nullable SnapshotDiff earlier) {
    List<ManifestFile> before = ManifestCache.list(table, parent);
    List<ManifestFile> after = ManifestCache.list(table, staged);
    Map<Boolean, List<ManifestFile>> copying =
        without(after, before).stream()
            .collect(Collectors.partitioningBy(ManifestFile::hasExistingFiles));
    this.bounded = earlier == null ? new HashSet<>() : earlier.bounded;
    this.rewritten =
        RewrittenManifests.compare(
            table,
            without(before, after),
            copying.getOrDefault(true, List.of()),
            manifests,
            earlier == null ? null : earlier.rewritten);
    ManifestCache.Entries old = rewritten.before();
    ManifestCache.Entries fresh = manifests.read(table, copying.getOrDefault(false, List.of()));
    fresh.data().addAll(rewritten.after().data());
    fresh.deletes().addAll(rewritten.after().deletes());
    compare(old.data(), fresh.data(), DataFile::location, removedData, addedData);
    compare(old.deletes(), fresh.deletes(), ApplicableDeletes::id, removedDeletes, addedDeletes);
    List<ManifestFile> written =
        after.stream().filter(m -> Objects.equals(m.snapshotId(), staged.snapshotId())).toList();
    checkBounds(table, written, manifests); // guard: partition-bounds
  }

  /**
   * A scan skips a manifest whose bounds exclude its filter. So does a writer that checks whether
   * the files it read have been removed.
   */
  private void checkBounds(TableView table, List<ManifestFile> written, ManifestCache manifests) {
    for (ManifestFile manifest : ManifestCache.withLiveFiles(written)) {
      if (!bounded.contains(manifest.path())) {
        checkLiveBounds(table, manifest, manifests);
        bounded.add(manifest.path());
      }
    }
    Map<Boolean, List<ManifestFile>> removing =
        written.stream()
            .filter(ManifestFile::hasDeletedFiles)
            .collect(Collectors.partitioningBy(m -> m.content() == ManifestContent.DATA));
    checkCovered(table, removedData, removing.getOrDefault(true, List.of()));
    checkCovered(table, removedDeletes, removing.getOrDefault(false, List.of()));
  }

  static void checkLiveBounds(TableView table, ManifestFile manifest, ManifestCache manifests) {
    List<ManifestFile> one = List.of(manifest);
    for (Partition partition : manifests.index(table, one).get(0).partitions()) {
      if (!covers(table, manifest, partition)) {
        var live = manifests.read(table, one, file -> file.partition().equals(partition));
        throw outOfBounds(live.data().isEmpty() ? live.deletes().get(0) : live.data().get(0));
      }
    }
  }

  private static void checkCovered(
      TableView table, List<? extends ContentFile<?>> files, List<ManifestFile> manifests) {
    Set<Partition> seen = new HashSet<>();
    for (ContentFile<?> file : files) {
      Partition partition = Partition.of(file);
      if (seen.add(partition)
          && manifests.stream().noneMatch(manifest -> covers(table, manifest, partition))) {
        throw outOfBounds(file);
      }
    }
  }

  private static SinterException outOfBounds(ContentFile<?> file) {
    return refusal("list " + file.location() + " outside the partition bounds of its manifest");
  }

  private static boolean covers(TableView table, ManifestFile manifest, Partition partition) {
    PartitionSpec spec = table.spec(partition.specId());
    return manifest.partitionSpecId() == partition.specId()
        && (spec.isUnpartitioned()
            || ManifestFileUtil.canContainAny(
                manifest, List.of(partition.tuple(spec)), table::spec));
  }

  private static List<ManifestFile> without(List<ManifestFile> all, List<ManifestFile> others) {
    Set<List<Object>> excluded = new HashSet<>();
    others.forEach(manifest -> excluded.add(identity(manifest)));
    return all.stream().filter(manifest -> !excluded.contains(identity(manifest))).toList();
  }

  /** A manifest's path, and what its entries inherit from the manifest list. */
  public static List<Object> identity(ManifestFile manifest) {
    return List.of(
        manifest.path(), manifest.sequenceNumber(), Optional.ofNullable(manifest.firstRowId()));
  }

  private static <F extends ContentFile<F>> void compare(
      List<F> old, List<F> fresh, Function<F, String> id, List<F> removed, List<F> added) {
    // A damaged table may list a file more than once.
    Map<String, List<F>> unmatched = new HashMap<>();
    old.forEach(
        file -> unmatched.computeIfAbsent(id.apply(file), key -> new ArrayList<>(1)).add(file));
    for (F file : fresh) {
      List<F> entries = unmatched.get(id.apply(file));
      if (entries == null || entries.isEmpty()) {
        added.add(file);
      } else if (!removeMatch(entries, file)) {
        throw refusal("renumber or alter " + file.location());
      }
    }
    unmatched.values().forEach(removed::addAll);
  }

  private static <F extends ContentFile<F>> boolean removeMatch(List<F> entries, F file) {
    for (int i = 0; i < entries.size(); i++) {
      if (isUnchanged(entries.get(i), file)) {
        entries.remove(i);
        return true;
      }
    }
    return false;
  }

  /** Files from before an upgrade to version 3 get their row ids from the next commit. */
  private static boolean isUnchanged(ContentFile<?> was, ContentFile<?> now) {
    return LiveFiles.sequence(was) == LiveFiles.sequence(now)
        && Objects.equals(was.fileSequenceNumber(), now.fileSequenceNumber())
        && (was.firstRowId() == null || was.firstRowId().equals(now.firstRowId()))
        && was.content() == now.content()
        && was.recordCount() == now.recordCount()
        && Objects.equals(was.equalityFieldIds(), now.equalityFieldIds())
        && Objects.equals(target(was), target(now))
        && Partition.of(was).equals(Partition.of(now));
  }

  private static @Nullable String target(ContentFile<?> file) {
    return file instanceof DeleteFile delete
        ? ContentFileUtil.referencedDataFileLocation(delete)
        : null;
  }

  /**
   * Throws unless it makes these changes, and no others to data files. Returns the delete files
   * that it drops beyond them.
   */
  public List<DeleteFile> check(FileChanges asked) {
    if (!locations(removedData).equals(locations(asked.removedData()))
        || !locations(addedData).equals(locations(asked.addedData()))
        || addedData.size() != asked.addedData().size()) {
      throw refusal("change other data files than were asked for");
    }
    Set<String> toRemove = ids(asked.removedDeletes());
    Set<String> toAdd = ids(asked.addedDeletes());
    if (!ids(removedDeletes).containsAll(toRemove)
        || !ids(addedDeletes).equals(toAdd)
        || addedDeletes.size() != toAdd.size()) {
      throw refusal("change other delete files than were asked for");
    }
    List<DeleteFile> unasked =
        removedDeletes.stream()
            .filter(file -> !toRemove.contains(ApplicableDeletes.id(file)))
            .toList();
    // Removing a location removes each of its entries, even one that the caller has not seen.
    if (removedData.size() > asked.removedData().size()
        || removedDeletes.size() - unasked.size() > asked.removedDeletes().size()) {
      throw refusal("remove a file that is listed twice");
    }
    return unasked;
  }

  public void checkNoChange() {
    if (!counts().equals(FileCounts.NONE)) {
      throw refusal("add or remove files where it was to merge manifests");
    }
  }

  private static Set<String> ids(List<DeleteFile> files) {
    return files.stream().map(ApplicableDeletes::id).collect(Collectors.toSet());
  }

  public FileCounts counts() {
    return new FileCounts(
        removedData.size(), addedData.size(), removedDeletes.size(), addedDeletes.size());
  }

  private static SinterException refusal(String effect) {
    return new SinterException(
        Code.COMMIT_REJECTED, "Refused to commit a snapshot that would " + effect);
  }
}
