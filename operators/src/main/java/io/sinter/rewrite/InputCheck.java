package io.sinter.rewrite;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.format.check.FileCheck;
import io.sinter.format.check.FileProbe;
import io.sinter.io.IoParallelism;
import io.sinter.options.TablePolicy;
import io.sinter.snapshot.LiveFiles;
import io.sinter.task.FileGroup;
import io.sinter.task.Outcome;
import io.sinter.task.SetAsideFile;
import io.sinter.task.SetAsideFile.Cause;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;

/** Finds which of the files that some work reads must be set aside. */
@Internal
public final class InputCheck {
  private static final String REPAIR = ". Restore the file, or run sinter fsck";

  private InputCheck() {}

  /** The data and delete files that a group's task reads. */
  public static List<ContentFile<?>> inputs(FileGroup group, LiveFiles live) {
    List<DataFile> data = live.data(group.files());
    boolean merge = group.kind() == TaskKind.MERGE;
    List<ContentFile<?>> files = new ArrayList<>(merge ? List.of() : data);
    live.deletesFor(data).stream()
        .filter(delete -> !merge || !LiveFiles.isEquality(delete))
        .forEach(files::add);
    return files;
  }

  public static List<SetAsideFile> unsupported(
      TableView table, TablePolicy policy, List<ContentFile<?>> files) {
    String basis = SetAsideFile.basis(table, policy);
    return FileCheck.unsupported(table, policy, files).entrySet().stream()
        .map(found -> SetAsideFile.unsupported(found.getKey(), found.getValue(), basis))
        .toList();
  }

  /**
   * The files to blame for a task's failure, and all its other inputs that would fail it likewise.
   * None if no file is at fault, or if there is no telling.
   */
  static List<SetAsideFile> afterFailure(
      TableView table, LiveFiles live, Task task, Problem failure) {
    try {
      return filesAtFault(table, live, task, failure);
    } catch (Throwable noTelling) {
      // The task's own failure is the one to report.
      return List.of();
    }
  }

  private static List<SetAsideFile> filesAtFault(
      TableView table, LiveFiles live, Task task, Problem failure) {
    boolean unreadable = List.of(Code.UNREADABLE_FILE, Code.DAMAGED_TABLE).contains(failure.code());
    // A pass that stops at its first failure has no use for the answer.
    if (failure.code() != Code.UNSUPPORTED_FILE && (!unreadable || task.plan().stopsOnFailure())) {
      return List.of();
    }
    List<ContentFile<?>> files = inputs(task.group(), live);
    // One location may be the beginning of another.
    Optional<ContentFile<?>> named =
        files.stream()
            .filter(file -> failure.message().contains(file.location()))
            .max(Comparator.comparingInt(file -> file.location().length()));
    if (unreadable) {
      return named.map(file -> damaged(table, files, file, failure)).orElse(List.of());
    }
    TablePolicy policy = task.plan().policy();
    List<SetAsideFile> found = new ArrayList<>();
    // What only a file's values show, its footer does not.
    named.ifPresent(
        file ->
            found.add(
                SetAsideFile.unsupported(
                    file.location(), failure, SetAsideFile.basis(table, policy))));
    named.ifPresent(files::remove);
    try {
      found.addAll(inBatches(files, batch -> unsupported(table, policy, batch)));
    } catch (RuntimeException storeFailed) {
      // The next task meets the others, or reports the store.
      return found;
    }
    return found;
  }

  /** Unless the named file is lost, the store may be in trouble, and is asked about no other. */
  private static List<SetAsideFile> damaged(
      TableView table, List<ContentFile<?>> files, ContentFile<?> named, Problem failure) {
    if (FileProbe.loss(table, named).isPresent()) {
      return inBatches(files, batch -> lost(table, batch, failure.code()));
    }
    return failure.code() == Code.UNREADABLE_FILE && canReadWhole(table, named)
        ? List.of(
            SetAsideFile.damaged(
                named.location(), Cause.UNDECODABLE, failure.code(), failure.message() + REPAIR))
        : List.of();
  }

  /** Those that the store says are missing, cut short or overwritten. */
  public static List<SetAsideFile> lost(TableView table, List<ContentFile<?>> files, Code code) {
    List<Supplier<Optional<SetAsideFile>>> probes = new ArrayList<>();
    for (ContentFile<?> file : files) {
      probes.add(
          () ->
              FileProbe.loss(table, file)
                  .map(how -> "Cannot read " + file.location() + ": it is " + how + REPAIR)
                  .map(
                      message -> SetAsideFile.damaged(file.location(), Cause.LOST, code, message)));
    }
    return IoParallelism.of(table.io()).all(probes).stream().flatMap(Optional::stream).toList();
  }

  private static boolean canReadWhole(TableView table, ContentFile<?> file) {
    try (InputStream in = table.io().newInputFile(file.location()).newStream()) {
      in.transferTo(OutputStream.nullOutputStream());
      return true;
    } catch (IOException | RuntimeException storeFailed) {
      return false;
    }
  }

  /** Stops once it has as many as an outcome can carry. */
  private static List<SetAsideFile> inBatches(
      List<ContentFile<?>> files, Function<List<ContentFile<?>>, List<SetAsideFile>> check) {
    int most = Outcome.MAX_SET_ASIDE;
    List<SetAsideFile> found = new ArrayList<>();
    for (int from = 0; from < files.size() && found.size() < most; from += most) {
      found.addAll(check.apply(files.subList(from, Math.min(files.size(), from + most))));
    }
    return found;
  }
}
