package io.sinter.upkeep.files;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.io.IoParallelism;
import io.sinter.io.PackedList;
import io.sinter.text.Figures;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.UpkeepTask;
import io.sinter.upkeep.Workers;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SupportsBulkOperations;
import org.apache.iceberg.util.Tasks;
import org.jspecify.annotations.Nullable;

/**
 * Deletes files that were found to be unused.
 *
 * @param deleter what to call in place of the table's store
 * @param executor where to call it
 */
@Internal
public record FileDeleter(@Nullable Consumer<String> deleter, @Nullable ExecutorService executor)
    implements Serializable {
  public static final FileDeleter STORE = new FileDeleter(null, null);

  private static final int BATCH = 1000;
  private static final int FILES_PER_TASK = 5 * BATCH;

  /** With this, S3FileIO only tags files, and a lifecycle rule of the bucket deletes them. */
  private static final String S3_DELETES = "s3.delete-enabled";

  /**
   * What came of some deletions.
   *
   * @param deletes false if the store is set to delete nothing itself
   * @param example one of the files that are still there, if any is
   */
  private record Sweep(boolean deletes, int stillPresent, @Nullable String example)
      implements Serializable {
    static final Sweep NONE = new Sweep(true, 0, null);

    Sweep plus(Sweep other) {
      return new Sweep(
          deletes && other.deletes,
          stillPresent + other.stillPresent,
          example == null ? other.example : example);
    }

    boolean check(int files) {
      if (stillPresent > 0) {
        throw new SinterException(
            Code.FAILED,
            ("Cannot delete %d of %s, such as %s: the store reported no error, and kept them. Check"
                    + " the permission to delete, and for leases and holds")
                .formatted(stillPresent, Figures.count(files, "unused file"), example));
      }
      return deletes;
    }
  }

  /** Asks the catalog before each batch, so that setting gc.enabled=false stops a long sweep. */
  private record SweepTask(FileDeleter how, PackedList<String> locations)
      implements UpkeepTask<Sweep> {
    @Override
    public Sweep run(UpkeepTarget target, TableView table) {
      Supplier<TableView> collectable =
          () -> {
            TableView now = target.refresh(table);
            TableLocations.checkCollectable(now);
            return now;
          };
      Sweep sweep = how.sweep(collectable, target.ioParallelism(), locations);
      locations.packed();
      return sweep;
    }
  }

  /**
   * Fails if a file is still there afterwards. Returns false if the store is set to delete nothing
   * itself, so that all are.
   */
  public boolean deleteAll(UpkeepTarget target, TableView table, List<String> locations) {
    List<SweepTask> tasks = new ArrayList<>();
    for (int from = 0; from < locations.size(); from += FILES_PER_TASK) {
      int to = Math.min(locations.size(), from + FILES_PER_TASK);
      tasks.add(new SweepTask(this, PackedList.copyOf(locations.subList(from, to))));
    }
    List<Sweep> sweeps = new ArrayList<>();
    // The caller's own function and threads stay in the caller's process.
    (equals(STORE) ? target : target.with(Workers.IN_PROCESS))
        .run(table, tasks, (sweep, task) -> sweeps.add(sweep));
    return sweeps.stream().reduce(Sweep.NONE, Sweep::plus).check(locations.size());
  }

  /** The same, for a table that is no longer in its catalog. */
  public boolean deleteAll(
      Supplier<TableView> table, IoParallelism ioParallelism, List<String> locations) {
    return sweep(table, ioParallelism, locations).check(locations.size());
  }

  private Sweep sweep(
      Supplier<TableView> table, IoParallelism ioParallelism, List<String> locations) {
    Sweep sweep = Sweep.NONE;
    for (int from = 0; from < locations.size(); from += BATCH) {
      UpkeepTask.checkNotCancelled("deleting files");
      List<String> batch =
          List.copyOf(locations.subList(from, Math.min(locations.size(), from + BATCH)));
      FileIO io = table.get().io();
      delete(io, ioParallelism, batch);
      if (deleter == null && onlyTags(io)) {
        sweep = sweep.plus(new Sweep(false, 0, null));
      } else if (deleter == null) {
        List<String> left = stillPresent(io, ioParallelism, batch);
        sweep = sweep.plus(new Sweep(true, left.size(), left.isEmpty() ? null : left.get(0)));
      }
    }
    return sweep;
  }

  /** The warning for a sweep that returned false. */
  public static String leftToStore(int files, String noun) {
    return "Left %s for the store to delete, since %s is false"
        .formatted(Figures.count(files, noun), S3_DELETES);
  }

  private static boolean onlyTags(FileIO io) {
    try {
      return "false".equalsIgnoreCase(io.properties().get(S3_DELETES));
    } catch (UnsupportedOperationException hasNone) {
      return false;
    }
  }

  /** Iceberg's FileIOs for Azure, Google and Hadoop can all fail to delete without a word. */
  private static List<String> stillPresent(
      FileIO io, IoParallelism ioParallelism, List<String> batch) {
    List<Supplier<Optional<String>>> checks = new ArrayList<>();
    for (String location : batch) {
      checks.add(() -> Optional.of(location).filter(file -> io.newInputFile(file).exists()));
    }
    try {
      return ioParallelism.all(checks).stream().flatMap(Optional::stream).toList();
    } catch (RuntimeException e) {
      throw new SinterException(
          Code.FAILED, "Cannot tell whether unused files were deleted: " + Problem.cause(e), e);
    }
  }

  private void delete(FileIO io, IoParallelism ioParallelism, List<String> batch) {
    Consumer<String> delete = deleter == null ? io::deleteFile : deleter;
    try {
      if (executor != null) {
        Tasks.foreach(batch).executeWith(executor).throwFailureWhenFinished().run(delete::accept);
      } else if (deleter != null) {
        batch.forEach(deleter);
      } else if (io instanceof SupportsBulkOperations bulk) {
        bulk.deleteFiles(batch);
      } else {
        List<Supplier<String>> jobs = new ArrayList<>();
        for (String location : batch) {
          jobs.add(
              () -> {
                delete.accept(location);
                return location;
              });
        }
        ioParallelism.all(jobs);
      }
    } catch (RuntimeException e) {
      throw new SinterException(
          Code.FAILED, "Cannot delete unused files, which stay as orphans: " + Problem.cause(e), e);
    }
  }

  public static void checkCap(TableView table, long files, long cap) {
    if (files > cap) {
      throw SinterException.badInput(
          "Cannot delete %s of %s: max-deletes is %d. See them with a dry run, then raise it"
              .formatted(Figures.count(files, "file"), table, cap));
    }
  }
}
