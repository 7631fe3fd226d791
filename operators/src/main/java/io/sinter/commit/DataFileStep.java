package io.sinter.commit;

import io.sinter.commit.loop.FileChanges;
import io.sinter.snapshot.LiveFiles;
import io.sinter.task.Candidate;
import io.sinter.task.TaskResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.roaringbitmap.RoaringBitmap;

/**
 * Swaps data files for their rewrites. The outputs take the plan's sequence number, so equality
 * deletes since then reach them as they reached the inputs; position deletes are rebased. Rows that
 * change their partition spec may need a {@link SpecChange new number} instead.
 */
final class DataFileStep implements CommitStep {
  private final RebaseFiles rebaseFiles;
  private final List<TaskResult> results;
  private final Map<Integer, List<RoaringBitmap>> dropped = new HashMap<>();

  private final Map<Integer, SortRemap> sorts = new HashMap<>();

  /** Equality deletes that the last change's outputs need, by location. */
  private final Map<String, DeleteFile> needed = new LinkedHashMap<>();

  /** Those of them that Iceberg would drop. */
  private final Set<String> endangered = new HashSet<>();

  DataFileStep(RebaseFiles rebaseFiles, List<TaskResult> results) {
    this.rebaseFiles = rebaseFiles;
    this.results = results;
  }

  @Override
  public StepChange against(LiveFiles source, BranchHead head) {
    StepChange change = new StepChange();
    List<DeleteFile> newPositions = new ArrayList<>();
    needed.clear();
    if (results.stream().anyMatch(result -> result.task().group().changesSpec())) {
      SpecChange moves = new SpecChange(head, rebaseFiles.plan().sequenceNumber());
      change.takesNewSequence = moves.wouldBeReached(results); // guard: new-spec-equalities
    }
    for (TaskResult result : results) {
      try {
        newPositions.addAll(include(result, source, head, change).newPositions());
      } catch (ReplanException replan) {
        change.replans.add(replan.why());
      }
    }
    for (DeleteFile delete : needed.values()) {
      if (endangered.contains(delete.location())) {
        change.replaceWithCopy(delete, rebaseFiles.copy(head, delete));
      }
    }
    if (change.newDeletes() == 0) {
      // Beside a rebase, which differs on each attempt, this would lengthen the race.
      retireUnused(source, head, change);
    } else if (change.removesNoDeletes()) {
      // Iceberg lets a replace add deletes only if it removes one. The newcomers are all shared
      // with other data files here, so one is swapped for its copy.
      change.replaceWithCopy(newPositions.get(0), rebaseFiles.copy(head, newPositions.get(0)));
    }
    return change;
  }

  private DeleteDiff include(
      TaskResult result, LiveFiles source, BranchHead head, StepChange change) {
    List<DataFile> planned = source.data(result.task().group().files());
    checkInputsLive(planned, head); // guard: inputs-live
    List<DataFile> inputs =
        planned.stream()
            .map(file -> Objects.requireNonNullElse(head.files().data(file.location()), file))
            .toList();
    DeleteDiff deleteDiff = new DeleteDiff(source, head.files(), inputs, rebaseFiles.positions());
    Schema used = head.table().metadata().schemasById().get(result.candidate().schemaId());
    if (used == null) {
      throw new ReplanException("the schema that it wrote was removed");
    }
    checkRowIds(planned, inputs); // guard: row-ids
    checkPartitionTypes(head, result.candidate(), inputs.get(0)); // guard: partition-types
    checkNoOlderEqualities(deleteDiff); // guard: older-equalities
    checkKeyColumnsKept(deleteDiff, head.table().metadata(), used); // guard: dropped-key
    if (result.task().group().changesSpec()) {
      checkNewSpec(head, result); // guard: new-spec
    }
    if (result.task().group().changesSpec() || change.takesNewSequence) {
      SpecChange.checkNoneEscaped(deleteDiff, head, change); // guard: old-spec-equalities
    }
    checkStillDead(result, deleteDiff); // guard: still-dead
    rebase(result, deleteDiff, inputs, head, change); // guard: rebase
    change.included.add(result);
    inputs.forEach(change.files::removeRows);
    result.candidate().data().forEach(change.files::addRows);
    inputs.forEach(file -> head.files().deletesNaming(file.location()).forEach(change::remove));
    if (!result.candidate().data().isEmpty()) {
      deleteDiff.newEqualities().forEach(delete -> needed.put(delete.location(), delete));
    }
    return deleteDiff;
  }

  private static void checkInputsLive(List<DataFile> planned, BranchHead head) {
    for (DataFile file : planned) {
      ReplanException.unless(
          head.files().contains(file), "another writer removed " + file.location());
    }
  }

  /** After an upgrade to v3, rows get their ids only with the next commit. */
  private static void checkRowIds(List<DataFile> planned, List<DataFile> now) {
    for (int i = 0; i < planned.size(); i++) {
      ReplanException.unless(
          Objects.equals(planned.get(i).firstRowId(), now.get(i).firstRowId()),
          "its rows were given ids after they were read");
    }
  }

  private static void checkPartitionTypes(BranchHead head, Candidate candidate, DataFile input) {
    ReplanException.unless(
        head.acceptsPartitionOf(candidate, input), "the type of a partition field changed");
  }

  private static void checkNewSpec(BranchHead head, TaskResult result) {
    int specId = result.task().group().outputSpecId();
    ReplanException.unless(
        head.table().metadata().defaultSpecId() == specId
            && BranchHead.acceptsPartitions(
                head.table(), result.candidate(), head.table().spec(specId)),
        "the partition spec that it wrote has changed");
  }

  /** A delete that turns up with an old sequence number hits the inputs, but not the outputs. */
  private void checkNoOlderEqualities(DeleteDiff deleteDiff) {
    for (DeleteFile delete : deleteDiff.newEqualities()) {
      ReplanException.unless(
          LiveFiles.sequence(delete) > rebaseFiles.plan().sequenceNumber(),
          "an equality delete older than the plan was added");
    }
  }

  /** The outputs lack a column that was dropped before they were written. */
  private static void checkKeyColumnsKept(DeleteDiff deleteDiff, TableMetadata table, Schema used) {
    for (DeleteFile delete : deleteDiff.newEqualities()) {
      for (int id : delete.equalityFieldIds()) {
        ReplanException.unless(
            used.findField(id) != null || table.schema().findField(id) != null,
            "a new equality delete uses a dropped column");
      }
    }
  }

  /** A restore that is written as a new snapshot brings rows back that the outputs do not have. */
  private void checkStillDead(TaskResult result, DeleteDiff deleteDiff) {
    if (deleteDiff.mayHaveRevivedRows()) {
      List<RoaringBitmap> rows = dropped(result);
      for (int i = 0; i < rows.size(); i++) {
        ReplanException.unless(
            deleteDiff.areStillDead(i, rows.get(i)), "deletes that it applied were taken back");
      }
    }
  }

  private void rebase(
      TaskResult result,
      DeleteDiff deleteDiff,
      List<DataFile> inputs,
      BranchHead head,
      StepChange change) {
    if (!deleteDiff.positionsChanged()) {
      return;
    }
    List<RoaringBitmap> skipped = dropped(result);
    List<RoaringBitmap> newlyDead = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      newlyDead.add(RoaringBitmap.andNot(deleteDiff.deletedNow(i), skipped.get(i)));
    }
    List<DataFile> outputs = result.candidate().data();
    List<RoaringBitmap> mapped =
        result.task().group().sorts()
            ? sorts
                .computeIfAbsent(
                    result.task().index(),
                    index -> new SortRemap(rebaseFiles.io(), result.candidate()))
                .toOutputs(newlyDead)
            : PositionRemap.toOutputs(inputs, skipped, newlyDead, outputs);
    List<DeleteFile> files = new ArrayList<>();
    for (int i = 0; i < outputs.size(); i++) {
      if (!mapped.get(i).isEmpty()) {
        ReplanException.unless(
            head.table().takesPositionDeletes(),
            "rows were deleted, and the table takes no new deletion vector");
        files.add(rebaseFiles.deleteFile(head, outputs.get(i), mapped.get(i)));
        change.rebasedRows += mapped.get(i).getLongCardinality();
      }
    }
    rebaseFiles
        .gate(head)
        .checkRemapped(
            head.entries(), result.task().group().files(), skipped, result.candidate(), files);
    files.forEach(change::add);
  }

  private List<RoaringBitmap> dropped(TaskResult result) {
    return dropped.computeIfAbsent(
        result.task().index(), index -> result.candidate().dropped().read(rebaseFiles.io()));
  }

  /** A delete as old as the plan cannot reach the outputs, so only the files that stay count. */
  private static void retireUnused(LiveFiles source, BranchHead head, StepChange change) {
    if (!change.included.isEmpty()) {
      Set<String> removed = FileChanges.locations(change.files.removedData());
      List<DataFile> staying =
          head.files().data().stream().filter(file -> !removed.contains(file.location())).toList();
      head.files().deletesUnusedBy(staying).stream()
          .filter(source::contains)
          .forEach(change::remove);
    }
  }

  /**
   * Iceberg drops every delete older than the oldest data file that it already had, and overlooks
   * that the outputs are older still. Such a delete is committed again, as a copy.
   */
  @Override
  public boolean rescue(List<DeleteFile> unasked) {
    Set<String> lost = FileChanges.locations(unasked);
    lost.retainAll(needed.keySet());
    return endangered.addAll(lost);
  }
}
