package io.sinter.commit;

import io.sinter.Internal;
import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.LiveFiles;
import io.sinter.task.TaskResult;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/** What one snapshot is to add and remove, and the tasks that this settles. */
@Internal
public final class StepChange {
  /** A delete file that keeps an earlier sequence number. */
  record Copy(DeleteFile file, long sequenceNumber) {}

  public final List<DataFile> removedData = new ArrayList<>();
  public final List<DataFile> addedData = new ArrayList<>();
  public final Map<String, DeleteFile> removedDeletes = new LinkedHashMap<>();
  final List<DeleteFile> addedDeletes = new ArrayList<>();
  final List<Copy> copies = new ArrayList<>();
  final List<TaskResult> included = new ArrayList<>();

  /** Why each task that was left out needs planning again. */
  final List<String> replans = new ArrayList<>();

  long rebasedRows;

  /** Whether other engines' validation must see the added deletes, which a replace would hide. */
  boolean visible;

  void remove(DeleteFile file) {
    removedDeletes.put(ApplicableDeletes.id(file), file);
  }

  void replaceWithCopy(DeleteFile original, DeleteFile copy) {
    remove(original);
    copies.add(new Copy(copy, LiveFiles.sequence(original)));
  }

  boolean isEmpty() {
    return removedData.isEmpty() && removedDeletes.isEmpty() && addedDeletes.isEmpty();
  }

  public Set<String> addedDeleteIds() {
    List<DeleteFile> all = new ArrayList<>(addedDeletes);
    copies.forEach(copy -> all.add(copy.file()));
    return all.stream().map(ApplicableDeletes::id).collect(Collectors.toSet());
  }

  List<String> addedLocations() {
    List<String> all = new ArrayList<>(locations(addedData));
    all.addAll(locations(addedDeletes));
    copies.forEach(copy -> all.add(copy.file().location()));
    return all;
  }

  /** Equal for two changes that make the same update. */
  List<Object> signature() {
    return List.of(
        visible, locations(removedData), Set.copyOf(removedDeletes.keySet()), addedLocations());
  }

  public static Set<String> locations(List<? extends ContentFile<?>> files) {
    return files.stream().map(ContentFile::location).collect(Collectors.toSet());
  }
}
