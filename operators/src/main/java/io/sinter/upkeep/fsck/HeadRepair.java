package io.sinter.upkeep.fsck;

import io.sinter.catalog.TableView;
import io.sinter.commit.loop.FileChanges;
import io.sinter.format.check.FileFinding;
import io.sinter.format.deletes.DeleteWriter;
import io.sinter.format.deletes.PositionReader;
import io.sinter.io.DirectoryListing;
import io.sinter.io.NormalizedLocation;
import io.sinter.rewrite.resolve.DeadRows;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.ManifestCache.Entries;
import io.sinter.upkeep.CheckedDeleteWriter;
import io.sinter.upkeep.UpkeepCommit;
import io.sinter.upkeep.files.RawManifests;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Mends a head in one commit. A removed path is never added again, because another engine's expiry
 * would delete it: what was listed twice is replaced by one copy under a new name.
 */
final class HeadRepair {
  private final HeadInspector inspector;
  private final boolean dropsDeletes;
  private final String backupDirectory;
  private final CheckedDeleteWriter written = new CheckedDeleteWriter();
  private final Map<String, DataFile> copies = new HashMap<>();
  private final Set<String> backedUp = new HashSet<>();
  private Set<String> dropped = Set.of();

  HeadRepair(HeadInspector inspector, boolean dropsDeletes, String backupDirectory) {
    this.inspector = inspector;
    this.dropsDeletes = dropsDeletes;
    this.backupDirectory = backupDirectory;
  }

  /** The files that the last attempt removed for good. */
  Set<String> dropped() {
    return dropped;
  }

  @Nullable String backup() {
    return backedUp.isEmpty() ? null : backupDirectory;
  }

  void write(UpkeepCommit.Draft draft) {
    HeadInspection head = inspector.inspect(draft.view());
    dropped = Set.of();
    if (head.findings().stream()
        .anyMatch(finding -> finding.holds().equals(FileFinding.METADATA))) {
      return;
    }
    Set<String> bad = new TreeSet<>();
    head.findings().stream()
        .filter(
            finding ->
                finding.losesRows() && (dropsDeletes || finding.holds().equals(FileFinding.DATA)))
        .forEach(finding -> bad.add(finding.file()));
    bad.forEach(file -> backUp(draft, file));
    dropped = bad;
    if (mergeDeletes(draft, inspector.entries(draft.view(), head, bad))) {
      head = inspector.inspect(draft.view());
    }
    removeFiles(draft, inspector.entries(draft.view(), head, bad));
  }

  /** The directory is hidden, so that no vacuum takes the backups for orphans. */
  private void backUp(UpkeepCommit.Draft draft, String location) {
    FileIO io = draft.view().io();
    String name = "%08x-%s".formatted(location.hashCode(), NormalizedLocation.of(location).name());
    OutputFile backup = io.newOutputFile(backupDirectory + "/" + name);
    if (!backedUp.contains(location) && io.newInputFile(location).exists()) {
      copy(io, location, backup);
      backedUp.add(location);
    }
    draft.owns(backup.location());
  }

  private static long copy(FileIO io, String location, OutputFile to) {
    // Hadoop refuses to read a local file that no longer matches its checksum.
    NormalizedLocation normalized = NormalizedLocation.of(location);
    boolean onDisk =
        DirectoryListing.isOnDisk(io, location.substring(0, location.lastIndexOf('/') + 1));
    try (InputStream in =
            onDisk
                ? Files.newInputStream(Path.of(normalized.path()))
                : io.newInputFile(location).newStream();
        OutputStream out = to.createOrOverwrite()) {
      return in.transferTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Leaves one entry for each delete file, and one vector for each data file. No row changes. */
  private boolean mergeDeletes(UpkeepCommit.Draft draft, Entries head) {
    List<DeleteFile> sound =
        head.deletes().stream().filter(file -> !dropped.contains(file.location())).toList();
    Map<String, DataFile> targets = new HashMap<>();
    head.data().stream()
        .filter(file -> !dropped.contains(file.location()))
        .forEach(file -> targets.put(file.location(), file));
    Map<String, List<DeleteFile>> vectors =
        HeadInspection.repeats(
            sound.stream().filter(ContentFileUtil::isDV), DeleteFile::referencedDataFile);
    vectors.keySet().retainAll(targets.keySet());
    Map<String, List<DeleteFile>> twice =
        HeadInspection.repeats(
            sound.stream().filter(file -> !ContentFileUtil.isDV(file)), DeleteFile::location);
    // Version 3 takes no new position delete file, not even a copy.
    twice.values().removeIf(same -> draft.view().isV3() && !LiveFiles.isEquality(same.get(0)));
    FileChanges changes = new FileChanges();
    vectors.forEach(
        (target, all) -> {
          all.forEach(changes::removeDeletes);
          DataFile file = Objects.requireNonNull(targets.get(target));
          changes.addDeletes(written.write(draft, file, union(draft.view(), all)));
        });
    for (List<DeleteFile> same : twice.values()) {
      // The newest entry applies to every data file that an older one does.
      DeleteFile newest = Collections.max(same, Comparator.comparingLong(LiveFiles::sequence));
      DeleteFile copy = new DeleteWriter(written.outputs(draft.view())).copy(newest);
      draft.owns(copy.location());
      same.forEach(changes::removeDeletes);
      changes.addDeletes(copy, LiveFiles.sequence(newest));
    }
    if (changes.isEmpty()) {
      return false;
    }
    draft.stageRewrite(changes);
    return true;
  }

  private static RoaringBitmap union(TableView table, List<DeleteFile> vectors) {
    RoaringBitmap rows = new RoaringBitmap();
    new PositionReader(table).readAll(vectors, (file, listed) -> listed.values().forEach(rows::or));
    return rows;
  }

  /** This changes rows, so it is no {@code replace}: readers of changes must see it. */
  private void removeFiles(UpkeepCommit.Draft draft, Entries head) {
    Map<String, List<DataFile>> twice =
        HeadInspection.repeats(head.data().stream(), DataFile::location);
    twice.keySet().removeAll(dropped);
    List<DataFile> goneData =
        head.data().stream()
            .filter(file -> dropped.contains(file.location()) || twice.containsKey(file.location()))
            .toList();
    Set<String> targets = goneData.stream().map(DataFile::location).collect(Collectors.toSet());
    FileChanges changes = new FileChanges();
    goneData.forEach(changes::removeRows);
    head.deletes().stream()
        .filter(
            file ->
                dropped.contains(file.location())
                    || targets.contains(ContentFileUtil.referencedDataFileLocation(file)))
        .forEach(changes::removeDeletes);
    twice.values().forEach(same -> keepOne(draft, head, same, changes));
    if (!changes.isEmpty()) {
      draft.stageDelta(changes);
    }
  }

  /** The copy is newer than every delete, so the rows that were deleted are deleted in it anew. */
  private void keepOne(
      UpkeepCommit.Draft draft, Entries head, List<DataFile> same, FileChanges changes) {
    TableView table = draft.view();
    // A row that any entry shows, the newest shows too.
    DataFile newest = Collections.max(same, Comparator.comparingLong(LiveFiles::sequence));
    List<DeleteFile> deletes =
        head.deletes().stream().filter(file -> !dropped.contains(file.location())).toList();
    LiveFiles alone = new LiveFiles(table.specs(), List.of(newest), deletes);
    RoaringBitmap dead =
        Objects.requireNonNull(DeadRows.of(table, alone, List.of(newest)).get(newest.location()))
            .all();
    DataFile copy = copies.computeIfAbsent(newest.location(), location -> copyOf(table, newest));
    draft.owns(copy.location());
    changes.addRows(copy);
    if (!dead.isEmpty()) {
      changes.addDeletes(written.write(draft, copy, dead));
    }
  }

  private DataFile copyOf(TableView table, DataFile file) {
    OutputFile output = written.outputs(table).beside(file, file.format());
    long length = copy(table.io(), file.location(), output);
    List<DataFile> withStatistics = new ArrayList<>();
    for (ManifestFile manifest : ManifestCache.list(table, table.metadata().currentSnapshot())) {
      if (manifest.path().equals(file.manifestLocation())) {
        RawManifests.forEachFile(
            table,
            manifest,
            entry -> {
              if (entry.location().equals(file.location())) {
                withStatistics.add((DataFile) entry);
              }
            });
      }
    }
    return DataFiles.builder(table.spec(file))
        .copy(withStatistics.isEmpty() ? file : withStatistics.get(0))
        .withPath(output.location())
        .withFileSizeInBytes(length)
        .withFirstRowId(null)
        .build();
  }
}
