package io.sinter.flink;

import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.flink.PlanOperator.Reporting;
import io.sinter.flink.StageMessages.AssignedTask;
import io.sinter.flink.StageMessages.FinishedTask;
import io.sinter.schedule.OnePassDriver;
import io.sinter.schedule.live.ProgressBar;
import io.sinter.watch.TableChange;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Wires the stages: watch, plan, rewrite in parallel, commit. */
@Internal
public final class JobTopology {
  static final String WATCH = "watch";
  private static final String CLEAR_LINE = "\033[K";

  private JobTopology() {}

  /** Adds the stages to a job. If they make one pass and that fails, so does the job. */
  public static void attach(StreamExecutionEnvironment env, JobSpec job) {
    attach(env, job, Reporting.BY_FAILING);
  }

  /** Runs one pass as a job of its own, and waits for its report. */
  public static OnePassDriver.Report runOnce(StreamExecutionEnvironment env, JobSpec job) {
    env.setRuntimeMode(RuntimeExecutionMode.STREAMING);
    attach(env, job, Reporting.TO_CALLER);
    try {
      // A client that is set to detach would not wait in execute().
      JobClient client = env.executeAsync("Sinter " + job.tables().get(0));
      CompletableFuture<JobExecutionResult> ended = client.getJobExecutionResult();
      if (Boolean.getBoolean("sinter.progress-bar")) {
        showProgress(client, ended);
      }
      List<OnePassDriver.Report> reports = ended.get().getAccumulatorResult(job.uid());
      return reports.get(0);
    } catch (Exception e) {
      throw new SinterException(
          Code.FAILED, "The Flink job failed: " + job.catalog().describe(e).message());
    }
  }

  /** The cursor stays at the start of the line, so that a line of the log replaces the bar. */
  private static void showProgress(JobClient client, CompletableFuture<?> ended)
      throws InterruptedException, ExecutionException {
    while (!endsSoon(ended)) {
      try {
        LiveStateAccumulator.of(client).stream()
            .flatMap(state -> state.tables().stream())
            .forEach(work -> System.err.print(CLEAR_LINE + ProgressBar.of(work) + "\r"));
      } catch (IOException notRunning) {
        System.err.print(CLEAR_LINE);
      }
    }
    System.err.print(CLEAR_LINE);
  }

  private static boolean endsSoon(CompletableFuture<?> ended)
      throws InterruptedException, ExecutionException {
    return ended
        .handle((result, failure) -> true)
        .completeOnTimeout(false, 500, TimeUnit.MILLISECONDS)
        .get();
  }

  private static void attach(StreamExecutionEnvironment env, JobSpec job, Reporting reporting) {
    if (env.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH) {
      throw SinterException.badInput(
          "Sinter needs the STREAMING runtime mode, because its stages form a loop");
    }
    var watch =
        env.fromSource(
            new WatchSource(job),
            WatermarkStrategy.noWatermarks(),
            "Sinter watch",
            new RecordType<>(TableChange.class));
    var plan =
        identify(watch.forceNonParallel(), job, WATCH)
            .transform(
                "Sinter plan",
                new RecordType<>(AssignedTask.class),
                new PlanOperator(job, reporting));
    var rewrite =
        identify(plan.forceNonParallel(), job, "plan")
            .keyBy(AssignedTask::key, Types.INT)
            .transform(
                "Sinter rewrite", new RecordType<>(FinishedTask.class), new RewriteOperator(job))
            .setParallelism(job.parallelism())
            .setMaxParallelism(JobSpec.MAX_PARALLELISM);
    var commit =
        identify(rewrite, job, "rewrite")
            .rebalance()
            .transform("Sinter commit", Types.VOID, new CommitOperator(job));
    identify(commit.forceNonParallel(), job, "commit");
  }

  private static <T> SingleOutputStreamOperator<T> identify(
      SingleOutputStreamOperator<T> stage, JobSpec job, String name) {
    // Records are few and each is awaited, so none lingers in a buffer.
    return stage.uid(uid(job, name)).setBufferTimeout(0);
  }

  static String uid(JobSpec job, String stage) {
    return job.uid() + "-" + stage;
  }
}
