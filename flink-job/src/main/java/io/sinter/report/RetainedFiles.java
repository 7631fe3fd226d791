package io.sinter.report;

import io.sinter.catalog.TableView;
import io.sinter.report.ReportData.HeldFile;
import io.sinter.report.ReportData.Holder;
import io.sinter.report.ReportData.Retained;
import io.sinter.snapshot.ManifestCache;
import io.sinter.upkeep.vacuum.SnapshotHolders;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/** Finds the files that have left a branch's head, and which snapshots still hold them. */
final class RetainedFiles {
  /** Each costs the read of a manifest list, and a streaming table has thousands. */
  private static final int MAX_SNAPSHOTS = 500;

  private static final int MAX_LISTED_FILES = 1000;
  private static final Comparator<Snapshot> NEWEST_FIRST =
      Comparator.comparingLong(Snapshot::sequenceNumber)
          .thenComparingLong(Snapshot::timestampMillis)
          .reversed();

  private static final class Held {
    private final String location;
    private final long bytes;
    private final long newestSnapshotId;
    private final List<String> refs = new ArrayList<>();
    private int snapshots;
    private @Nullable Long replacedBy;

    Held(ContentFile<?> file, long newestSnapshotId) {
      this.location = file.location();
      this.bytes = file.fileSizeInBytes();
      this.newestSnapshotId = newestSnapshotId;
    }
  }

  private final TableView table;
  private final Map<String, Set<Long>> keptFor;
  private final ManifestCache manifests;
  private final BiConsumer<Snapshot, RuntimeException> failures;
  private final Consumer<String> notes;
  private final Map<String, Held> byLocation = new HashMap<>();
  private final Map<String, List<Held>> byManifest = new HashMap<>();
  private Set<String> live = Set.of();

  RetainedFiles(
      TableView table,
      Instant now,
      ManifestCache manifests,
      BiConsumer<Snapshot, RuntimeException> failures,
      Consumer<String> notes) {
    this.table = table;
    this.keptFor = SnapshotHolders.of(table.metadata(), now);
    this.manifests = manifests;
    this.failures = failures;
    this.notes = notes;
  }

  /** Measures once. The commits are Sinter's, to which files are attributed. */
  Retained measure(@Nullable Snapshot head, List<Snapshot> commits) {
    List<Holder> holders = new ArrayList<>();
    if (head != null && readHead(head)) {
      for (Snapshot snapshot : snapshotsToRead(commits)) {
        try {
          hold(snapshot, holders);
          attribute(snapshot, commits);
        } catch (RuntimeException e) {
          failures.accept(snapshot, e);
        }
      }
    }
    List<Held> all =
        byLocation.values().stream()
            .filter(held -> held.snapshots > 0)
            .sorted(
                Comparator.<Held>comparingLong(held -> -held.bytes)
                    .thenComparing(held -> held.location))
            .toList();
    return new Retained(
        all.size(),
        bytes(all.stream()),
        bytes(all.stream().filter(held -> held.replacedBy != null)),
        holders,
        all.stream().limit(MAX_LISTED_FILES).map(RetainedFiles::describe).toList());
  }

  private boolean readHead(Snapshot head) {
    try {
      live =
          files(manifests.read(table, head)).map(ContentFile::location).collect(Collectors.toSet());
      ManifestCache.list(table, head)
          .forEach(manifest -> byManifest.put(manifest.path(), List.of()));
      return true;
    } catch (RuntimeException e) {
      failures.accept(head, e);
      return false;
    }
  }

  /** Tags and branches, then the snapshots that each commit started from, then the newest. */
  private List<Snapshot> snapshotsToRead(List<Snapshot> commits) {
    Set<Snapshot> all = new LinkedHashSet<>();
    Stream.concat(
            table.metadata().refs().values().stream().map(ref -> ref.snapshotId()),
            commits.stream().map(Snapshot::parentId).filter(Objects::nonNull))
        .map(table.metadata()::snapshot)
        .filter(Objects::nonNull)
        .forEach(all::add);
    table.metadata().snapshots().stream().sorted(NEWEST_FIRST).forEach(all::add);
    if (all.size() > MAX_SNAPSHOTS) {
      notes.accept(
          "Retained storage covers %d of %d snapshots, so there may be more."
              .formatted(MAX_SNAPSHOTS, all.size()));
    }
    return all.stream().limit(MAX_SNAPSHOTS).sorted(NEWEST_FIRST).toList();
  }

  private void hold(Snapshot snapshot, List<Holder> holders) {
    Set<Held> files = retainedAt(snapshot);
    List<String> refs =
        table.metadata().refs().entrySet().stream()
            .filter(ref -> ref.getValue().snapshotId() == snapshot.snapshotId())
            .map(ref -> (ref.getValue().isTag() ? "tag " : "branch ") + ref.getKey())
            .sorted()
            .toList();
    for (Held held : files) {
      held.snapshots++;
      held.refs.addAll(refs);
    }
    if (!files.isEmpty()) {
      holders.add(
          new Holder(
              snapshot.snapshotId(),
              snapshot.sequenceNumber(),
              snapshot.timestampMillis(),
              refs,
              keptFor.keySet().stream()
                  .filter(
                      name -> keptFor.getOrDefault(name, Set.of()).contains(snapshot.snapshotId()))
                  .toList(),
              files.size(),
              bytes(files.stream())));
    }
  }

  /** What a commit replaced is what its parent holds and it does not. */
  private void attribute(Snapshot parent, List<Snapshot> commits) {
    for (Snapshot commit : commits) {
      if (Objects.equals(commit.parentId(), parent.snapshotId())) {
        Set<Held> replaced = retainedAt(parent);
        replaced.removeAll(retainedAt(commit));
        replaced.forEach(held -> held.replacedBy = commit.snapshotId());
      }
    }
  }

  /** A set, because several deletion vectors may share one file. */
  private Set<Held> retainedAt(Snapshot snapshot) {
    List<ManifestFile> listed = ManifestCache.list(table, snapshot);
    // Reading the new ones together overlaps their requests, and leaves each in the cache.
    manifests.read(
        table, listed.stream().filter(each -> !byManifest.containsKey(each.path())).toList());
    Set<Held> files = new HashSet<>();
    for (ManifestFile manifest : listed) {
      files.addAll(
          byManifest.computeIfAbsent(manifest.path(), path -> retainedIn(manifest, snapshot)));
    }
    return files;
  }

  private List<Held> retainedIn(ManifestFile manifest, Snapshot snapshot) {
    return files(manifests.read(table, List.of(manifest)))
        .filter(file -> !live.contains(file.location()))
        .map(
            file ->
                byLocation.computeIfAbsent(
                    file.location(), key -> new Held(file, snapshot.snapshotId())))
        .toList();
  }

  private static Stream<ContentFile<?>> files(ManifestCache.Entries entries) {
    return Stream.concat(entries.data().stream(), entries.deletes().stream());
  }

  private static long bytes(Stream<Held> files) {
    return files.mapToLong(held -> held.bytes).sum();
  }

  private static HeldFile describe(Held held) {
    return new HeldFile(
        held.location,
        held.bytes,
        held.replacedBy,
        held.snapshots,
        held.newestSnapshotId,
        held.refs);
  }
}
