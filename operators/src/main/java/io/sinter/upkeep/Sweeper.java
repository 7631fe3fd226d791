package io.sinter.upkeep;

import io.sinter.Internal;
import io.sinter.table.Overlap;
import io.sinter.table.Problem;
import io.sinter.table.SinterException;
import io.sinter.table.SinterException.Code;
import io.sinter.table.TableView;
import java.util.ArrayList;
import java.util.List;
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
public record Sweeper(@Nullable Consumer<String> deleter, @Nullable ExecutorService executor) {
  public static final Sweeper STORE = new Sweeper(null, null);

  private static final int BATCH = 1000;

  /** Asks the catalog before each batch, so that setting gc.enabled=false stops a long sweep. */
  void sweep(Target target, TableView table, List<String> locations) {
    inBatches(
        locations,
        batch -> {
          TableView now = target.refresh(table);
          Territory.checkCollectable(now);
          delete(now.io(), target.overlap(), batch);
        });
  }

  static void inBatches(List<String> locations, Consumer<List<String>> action) {
    for (int from = 0; from < locations.size(); from += BATCH) {
      if (Thread.currentThread().isInterrupted()) {
        throw new SinterException(Code.FAILED, "Cancelled while deleting files");
      }
      action.accept(locations.subList(from, Math.min(locations.size(), from + BATCH)));
    }
  }

  void delete(FileIO io, Overlap overlap, List<String> batch) {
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
        overlap.all(jobs);
      }
    } catch (RuntimeException e) {
      throw new SinterException(
          Code.FAILED, "Cannot delete unused files, which stay as orphans: " + Problem.cause(e), e);
    }
  }

  static void checkCap(TableView table, long files, long cap) {
    if (files > cap) {
      throw SinterException.badInput(
          "Cannot delete %s of %s: max-deletes is %d. See them with a dry run, then raise it"
              .formatted(Words.count(files, "file"), table, cap));
    }
  }
}
