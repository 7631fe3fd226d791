package io.sinter.testing;

import io.sinter.table.Settings;
import io.sinter.table.TableView;
import io.sinter.work.Group;
import io.sinter.work.Kind;
import io.sinter.work.Ordering;
import io.sinter.work.PlanHeader;
import io.sinter.work.Spending;
import io.sinter.work.Task;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;

/** Tasks that no planner made. */
public final class Tasks {
  private Tasks() {}

  /** For all data files of the head, with no limit. It sorts unless the ordering is null. */
  public static Task forAllFiles(TestTable table, Kind kind, Ordering ordering) {
    TableView view = table.view();
    PlanHeader plan =
        new PlanHeader(
            "plan",
            table.name(),
            view.uuid(),
            view.metadata().formatVersion(),
            table.snapshot().snapshotId(),
            table.snapshot().sequenceNumber(),
            1,
            Settings.NONE.resolve(view.properties()),
            Spending.NONE,
            false,
            Map.of());
    List<String> files = table.dataFiles().stream().map(DataFile::location).toList();
    Group group = new Group(kind, 0, "", files, 0, 0, 0, "test", Group.NOT_PICKED, ordering);
    return new Task(plan, 0, group, 0, 1, Long.MAX_VALUE, Long.MAX_VALUE);
  }
}
