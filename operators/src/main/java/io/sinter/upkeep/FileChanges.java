package io.sinter.upkeep;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.commit.loop.SnapshotDiff;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.DeleteFiles;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.ContentFileUtil;

/** The files that one snapshot of main is to remove and add. */
@Internal
public final class FileChanges {
  private record Copy(DeleteFile file, long sequenceNumber) {}

  // Lists, because Iceberg must be given each entry of a file that is listed twice.
  private final List<DataFile> removedData = new ArrayList<>();
  private final List<DataFile> addedData = new ArrayList<>();
  private final List<DeleteFile> removedDeletes = new ArrayList<>();
  private final List<DeleteFile> addedDeletes = new ArrayList<>();
  private final List<Copy> copies = new ArrayList<>();

  public void removeRows(DataFile file) {
    removedData.add(file);
  }

  public void addRows(DataFile file) {
    addedData.add(file);
  }

  public void removeDeletes(DeleteFile file) {
    removedDeletes.add(file);
  }

  public void addDeletes(DeleteFile file) {
    addedDeletes.add(file);
  }

  /** Only {@link #asRewrite} can give a file an earlier sequence number. */
  public void addDeletes(DeleteFile file, long sequenceNumber) {
    copies.add(new Copy(file, sequenceNumber));
  }

  public boolean isEmpty() {
    return Stream.of(removedData, addedData, removedDeletes, addedDeletes, copies)
        .allMatch(List::isEmpty);
  }

  /** An update that changes rows, so that readers of changes and other writers see it. */
  public SnapshotUpdate<?> asDelta(Table table) {
    if (addedData.isEmpty() && addedDeletes.isEmpty() && removedDeletes.isEmpty()) {
      // A row delta would call this an overwrite.
      DeleteFiles removal = table.newDelete().validateFilesExist();
      removedData.forEach(removal::deleteFile);
      return removal;
    }
    RowDelta delta = table.newRowDelta().validateDeletedFiles();
    removedData.forEach(delta::removeRows);
    removedDeletes.forEach(delta::removeDeletes);
    addedData.forEach(delta::addRows);
    addedDeletes.forEach(delta::addDeletes);
    return delta.validateFromSnapshot(table.currentSnapshot().snapshotId());
  }

  /** An update of delete files that changes no row. */
  public SnapshotUpdate<?> asRewrite(Table table) {
    RewriteFiles rewrite = table.newRewrite();
    removedDeletes.forEach(rewrite::deleteFile);
    addedDeletes.forEach(rewrite::addFile);
    copies.forEach(copy -> rewrite.addFile(copy.file(), copy.sequenceNumber()));
    return rewrite.validateFromSnapshot(table.currentSnapshot().snapshotId());
  }

  /** Reads a snapshot that was staged on the base back, and throws unless it does just this. */
  void check(TableView base, Snapshot staged, ManifestCache manifests) {
    SnapshotDiff difference =
        new SnapshotDiff(base, base.metadata().currentSnapshot(), staged, manifests);
    difference.checkData(removedData, addedData);
    List<DeleteFile> unasked =
        difference.checkDeletes(
            ids(removedDeletes.stream()),
            ids(Stream.concat(addedDeletes.stream(), copies.stream().map(Copy::file))));
    if (!unasked.isEmpty()) {
      checkUnused(unasked, manifests.read(base, staged).data());
    }
  }

  private static Set<String> ids(Stream<DeleteFile> files) {
    return files.map(ApplicableDeletes::id).collect(Collectors.toSet());
  }

  /** Iceberg drops deletes of its own accord, on the word of the manifest list. */
  private static void checkUnused(List<DeleteFile> dropped, List<DataFile> live) {
    long oldest = live.stream().mapToLong(LiveFiles::sequence).min().orElse(Long.MAX_VALUE);
    Set<String> locations = live.stream().map(DataFile::location).collect(Collectors.toSet());
    for (DeleteFile file : dropped) {
      String target = ContentFileUtil.referencedDataFileLocation(file);
      if (LiveFiles.sequence(file) >= oldest && (target == null || locations.contains(target))) {
        throw new SinterException(
            Code.COMMIT_REJECTED,
            "Refused to commit a snapshot that would drop %s, which may still delete rows"
                .formatted(file.location()));
      }
    }
  }
}
