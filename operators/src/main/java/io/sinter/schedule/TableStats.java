package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.io.ByteMeter;
import io.sinter.plan.CompactionDebt;
import io.sinter.task.Outcome;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One table's figures, written by its driver and read by any thread. */
@Internal
public final class TableStats {
  private final AtomicLong commits = new AtomicLong();
  private final AtomicLong conflicts = new AtomicLong();
  private final AtomicLong replans = new AtomicLong();
  private final AtomicLong rebasedRows = new AtomicLong();
  private final AtomicLong gateRejections = new AtomicLong();
  private final AtomicLong bytesRead = new AtomicLong();
  private final AtomicLong bytesWritten = new AtomicLong();
  private volatile CompactionDebt debt = CompactionDebt.NONE;
  private volatile long budgetBytes = ByteMeter.UNLIMITED;
  private volatile int setAsideFiles;
  private volatile boolean failing;
  private volatile @Nullable Instant unpublishedSince;

  void observe(CompactionDebt newDebt, long newBudgetBytes, int newSetAsideFiles) {
    debt = newDebt;
    budgetBytes = newBudgetBytes;
    setAsideFiles = newSetAsideFiles;
  }

  void count(Outcome outcome) {
    commits.addAndGet(outcome.commits());
    conflicts.addAndGet(outcome.conflicts());
    replans.addAndGet(outcome.replans());
    rebasedRows.addAndGet(outcome.rebasedRows());
    gateRejections.addAndGet(outcome.gateRejections());
    bytesRead.addAndGet(outcome.usage().bytesRead());
    bytesWritten.addAndGet(outcome.usage().bytesWritten());
  }

  void setFailing(boolean isFailing) {
    failing = isFailing;
  }

  /** The table is paused or no longer kept, so it must raise no alarm. */
  void clear() {
    observe(CompactionDebt.NONE, ByteMeter.UNLIMITED, 0);
    failing = false;
    unpublishedSince = null;
  }

  void setUnpublishedSince(@Nullable Instant time) {
    unpublishedSince = time;
  }

  /** When the oldest change that the published branch lacks was committed. */
  public @Nullable Instant unpublishedSince() {
    return unpublishedSince;
  }

  public CompactionDebt debt() {
    return debt;
  }

  /** -1 if there is no budget. */
  public long budgetBytesLeft() {
    long left = budgetBytes;
    return left == ByteMeter.UNLIMITED ? -1 : left;
  }

  public int setAsideFiles() {
    return setAsideFiles;
  }

  public boolean isFailing() {
    return failing;
  }

  public long commits() {
    return commits.get();
  }

  public long conflicts() {
    return conflicts.get();
  }

  public long replans() {
    return replans.get();
  }

  public long rebasedRows() {
    return rebasedRows.get();
  }

  public long gateRejections() {
    return gateRejections.get();
  }

  public long bytesRead() {
    return bytesRead.get();
  }

  public long bytesWritten() {
    return bytesWritten.get();
  }
}
