package io.sinter.upkeep.files;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.io.IoParallelism;
import io.sinter.text.Figures;
import io.sinter.upkeep.UpkeepTarget;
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
public record FileDeleter(@Nullable Consumer<String> deleter, @Nullable ExecutorService executor) {
  public static final FileDeleter STORE = new FileDeleter(null, null);

  private static final int BATCH = 1000;

  /** With this, S3FileIO only tags files, and a lifecycle rule of the bucket deletes them. */
  private static final String S3_DELETES = "s3.delete-enabled";

  /** Asks the catalog before each batch, so that setting gc.enabled=false stops a long sweep. */
  public boolean deleteAll(UpkeepTarget target, TableView table, List<String> locations) {
    return deleteAll(
        () -> {
          TableView now = target.refresh(table);
          TableLocations.checkCollectable(now);
          return now;
        },
        target.ioParallelism(),
        locations);
  }

  /**
   * Fails if a file is still there afterwards. Returns false if the store is set to delete nothing
   * itself, so that all are.
   */
  public boolean deleteAll(
      Supplier<TableView> table, IoParallelism ioParallelism, List<String> locations) {
    boolean deletes = true;
    List<String> stillPresent = new ArrayList<>();
    for (int from = 0; from < locations.size(); from += BATCH) {
      if (Thread.currentThread().isInterrupted()) {
        throw new SinterException(Code.FAILED, "Cancelled while deleting files");
      }
      List<String> batch = locations.subList(from, Math.min(locations.size(), from + BATCH));
      FileIO io = table.get().io();
      delete(io, ioParallelism, batch);
      if (deleter == null && onlyTags(io)) {
        deletes = false;
      } else if (deleter == null) {
        stillPresent.addAll(stillPresent(io, ioParallelism, batch));
      }
    }
    if (!stillPresent.isEmpty()) {
      throw new SinterException(
          Code.FAILED,
          ("Cannot delete %d of %s, such as %s: the store reported no error, and kept them. Check"
                  + " the permission to delete, and for leases and holds")
              .formatted(
                  stillPresent.size(),
                  Figures.count(locations.size(), "unused file"),
                  stillPresent.get(0)));
    }
    return deletes;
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
