package io.sinter.catalog;

import io.sinter.Internal;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.RESTException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets one task or commit wait for a catalog that has stopped answering, for as long in all as its
 * {@link Backoff} has patience. Only the calling thread waits. Not thread-safe.
 */
@Internal
public final class CatalogOutage {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogOutage.class);

  private final TableHandle table;
  private final Backoff backoff;
  private int failures;
  private long sinceNanos;
  private boolean exhausted;

  public CatalogOutage(TableHandle table, Backoff backoff) {
    this.table = table;
    this.backoff = backoff;
  }

  /**
   * The table as it is now. It was loaded for the plan a moment ago, so a failure to load it is
   * taken to be passing, whatever the catalog calls it, unless the table is known to be gone.
   */
  public TableView refresh() {
    while (true) {
      try {
        return table.refresh();
      } catch (SinterException e) {
        if ((e.code() != Code.CATALOG_UNREACHABLE && e.code() != Code.FAILED) || !tryWait(e)) {
          throw e;
        }
      }
    }
  }

  /** Waits after a commit that got no answer. Returns false if this is not worth waiting out. */
  public boolean tryWaitAfterCommit(Throwable reply) {
    boolean unanswered =
        reply instanceof CommitStateUnknownException
            || reply instanceof RESTException
            || ExceptionUtils.indexOfType(reply, IOException.class) >= 0
            || ExceptionUtils.indexOfType(reply, SQLException.class) >= 0;
    return unanswered && !(reply instanceof Error) && tryWait(reply);
  }

  /** Whether it waited as long as it may, and in vain. */
  public boolean isExhausted() {
    return exhausted;
  }

  private boolean tryWait(Throwable failure) {
    sinceNanos = failures == 0 ? System.nanoTime() : sinceNanos;
    Duration patience = backoff.patience();
    exhausted = System.nanoTime() - sinceNanos >= patience.toNanos();
    if (exhausted || Thread.currentThread().isInterrupted()) {
      return false;
    }
    if (failures == 0) {
      String why = table.redact(Problem.of(failure)).message();
      LOG.warn(
          "{}: waiting up to {} s for its catalog. {}", table.name(), patience.toSeconds(), why);
    }
    try {
      backoff.pauseInOutage(++failures);
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
