package io.sinter.upkeep.delete;

import io.sinter.catalog.TableView;
import io.sinter.commit.loop.FileChanges;
import io.sinter.format.OutputFiles;
import io.sinter.options.TablePolicy;
import io.sinter.rewrite.copy.LiveRowCopy;
import io.sinter.task.Candidate;
import io.sinter.upkeep.UpkeepCommit;
import io.sinter.verify.Gate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * Deletes rows from a Delta table that takes no deletion vectors, by copying the others through the
 * gate. After a lost race, only what changed is copied again.
 */
final class CopyOnWrite {
  private record Copy(String file, RoaringBitmap leftOut, boolean ofDeletedRows) {}

  private final String id = UUID.randomUUID().toString().substring(0, 8);
  private final TablePolicy policy;
  private final Map<Copy, List<DataFile>> written = new HashMap<>();

  CopyOnWrite(TablePolicy policy) {
    this.policy = policy;
  }

  /**
   * Adds the files that take the place of one.
   *
   * @param dead its rows that were deleted before
   */
  void replace(
      UpkeepCommit.Draft draft,
      DataFile file,
      RoaringBitmap matching,
      RoaringBitmap dead,
      FileChanges changes) {
    TableView table = draft.view();
    changes.removeRows(file);
    List<DataFile> copies =
        new ArrayList<>(copy(table, file, RoaringBitmap.or(matching, dead), false));
    // Or the feed would show every row of the file as deleted, and those of the copy as new.
    if (Objects.requireNonNull(table.delta()).definition().hasChangeFeed()) {
      RoaringBitmap others =
          RoaringBitmap.flip(RoaringBitmap.andNot(matching, dead), 0, file.recordCount());
      copies.addAll(copy(table.forDeletedRows(), file, others, true));
    }
    for (DataFile copy : copies) {
      draft.owns(copy.location());
      changes.addRows(copy);
    }
  }

  private List<DataFile> copy(
      TableView table, DataFile file, RoaringBitmap leftOut, boolean ofDeletedRows) {
    if (leftOut.getLongCardinality() == file.recordCount()) {
      return List.of();
    }
    return written.computeIfAbsent(
        new Copy(file.location(), leftOut, ofDeletedRows),
        copy -> {
          Candidate candidate =
              LiveRowCopy.write(
                  new OutputFiles(table, id),
                  Map.of(file, leftOut),
                  policy,
                  LiveRowCopy.Splicing.NEVER);
          Gate.checkCopy(table, file, leftOut, candidate, policy);
          return candidate.data();
        });
  }
}
