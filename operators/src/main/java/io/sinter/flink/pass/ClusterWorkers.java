package io.sinter.flink.pass;

import io.sinter.Internal;
import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.flink.ExecutionEnvironments;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.UpkeepTask;
import io.sinter.upkeep.Workers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs upkeep's tasks on a cluster's slots, as Flink jobs whose results stream back to the caller.
 * Too few tasks to be worth a job run in the caller's process.
 */
@Internal
public final class ClusterWorkers implements Workers {
  private static final Logger PROGRESS = LoggerFactory.getLogger("io.sinter.progress");
  private static final int MIN_TASKS = 8;
  private static final int RETRIES = 2;

  /** Tasks travel in the job's graph, of which each subtask has a copy. */
  private static final int BYTES_PER_JOB = 16 << 20;

  private final CatalogConfig catalog;
  private final @Nullable Integer parallelism;
  private final Supplier<Map<String, String>> flink;
  private final int minTasks;

  /** The parallelism is null for the cluster's. Flink's options are asked for only for a job. */
  public ClusterWorkers(
      CatalogConfig catalog, @Nullable Integer parallelism, Supplier<Map<String, String>> flink) {
    this(catalog, parallelism, flink, MIN_TASKS);
  }

  public ClusterWorkers(
      CatalogConfig catalog,
      @Nullable Integer parallelism,
      Supplier<Map<String, String>> flink,
      int minTasks) {
    this.catalog = catalog;
    this.parallelism = parallelism;
    this.flink = flink;
    this.minTasks = minTasks;
  }

  @Override
  public <R> void run(
      UpkeepTarget target,
      TableView table,
      List<? extends UpkeepTask<R>> tasks,
      ObjIntConsumer<R> results) {
    if (tasks.size() < minTasks) {
      IN_PROCESS.run(target, table, tasks, results);
      return;
    }
    Set<Integer> pending = new TreeSet<>(IntStream.range(0, tasks.size()).boxed().toList());
    int failures = 0;
    while (!pending.isEmpty()) {
      Map<Integer, byte[]> round = serialize(tasks, pending);
      Job job = submit(table, round);
      try {
        job.<R>collect(
            (result, index) -> {
              if (pending.remove(index)) {
                results.accept(result, index);
              }
            });
        boolean isComplete = round.keySet().stream().noneMatch(pending::contains);
        // A job that someone cancelled is not started again.
        if (!isComplete && (++failures > RETRIES || !job.hasFailed())) {
          throw failed(job.why);
        }
      } finally {
        IOUtils.closeQuietly(job.frames);
      }
    }
  }

  private static Map<Integer, byte[]> serialize(List<?> tasks, Set<Integer> pending) {
    Map<Integer, byte[]> round = new LinkedHashMap<>();
    long bytes = 0;
    for (int index : pending) {
      if (bytes < BYTES_PER_JOB) {
        try {
          byte[] task = InstantiationUtil.serializeObject(tasks.get(index));
          round.put(index, task);
          bytes += task.length;
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
    return round;
  }

  private Job submit(TableView table, Map<Integer, byte[]> tasks) {
    Map<String, String> options = new HashMap<>(flink.get());
    // Results that were already handed over rule out Flink's own restart.
    options.put(RestartStrategyOptions.RESTART_STRATEGY.key(), "none");
    options.put(PipelineOptions.AUTO_GENERATE_UIDS.key(), "true");
    int wanted =
        parallelism == null ? ExecutionEnvironments.defaultParallelism(options) : parallelism;
    if (wanted < 1) {
      throw SinterException.badInput("Invalid parallelism " + wanted + ": the least is 1");
    }
    int slots = Math.min(wanted, tasks.size());
    PROGRESS.info("{}: running {} tasks, {} at a time", table, tasks.size(), slots);
    try {
      StreamExecutionEnvironment env = ExecutionEnvironments.forOnePass(slots, options);
      env.setRuntimeMode(RuntimeExecutionMode.STREAMING);
      // Or results would wait for a checkpoint, and checkpoints for every task.
      env.getCheckpointConfig().disableCheckpointing();
      CloseableIterator<Tuple3<Integer, Boolean, byte[]>> frames =
          env.fromSequence(0, tasks.size() - 1)
              .setParallelism(1)
              .rebalance()
              .flatMap(new UpkeepFunction(catalog, table, tasks), UpkeepFunction.FRAME)
              .name("Sinter upkeep")
              .setParallelism(slots)
              .setMaxParallelism(slots)
              .collectAsync();
      return new Job(frames, env.executeAsync("Sinter upkeep " + table));
    } catch (Exception e) {
      throw failed(catalog.describe(e).message());
    }
  }

  private static SinterException failed(String why) {
    return new SinterException(Code.FAILED, "The Flink job failed: " + why);
  }

  private final class Job {
    private final CloseableIterator<Tuple3<Integer, Boolean, byte[]>> frames;
    private final JobClient client;
    private String why = "it ended before all of its tasks had";

    Job(CloseableIterator<Tuple3<Integer, Boolean, byte[]>> frames, JobClient client) {
      this.frames = frames;
      this.client = client;
    }

    /** Throws a task's failure. On the job's own, it returns. */
    @SuppressWarnings("unchecked") // The frames hold what the task returned.
    <R> void collect(ObjIntConsumer<R> results) {
      Map<Integer, ByteArrayOutputStream> partial = new HashMap<>();
      while (hasNext()) {
        Tuple3<Integer, Boolean, byte[]> frame = frames.next();
        ByteArrayOutputStream bytes =
            partial.computeIfAbsent(frame.f0, index -> new ByteArrayOutputStream());
        bytes.writeBytes(frame.f2);
        if (frame.f1) {
          partial.remove(frame.f0);
          results.accept((R) UpkeepFunction.result(bytes.toByteArray()), frame.f0);
        }
      }
    }

    private boolean hasNext() {
      try {
        return frames.hasNext();
      } catch (RuntimeException e) {
        why = catalog.describe(e).message();
        return false;
      }
    }

    boolean hasFailed() {
      try {
        return client.getJobStatus().get(1, TimeUnit.MINUTES) == JobStatus.FAILED;
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return false;
      } catch (ExecutionException | TimeoutException | RuntimeException clusterIsGone) {
        return false;
      }
    }
  }
}
