package io.sinter.upkeep;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/** Commits a change that adds no snapshot, deciding afresh against each base. */
@Internal
public final class MetadataCommit {
  private static final int MAX_ATTEMPTS = 30;
  private static final int MAX_ERRORS = 3;

  /** An attempt that was reported as failed may have landed, so an edit must recognise its work. */
  public interface Edit {
    /** Null if there is nothing left to do on this base. */
    @Nullable TableMetadata apply(TableView base);
  }

  private MetadataCommit() {}

  public static void run(UpkeepTarget target, TableView first, Edit edit) {
    int errors = 0;
    for (int attempt = 1; ; attempt++) {
      TableView base = target.refresh(first);
      TableMetadata updated = edit.apply(base);
      if (updated == null) {
        return;
      }
      try {
        target.table().operations().commit(base.metadata(), updated);
        return;
      } catch (RuntimeException e) {
        errors += e instanceof CommitFailedException ? 0 : 1;
        if (attempt == MAX_ATTEMPTS
            || errors == MAX_ERRORS
            || !target.backoff().tryPause(attempt)) {
          throw e instanceof CleanableFailure
              ? new SinterException(
                  Code.COMMIT_REJECTED, "Cannot commit to " + base + ": " + Problem.cause(e))
              : new SinterException(
                  Code.COMMIT_UNKNOWN,
                  "Cannot tell whether a commit to " + base + " landed: " + Problem.cause(e));
        }
      }
    }
  }
}
