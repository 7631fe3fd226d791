package io.sinter.testing;

import io.sinter.commit.Backoff;
import io.sinter.commit.Committer;
import io.sinter.sort.SpillingSorter;
import io.sinter.stage.Goal;
import io.sinter.stage.OneShot;
import io.sinter.stage.Services;
import io.sinter.stage.Worker;
import io.sinter.table.Settings;
import io.sinter.table.TableHandle;
import io.sinter.work.Outcome;
import io.sinter.work.Task;
import java.util.List;

/** Runs the stages one after another on the calling thread, as the job runs them side by side. */
public final class InThread {
  private InThread() {}

  public static OneShot.Report pursue(
      TableHandle table, Settings settings, Goal goal, Services services) {
    OneShot driver = new OneShot(table, settings, goal, services, 1);
    while (driver.report().isEmpty()) {
      List<Task> tasks = driver.decide().tasks();
      if (!tasks.isEmpty()) {
        driver.settle(tasks, carryOut(table, tasks, services));
      }
    }
    return driver.report().orElseThrow();
  }

  public static Outcome carryOut(TableHandle table, List<Task> tasks, Services services) {
    Committer committer =
        new Committer(
            table, services.manifests(), tasks.get(0).plan(), services.clock(), services.backoff());
    for (Task task : tasks) {
      committer.add(
          new Worker(
                  table,
                  services.manifests(),
                  task,
                  1,
                  SpillingSorter.inTemporaryDirectory(),
                  Backoff.NONE)
              .run());
      committer.commitIfDue();
    }
    return committer.outcome();
  }
}
