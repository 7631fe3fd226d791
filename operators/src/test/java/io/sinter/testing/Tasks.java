package io.sinter.testing;

import io.sinter.catalog.TableView;
import io.sinter.options.Settings;
import io.sinter.snapshot.Spending;
import io.sinter.task.Group;
import io.sinter.task.Kind;
import io.sinter.task.Ordering;
import io.sinter.task.PlanHeader;
import io.sinter.task.Task;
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
