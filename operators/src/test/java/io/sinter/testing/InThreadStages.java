package io.sinter.testing;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableHandle;
import io.sinter.commit.Committer;
import io.sinter.options.JobSettings;
import io.sinter.rewrite.RewriteWorker;
import io.sinter.schedule.OnePassDriver;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.task.Outcome;
import io.sinter.task.Task;
import java.util.List;

/** Runs the stages one after another on the calling thread, as the job runs them side by side. */
public final class InThreadStages {
  private InThreadStages() {}

  public static OnePassDriver.Report runRequest(
      TableHandle table, JobSettings settings, CompactionRequest request, StageServices services) {
    OnePassDriver driver = new OnePassDriver(table, settings, request, services, 1);
    while (driver.report().isEmpty()) {
      List<Task> tasks = driver.decide().tasks();
      if (!tasks.isEmpty()) {
        driver.settle(tasks, runTasks(table, tasks, services));
      }
    }
    return driver.report().orElseThrow();
  }

  public static Outcome runTasks(TableHandle table, List<Task> tasks, StageServices services) {
    Committer committer =
        new Committer(
            table, services.manifests(), tasks.get(0).plan(), services.clock(), services.backoff());
    for (Task task : tasks) {
      committer.add(new RewriteWorker(table, services.manifests(), task, 1, Backoff.NONE).run());
      committer.commitIfDue();
    }
    return committer.outcome();
  }
}
