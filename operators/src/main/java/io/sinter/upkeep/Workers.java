package io.sinter.upkeep;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import java.util.List;
import java.util.function.ObjIntConsumer;

/** Where an operation's tasks run. */
@Internal
public interface Workers {
  /** One task after another, on the calling thread. */
  Workers IN_PROCESS =
      new Workers() {
        @Override
        public <R> void run(
            UpkeepTarget target,
            TableView table,
            List<? extends UpkeepTask<R>> tasks,
            ObjIntConsumer<R> results) {
          for (int index = 0; index < tasks.size(); index++) {
            results.accept(tasks.get(index).run(target, table), index);
          }
        }
      };

  /**
   * Hands over each task's result exactly once, with the task's index, on the calling thread and in
   * any order. It throws unless every task succeeded, since a file that only a lost result names
   * would pass for unused.
   */
  <R> void run(
      UpkeepTarget target,
      TableView table,
      List<? extends UpkeepTask<R>> tasks,
      ObjIntConsumer<R> results);
}
