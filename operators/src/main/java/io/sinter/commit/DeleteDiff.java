package io.sinter.commit;

import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.LiveFiles;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * How the deletes on some data files differ between a plan's snapshot and the head. It compares
 * live state, not history: history omits what a replace added, and what anything removed.
 */
final class DeleteDiff {
  private final LiveFiles source;
  private final LiveFiles head;
  private final List<DataFile> files;
  private final PositionDeleteCache positions;
  private final List<DeleteFile> left;
  private final List<DeleteFile> arrived;
  private @Nullable List<RoaringBitmap> deletedThen;
  private @Nullable List<RoaringBitmap> deletedNow;

  /** The files must be live in both. */
  DeleteDiff(
      LiveFiles source, LiveFiles head, List<DataFile> files, PositionDeleteCache positions) {
    this.source = source;
    this.head = head;
    this.files = files;
    this.positions = positions;
    List<DeleteFile> then = source.deletesFor(files);
    List<DeleteFile> now = head.deletesFor(files);
    this.left = without(then, now);
    this.arrived = without(now, then);
  }

  private static List<DeleteFile> without(List<DeleteFile> all, List<DeleteFile> others) {
    Set<String> excluded = new HashSet<>();
    others.forEach(file -> excluded.add(identity(file)));
    return all.stream().filter(file -> !excluded.contains(identity(file))).toList();
  }

  private static String identity(DeleteFile file) {
    return ApplicableDeletes.id(file) + "@" + LiveFiles.sequence(file);
  }

  List<DeleteFile> newEqualities() {
    return arrived.stream().filter(LiveFiles::isEquality).toList();
  }

  List<DeleteFile> newPositions() {
    return arrived.stream().filter(file -> !LiveFiles.isEquality(file)).toList();
  }

  boolean positionsChanged() {
    return !newPositions().isEmpty() || !left.stream().allMatch(LiveFiles::isEquality);
  }

  /** Whether a delete that applied then may not apply now. A new vector hides position files. */
  boolean mayHaveRevivedRows() {
    return !left.isEmpty() || arrived.stream().anyMatch(file -> file.contentOffset() != null);
  }

  /** The rows of a file that are deleted by position at the head. */
  RoaringBitmap deletedNow(int file) {
    if (deletedNow == null) {
      deletedNow = positions.deleted(head, files);
    }
    return deletedNow.get(file);
  }

  /** Whether rows of a file that were dead at the plan's snapshot are sure to be dead now. */
  boolean areStillDead(int file, RoaringBitmap rows) {
    RoaringBitmap notByPosition = RoaringBitmap.andNot(rows, deletedNow(file));
    if (notByPosition.isEmpty()) {
      return true;
    }
    if (left.stream().anyMatch(LiveFiles::isEquality)) {
      return false;
    }
    // Every equality delete is still live, so only rows that died by position can have come back.
    if (deletedThen == null) {
      deletedThen = positions.deleted(source, files);
    }
    return !RoaringBitmap.intersects(notByPosition, deletedThen.get(file));
  }
}
