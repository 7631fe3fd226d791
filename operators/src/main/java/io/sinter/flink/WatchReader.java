package io.sinter.flink;

import io.sinter.catalog.CatalogTables;
import io.sinter.flink.WatchSource.Nothing;
import io.sinter.schedule.StageServices;
import io.sinter.watch.TableChange;
import io.sinter.watch.TableWatcher;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Emits what the watcher sees. For one pass, whose table the planner knows, it emits nothing, but
 * stays open until the pass has ended: a stage that waited past the end of its input would hold
 * back every checkpoint.
 */
final class WatchReader implements SourceReader<TableChange, Nothing> {
  private static final Executor NEXT_TICK =
      CompletableFuture.delayedExecutor(25, TimeUnit.MILLISECONDS, Runnable::run);

  private final JobSpec job;
  private @Nullable CatalogTables tables;
  private @Nullable TableWatcher watcher;
  private boolean passEnded;

  WatchReader(JobSpec job) {
    this.job = job;
  }

  @Override
  public void start() {
    if (job.request() == null) {
      tables = CatalogTables.forPolling(job.catalog());
      watcher =
          new TableWatcher(tables, job.tables(), job.settings(), StageServices.SHARED.clock());
    }
  }

  @Override
  public InputStatus pollNext(ReaderOutput<TableChange> output) {
    if (watcher == null) {
      return passEnded ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
    }
    watcher.tick().forEach(output::collect);
    return InputStatus.NOTHING_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return CompletableFuture.runAsync(() -> {}, NEXT_TICK);
  }

  @Override
  public List<Nothing> snapshotState(long checkpointId) {
    return List.of();
  }

  @Override
  public void addSplits(List<Nothing> splits) {}

  @Override
  public void notifyNoMoreSplits() {
    passEnded = true;
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(watcher, tables);
  }
}
