package io.sinter.testing;

import io.sinter.catalog.TableView;
import io.sinter.options.JobSettings;
import io.sinter.snapshot.DailySpending;
import io.sinter.task.FileGroup;
import io.sinter.task.Lane;
import io.sinter.task.PlanHeader;
import io.sinter.task.RowOrdering;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;

/** Tasks that no planner made. */
public final class Tasks {
  private Tasks() {}

  /** For all data files of the head, with no limit. It sorts unless the ordering is null. */
  public static Task forAllFiles(TestTable table, TaskKind kind, RowOrdering ordering) {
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
            Lane.SOLE,
            JobSettings.NONE.resolve(view.properties()),
            DailySpending.NONE,
            false,
            false,
            Map.of());
    List<String> files = table.dataFiles().stream().map(DataFile::location).toList();
    FileGroup group =
        new FileGroup(kind, 0, "", files, 0, 0, 0, "test", FileGroup.NOT_PRESELECTED, ordering, 0);
    return new Task(plan, 0, group, Task.KeyRange.ALL, 0, 1, Long.MAX_VALUE, Long.MAX_VALUE);
  }
}
