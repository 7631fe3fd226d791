package io.sinter.testing;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableHandle;
import io.sinter.commit.Committer;
import io.sinter.flink.sort.SpillingSorter;
import io.sinter.options.Settings;
import io.sinter.rewrite.Worker;
import io.sinter.schedule.OneShot;
import io.sinter.schedule.Services;
import io.sinter.schedule.request.Goal;
import io.sinter.task.Outcome;
import io.sinter.task.Task;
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
