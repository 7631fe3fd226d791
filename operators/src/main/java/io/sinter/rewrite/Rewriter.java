package io.sinter.rewrite;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.disk.KeySpace;
import io.sinter.format.OutputFiles;
import io.sinter.format.deletes.DeleteWriter;
import io.sinter.io.IoParallelism;
import io.sinter.rewrite.copy.LiveRowCopy;
import io.sinter.rewrite.resolve.DeleteResolver;
import io.sinter.rewrite.sort.SortedCopier;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.SortedRunMark;
import io.sinter.task.Candidate;
import io.sinter.task.PositionDeleteTiers;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.roaringbitmap.RoaringBitmap;

/** Does a task: resolves its deletes into bitmaps, then writes either the rows or the bitmaps. */
@Internal
public final class Rewriter {
  private Rewriter() {}

  /**
   * The task itself, unless it rewrites for a publication. An equality delete applies to every
   * older file and kills rows in few, so that rewrites only the files with dead rows, and then
   * converts the others, which writes nothing.
   */
  static List<Task> split(TableView table, LiveFiles snapshot, Task task, KeySpace keys) {
    if (!task.plan().publishes() || task.kind() != TaskKind.REWRITE) {
      return List.of(task);
    }
    DeleteResolver resolver =
        new DeleteResolver(table, snapshot, snapshot.data(task.group().files()));
    resolver.applyEqualities(keys);
    resolver.applyPositions();
    Map<TaskKind, List<String>> files = new EnumMap<>(TaskKind.class);
    resolver
        .dead()
        .forEach(
            (file, rows) -> {
              boolean clean = rows.isEmpty() && snapshot.deletesFor(file).own().isEmpty();
              files
                  .computeIfAbsent(
                      clean ? TaskKind.CONVERT : TaskKind.REWRITE, kind -> new ArrayList<>())
                  .add(file.location());
            });
    return files.entrySet().stream()
        .map(part -> task.narrowed(part.getKey(), part.getValue()))
        .toList();
  }

  /** As {@link #run(TableView, LiveFiles, Task, KeySpace)}, with no key cache. */
  public static Candidate run(TableView table, LiveFiles snapshot, Task task, long keyMemoryBytes) {
    return run(table, snapshot, task, KeySpace.of(keyMemoryBytes));
  }

  /**
   * Writes the task's files, which nothing refers to yet.
   *
   * @param table no older than the snapshot, so that its schema has every column of the files
   * @param snapshot the task's files at the plan's snapshot, with all their deletes
   */
  public static Candidate run(TableView table, LiveFiles snapshot, Task task, KeySpace keys) {
    List<DataFile> inputs = new ArrayList<>();
    for (String location : task.group().files()) {
      inputs.add(Objects.requireNonNull(snapshot.data(location), location));
    }
    DeleteResolver resolver = new DeleteResolver(table, snapshot, inputs);
    if (task.kind() != TaskKind.MERGE) {
      resolver.applyEqualities(keys);
    }
    if (convertsByTier(task)) {
      resolver.applyPositionsByTier();
    } else {
      resolver.applyPositions();
    }
    resolver.dead().values().forEach(RoaringBitmap::runOptimize);
    if (task.group().sorts()) {
      return new SortedCopier(table, task, resolver.dead(), keys).copy();
    }
    boolean staysInRun = task.kind() == TaskKind.REWRITE && inputs.size() == 1;
    String mark = staysInRun ? SortedRunMark.namePart(inputs.get(0)) : "";
    OutputFiles outputs = new OutputFiles(table, task.plan().id() + mark);
    return task.kind() == TaskKind.REWRITE
        ? LiveRowCopy.write(outputs, resolver.dead(), task.plan().policy(), splicing(task))
        : writeBitmaps(outputs, resolver, task.group().isPreselected());
  }

  /**
   * Whoever asks to rewrite all files, or names them through an action, wants them encoded anew.
   */
  private static LiveRowCopy.Splicing splicing(Task task) {
    return task.plan().policy().rewriteAll() || task.group().isPreselected()
        ? LiveRowCopy.Splicing.NEVER
        : LiveRowCopy.Splicing.WHERE_FIT;
  }

  private static boolean convertsByTier(Task task) {
    return task.kind() == TaskKind.CONVERT
        && !task.group().isPreselected()
        && PositionDeleteTiers.areAllowed(task.plan().policy(), task.plan().formatVersion());
  }

  private static Candidate writeBitmaps(
      OutputFiles outputs, DeleteResolver resolver, boolean anew) {
    DeleteWriter writer = new DeleteWriter(outputs);
    List<Supplier<DeleteFile>> writes = new ArrayList<>();
    Set<String> unchanged = new HashSet<>();
    resolver
        .dead()
        .forEach(
            (file, rows) -> {
              if (!anew && resolver.isSettled(file, rows)) {
                unchanged.add(file.location());
              } else if (!rows.isEmpty()) {
                writes.add(() -> writer.write(file, rows));
              }
            });
    List<DeleteFile> files = IoParallelism.of(outputs.table().io()).all(writes);
    return Candidate.ofDeletes(
        outputs.table().metadata().currentSchemaId(), files, unchanged, resolver.kept());
  }
}
