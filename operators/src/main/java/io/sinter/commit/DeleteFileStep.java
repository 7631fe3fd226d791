package io.sinter.commit;

import io.sinter.snapshot.LiveFiles;
import io.sinter.task.TaskKind;
import io.sinter.task.TaskResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Gives data files their merged or converted deletes, and in the same snapshot retires each shared
 * delete whose every live data file is now covered.
 */
final class DeleteFileStep implements CommitStep {
  private final RebaseFiles rebaseFiles;
  private final List<TaskResult> results;

  DeleteFileStep(RebaseFiles rebaseFiles, List<TaskResult> results) {
    this.rebaseFiles = rebaseFiles;
    this.results = results;
  }

  @Override
  public StepChange against(LiveFiles source, BranchHead head) {
    Attempt attempt = new Attempt(source, head);
    results.forEach(attempt::include);
    attempt.retire();
    StepChange change = attempt.change;
    // Iceberg lets a replace add deletes only if it removes one.
    change.visible |= change.removesNoDeletes();
    return change;
  }

  private final class Attempt {
    private final LiveFiles source;
    private final BranchHead head;
    private final StepChange change = new StepChange();

    /** Files that no longer need the plan's shared position deletes, or its equality deletes. */
    private final Set<String> freeOfPositions = new HashSet<>();

    private final Set<String> freeOfEqualities = new HashSet<>();

    Attempt(LiveFiles source, BranchHead head) {
      this.source = source;
      this.head = head;
    }

    void include(TaskResult result) {
      List<DataFile> planned = source.data(result.task().group().files());
      List<DataFile> files = new ArrayList<>(planned);
      files.removeIf(file -> !head.files().contains(file)); // guard: targets-live
      files.removeIf(file -> isRetyped(result, file)); // guard: deletes-partition-types
      DeleteDiff deleteDiff = new DeleteDiff(source, head.files(), files, rebaseFiles.positions());
      Map<String, DeleteFile> written = new HashMap<>();
      result.candidate().deletes().forEach(file -> written.put(file.referencedDataFile(), file));
      int addedBefore = change.newDeletes();
      int covered = 0;
      for (int i = 0; i < files.size(); i++) {
        String location = files.get(i).location();
        boolean unchanged = result.candidate().unchanged().contains(location);
        Target target =
            new Target(
                files.get(i), i, written.get(location), unchanged, result.candidate().kept());
        if (cover(target, deleteDiff)) {
          covered++;
          freeOfPositions.add(location);
          if (result.task().kind() == TaskKind.CONVERT) {
            freeOfEqualities.add(location);
          }
        }
      }
      // A rewrite in flight elsewhere ignores the equality deletes, and counts on their staying.
      // It must be made to fail, and it looks for new position deletes in no replace snapshot.
      boolean converts = result.task().kind() == TaskKind.CONVERT;
      change.visible |= converts && change.newDeletes() > addedBefore; // guard: row-delta
      change.included.add(result);
      if (covered < planned.size()) {
        change.replans.add(
            "another writer removed a data file, took back its deletes or retyped its partition");
      }
    }

    private boolean isRetyped(TaskResult result, DataFile file) {
      return !head.acceptsPartitionOf(result.candidate(), file);
    }

    /** Returns whether the file's own deletes will say all that the task resolved. */
    private boolean cover(Target target, DeleteDiff deleteDiff) {
      boolean stillDead = true;
      stillDead &= !hasRevivedRows(target, deleteDiff); // guard: deletes-still-dead
      if (!stillDead) {
        return false;
      }
      boolean unite = false;
      unite |= head.table().isV3() && deleteDiff.positionsChanged(); // guard: one-vector
      if (unite) {
        uniteWithHead(target, deleteDiff);
      } else if (target.unchanged()) {
        // The file that the task relied on may have been folded into a shared one since.
        return !deleteDiff.mayHaveRevivedRows() || ownRowsNow(target).contains(resolved(target));
      } else {
        // The written file lists every row of what leaves, so it relies on no kept file's staying.
        ownThen(target).stream()
            .filter(delete -> !target.kept().contains(delete.location()))
            .filter(head.files()::contains)
            .forEach(change::remove);
        if (target.written() != null) {
          change.add(target.written());
        }
      }
      return true;
    }

    private boolean hasRevivedRows(Target target, DeleteDiff deleteDiff) {
      return deleteDiff.mayHaveRevivedRows()
          && !deleteDiff.areStillDead(target.index(), resolved(target));
    }

    /** A data file has at most one vector, which must hold every position. */
    private void uniteWithHead(Target target, DeleteDiff deleteDiff) {
      RoaringBitmap resolved = resolved(target);
      RoaringBitmap union = RoaringBitmap.or(resolved, deleteDiff.deletedNow(target.index()));
      List<DeleteFile> own = head.files().deletesFor(target.file()).own();
      if (own.stream().allMatch(ContentFileUtil::isDV) && ownRowsNow(target).equals(union)) {
        return;
      }
      own.forEach(change::remove);
      if (target.written() != null && union.equals(resolved)) {
        change.add(target.written());
      } else if (!union.isEmpty()) {
        DeleteFile vector = rebaseFiles.deleteFile(head, target.file(), union);
        rebaseFiles
            .gate(head)
            .checkUnion(head.entries(), target.file().location(), holders(target), vector);
        change.add(vector);
        change.rebasedRows += union.getLongCardinality() - resolved.getLongCardinality();
      }
    }

    /** The rows that the task found dead. */
    private RoaringBitmap resolved(Target target) {
      return rebaseFiles.positions().listed(holders(target), target.file());
    }

    private List<DeleteFile> holders(Target target) {
      if (target.unchanged()) {
        return ownThen(target);
      }
      return target.written() == null ? List.of() : List.of(target.written());
    }

    private List<DeleteFile> ownThen(Target target) {
      return source.deletesFor(target.file()).own();
    }

    private RoaringBitmap ownRowsNow(Target target) {
      return rebaseFiles
          .positions()
          .listed(head.files().deletesFor(target.file()).own(), target.file());
    }

    void retire() {
      // No delete of the plan's snapshot can name a file that the plan wrote.
      retire(false, file -> freeOfPositions.contains(file) || rebaseFiles.plan().wrote(file));
      retire(true, freeOfEqualities::contains);
    }

    private void retire(boolean equality, Predicate<String> covered) {
      // A file that another engine compacted meanwhile is as old as its inputs, and not covered.
      List<DataFile> uncovered = new ArrayList<>();
      uncovered.addAll(head.files().data()); // guard: coverage
      uncovered.removeIf(file -> covered.test(file.location()));
      List<DeleteFile> unused = new ArrayList<>(head.files().deletesUnusedBy(uncovered));
      // The tasks resolved only what the plan's snapshot had.
      unused.removeIf(delete -> !source.contains(delete)); // guard: resolved-only
      unused.stream()
          .filter(delete -> LiveFiles.isEquality(delete) == equality && !isInUse(delete))
          .forEach(change::remove);
    }

    /** A covered file's own deletes are what covers it. */
    private boolean isInUse(DeleteFile delete) {
      String location = ContentFileUtil.referencedDataFileLocation(delete);
      DataFile file = location == null ? null : head.files().data(location);
      return file != null && head.files().appliesByPosition(delete, file);
    }
  }

  /** One data file of a task, with the file written for it. */
  private record Target(
      DataFile file,
      int index,
      @Nullable DeleteFile written,
      boolean unchanged,
      Set<String> kept) {}
}
