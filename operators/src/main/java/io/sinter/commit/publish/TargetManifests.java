package io.sinter.commit.publish;

import io.sinter.catalog.TableView;
import io.sinter.commit.loop.ManifestKind;
import io.sinter.commit.loop.ManifestSorter;
import io.sinter.commit.loop.SnapshotAssembly.Listed;
import io.sinter.format.avro.AvroCopy;
import io.sinter.io.IoParallelism;
import io.sinter.snapshot.IndexedFile;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestIndex;
import io.sinter.snapshot.SnapshotIndex;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.OutputFile;

/** Writes the manifests that a change of the target touches, and merges small ones by tier. */
final class TargetManifests {
  private static final int STATUS_ADDED = 1;

  /** Fewer small manifests of a kind than this are left as they are. */
  private static final int MIN_MERGED = 8;

  /** Removing one entry copies its whole manifest, so this bounds what a small change costs. */
  private static final int MAX_ENTRIES = 4000;

  private final TableOperations real;
  private final TableView table;
  private final long snapshotId;
  private final ManifestSorter sorter;
  private final List<ManifestFile> kept = new ArrayList<>();
  private final List<Listed> written = new ArrayList<>();

  TargetManifests(
      TableOperations real, TableView table, IoParallelism ioParallelism, long snapshotId) {
    this.real = real;
    this.table = table;
    this.snapshotId = snapshotId;
    this.sorter =
        new ManifestSorter(table, ioParallelism, List.of(), this::newLocation, MAX_ENTRIES);
  }

  List<ManifestFile> kept() {
    return kept;
  }

  List<Listed> written() {
    return written;
  }

  /**
   * Writes them.
   *
   * @param sequenceNumber of the source's snapshot, which the plan's files take
   */
  void write(SnapshotIndex target, SnapshotIndex source, TargetChange change, long sequenceNumber) {
    Map<ManifestFile, ManifestIndex> touched = target.manifests();
    touched.forEach(
        (manifest, index) -> {
          if (ManifestSorter.canRewrite(manifest)
              && manifest.addedRowsCount() != null
              && !manifest.hasDeletedFiles()
              && index.files().stream().allMatch(change::stays)) {
            kept.add(manifest);
          }
        });
    kept.removeAll(toMerge());
    kept.forEach(touched::remove);
    Map<ManifestFile, ManifestIndex> sources = source.manifests();
    copy(touched, change::stays).forEach(manifest -> written.add(new Listed(manifest)));
    copy(sources, change::isRestated).forEach(manifest -> written.add(new Listed(manifest)));
    try {
      for (ManifestFile manifest : copy(sources, change::isAdded)) {
        written.add(asAdded(manifest));
      }
      writeOwn(change, sequenceNumber);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As with data files, a manifest joins only if it is not much larger than the smaller ones. */
  private List<ManifestFile> toMerge() {
    long targetBytes = ManifestSorter.targetBytes(table);
    List<ManifestFile> merged = new ArrayList<>();
    for (List<ManifestFile> group :
        kept.stream()
            .filter(manifest -> manifest.length() < targetBytes)
            .filter(each -> each.addedFilesCount() + each.existingFilesCount() < MAX_ENTRIES / 2)
            .sorted(Comparator.comparingLong(ManifestFile::length))
            .collect(Collectors.groupingBy(ManifestKind::of))
            .values()) {
      int count = 1;
      for (long bytes = group.get(0).length();
          count < group.size() && group.get(count).length() <= 2 * bytes;
          count++) {
        bytes += group.get(count).length();
      }
      merged.addAll(group.subList(0, count >= MIN_MERGED ? count : 0));
    }
    return merged;
  }

  private List<ManifestFile> copy(
      Map<ManifestFile, ManifestIndex> manifests, Predicate<IndexedFile> chosen) {
    Map<ManifestKind, List<ManifestFile>> groups = new LinkedHashMap<>();
    manifests.forEach(
        (manifest, index) -> {
          if (index.files().stream().anyMatch(chosen)) {
            groups
                .computeIfAbsent(ManifestKind.of(manifest), key -> new ArrayList<>())
                .add(manifest);
          }
        });
    BiPredicate<ManifestFile, Integer> entries =
        (manifest, place) ->
            chosen.test(Objects.requireNonNull(manifests.get(manifest)).files().get(place));
    return groups.values().stream()
        .flatMap(each -> sorter.rewrite(each, entries).stream())
        .toList();
  }

  /** Iceberg's writer keeps the row ids and sequence numbers of existing entries alone. */
  private Listed asAdded(ManifestFile existing) throws IOException {
    String location = newLocation();
    long length =
        AvroCopy.withFields(
            table.io().newInputFile(existing.path(), existing.length()),
            table.io().newOutputFile(location),
            Map.of(
                "status", old -> STATUS_ADDED,
                "snapshot_id", old -> snapshotId,
                // Early writers left it out, and an added entry would inherit the publication's.
                "file_sequence_number", old -> Objects.requireNonNullElse(old, 0L)));
    return new Listed(existing, location, length, true);
  }

  /** The files that the plan wrote, and the entries that tell of removals. */
  private void writeOwn(TargetChange change, long sequenceNumber) throws IOException {
    Map<ManifestKind, List<ContentFile<?>>> groups = new LinkedHashMap<>();
    Stream.concat(change.written().stream(), change.removed().stream())
        .forEach(
            file ->
                groups.computeIfAbsent(ManifestKind.of(file), key -> new ArrayList<>()).add(file));
    Set<ContentFile<?>> added = Collections.newSetFromMap(new IdentityHashMap<>());
    added.addAll(change.written());
    int version = table.metadata().formatVersion();
    for (Map.Entry<ManifestKind, List<ContentFile<?>>> group : groups.entrySet()) {
      PartitionSpec spec = table.spec(group.getKey().specId());
      OutputFile out = table.io().newOutputFile(newLocation());
      OwnEntries entries = new OwnEntries(group.getValue(), added, sequenceNumber);
      written.add(
          new Listed(
              group.getKey().content() == ManifestContent.DATA
                  ? entries.write(
                      ManifestFiles.write(version, spec, out, snapshotId), DataFile.class)
                  : entries.write(
                      ManifestFiles.writeDeleteManifest(version, spec, out, snapshotId),
                      DeleteFile.class)));
    }
  }

  private record OwnEntries(
      List<ContentFile<?>> files, Set<ContentFile<?>> added, long sequenceNumber) {
    <F extends ContentFile<F>> ManifestFile write(ManifestWriter<F> writer, Class<F> type)
        throws IOException {
      try (writer) {
        for (ContentFile<?> file : files) {
          if (added.contains(file)) {
            writer.add(type.cast(file), sequenceNumber);
          } else {
            writer.delete(type.cast(file), LiveFiles.sequence(file), file.fileSequenceNumber());
          }
        }
      }
      return writer.toManifestFile();
    }
  }

  private String newLocation() {
    return real.metadataFileLocation(UUID.randomUUID() + "-m0.avro");
  }
}
