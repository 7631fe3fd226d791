package io.sinter.commit;

import io.sinter.commit.loop.FileChanges;
import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.LiveFiles;
import io.sinter.task.TaskResult;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DeleteFile;

/** What one step's snapshot is to add and remove, and the tasks that this settles. */
final class StepChange {
  final FileChanges files = new FileChanges();
  final List<TaskResult> included = new ArrayList<>();

  /** Why each task that was left out needs planning again. */
  final List<String> replans = new ArrayList<>();

  long rebasedRows;

  /** Whether other engines' validation must see the added deletes, which a replace would hide. */
  boolean visible;

  /** Whether added data files get the snapshot's sequence number, rather than the plan's. */
  boolean takesNewSequence;

  private final Set<String> removedIds = new HashSet<>();
  private int newDeletes;

  /** More than one reason may remove a file. */
  void remove(DeleteFile file) {
    if (removedIds.add(ApplicableDeletes.id(file))) {
      files.removeDeletes(file);
    }
  }

  boolean removesNoDeletes() {
    return removedIds.isEmpty();
  }

  void add(DeleteFile file) {
    newDeletes++;
    files.addDeletes(file);
  }

  /** How many delete files it adds, other than copies. */
  int newDeletes() {
    return newDeletes;
  }

  void replaceWithCopy(DeleteFile original, DeleteFile copy) {
    remove(original);
    files.addDeletes(copy, LiveFiles.sequence(original));
  }

  /** Equal for two changes that make the same update. */
  List<Object> signature() {
    return List.of(
        visible,
        takesNewSequence,
        FileChanges.locations(files.removedData()),
        Set.copyOf(removedIds),
        files.addedLocations());
  }
}
