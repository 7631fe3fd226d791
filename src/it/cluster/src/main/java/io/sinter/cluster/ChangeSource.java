package io.sinter.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.streaming.api.checkpoint.ListCheckpointed;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.types.RowKind;

/**
 * Emits changes as a log would: they arrive by the clock, and a restart replays from the last
 * checkpoint. It ends at the count in a file, once that exists.
 */
@SuppressWarnings("deprecation") // Flink's newer source interface takes four classes.
final class ChangeSource implements LegacySource<RowData>, ListCheckpointed<Long> {
  private static final long serialVersionUID = 1L;
  private static final int PER_SECOND = 1000;

  private final long startMillis;
  private final String endFile;
  private long next;
  private volatile boolean cancelled;

  /** The start time is also the seed. */
  ChangeSource(long startMillis, String endFile) {
    this.startMillis = startMillis;
    this.endFile = endFile;
  }

  static long arrivedBy(long startMillis, long nowMillis) {
    return (nowMillis - startMillis) * PER_SECOND / 1000 / Change.BATCH * Change.BATCH;
  }

  @Override
  public void run(SourceContext<RowData> out) throws IOException, InterruptedException {
    long end = Long.MAX_VALUE;
    while (!cancelled && next < end) {
      Thread.sleep(100);
      long arrived = arrivedBy(startMillis, System.currentTimeMillis());
      if (Files.exists(Path.of(endFile))) {
        end = Long.parseLong(Files.readString(Path.of(endFile)));
      }
      synchronized (out.getCheckpointLock()) {
        for (; next < Math.min(arrived, end); next++) {
          Change change = Change.number(startMillis, next);
          out.collect(
              GenericRowData.ofKind(
                  change.isDelete() ? RowKind.DELETE : RowKind.UPDATE_AFTER,
                  change.id(),
                  change.version(),
                  StringData.fromString(change.note())));
        }
      }
    }
  }

  @Override
  public void cancel() {
    cancelled = true;
  }

  @Override
  public List<Long> snapshotState(long checkpoint, long time) {
    return List.of(next);
  }

  @Override
  public void restoreState(List<Long> state) {
    next = state.get(0);
  }
}
