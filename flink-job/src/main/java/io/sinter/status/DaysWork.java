package io.sinter.status;

import io.sinter.schedule.PlanSession;
import io.sinter.schedule.TableState;
import io.sinter.snapshot.Receipt;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * What Sinter did to a table's branch since midnight UTC, by the snapshots that are retained.
 *
 * @param filesSaved data and delete files that it removed, less those that it added
 * @param bytesWritten what counts against the budget
 */
record DaysWork(int commits, long filesSaved, long bytesSaved, long bytesWritten) {
  static DaysWork of(PlanSession.Draft draft) {
    TableState state = draft.tableState();
    long midnight = state.now().truncatedTo(ChronoUnit.DAYS).toEpochMilli();
    Snapshot head = state.table().head(state.policy().branch());
    List<Snapshot> today = new ArrayList<>();
    if (head != null) {
      SnapshotUtil.ancestorsOf(head.snapshotId(), state.table().metadata()::snapshot)
          .forEach(today::add);
    }
    today.removeIf(each -> each.timestampMillis() < midnight || Receipt.of(each).isEmpty());
    return new DaysWork(
        today.size(),
        sum(today, SnapshotSummary.DELETED_FILES_PROP)
            + sum(today, SnapshotSummary.REMOVED_DELETE_FILES_PROP)
            - sum(today, SnapshotSummary.ADDED_FILES_PROP)
            - sum(today, SnapshotSummary.ADDED_DELETE_FILES_PROP),
        sum(today, SnapshotSummary.REMOVED_FILE_SIZE_PROP)
            - sum(today, SnapshotSummary.ADDED_FILE_SIZE_PROP),
        draft.spent().bytes());
  }

  private static long sum(List<Snapshot> snapshots, String key) {
    return snapshots.stream().mapToLong(each -> NumberUtils.toLong(each.summary().get(key))).sum();
  }
}
