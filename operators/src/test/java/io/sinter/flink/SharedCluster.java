package io.sinter.flink;

import io.sinter.Sinter;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.TrapIO;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.testutils.InMemoryReporter;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** One MiniCluster for this package's tests, with one TaskManager that they may kill. */
final class SharedCluster {
  private static final int SLOTS = 4;
  private static final List<JobID> JOBS = new ArrayList<>();
  static final InMemoryReporter METRICS = InMemoryReporter.create();
  static final MiniCluster FLINK = start();
  private static int taskManager;

  private SharedCluster() {}

  private static MiniCluster start() {
    Configuration conf = METRICS.addToConfiguration(ExecutionEnvironments.embedded(SLOTS));
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(conf)
                .setNumSlotsPerTaskManager(SLOTS)
                .build());
    try {
      cluster.start();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    return cluster;
  }

  static ConditionFactory eventually() {
    return Awaitility.await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(100))
        .atMost(Duration.ofSeconds(90));
  }

  /** Sinter on the catalog, through {@link TrapIO}, and without its usual waits. */
  static Sinter sinter(SqliteCatalog catalog, String... tables) {
    Map<String, String> properties = new HashMap<>(catalog.config().properties());
    properties.put("io-impl", TrapIO.class.getName());
    return Sinter.forCatalog(properties)
        .tables(tables)
        .option("poll-interval", "200ms")
        .option("min-commit-interval", "0s")
        .parallelism(2);
  }

  /** Submits a job that checkpoints without alignment and may not use Kryo. */
  static JobID submit(Consumer<StreamExecutionEnvironment> attach) throws Exception {
    StreamExecutionEnvironment env =
        new StreamExecutionEnvironment(
            Configuration.fromMap(
                Map.of(
                    "pipeline.generic-types", "false",
                    "pipeline.auto-generate-uids", "false",
                    "execution.checkpointing.interval", "200ms",
                    "execution.checkpointing.unaligned.enabled", "true",
                    "restart-strategy.type", "fixed-delay",
                    "restart-strategy.fixed-delay.attempts", "3",
                    "restart-strategy.fixed-delay.delay", "100ms")));
    attach.accept(env);
    JobGraph job = env.getStreamGraph().getJobGraph();
    FLINK.submitJob(job).get();
    JOBS.add(job.getJobID());
    return job.getJobID();
  }

  static JobResult result(JobID job) throws Exception {
    return FLINK.requestJobResult(job).get();
  }

  static void cancelAll() throws Exception {
    for (JobID job : JOBS) {
      FLINK.cancelJob(job).exceptionally(alreadyEnded -> null).get();
      result(job);
    }
    JOBS.clear();
  }

  static void replaceTaskManager() throws Exception {
    FLINK.terminateTaskManager(taskManager++).get();
    FLINK.startTaskManager();
  }

  static long checkpoints(JobID job) throws Exception {
    return FLINK
        .getExecutionGraph(job)
        .get()
        .getCheckpointStatsSnapshot()
        .getCounts()
        .getNumberOfCompletedCheckpoints();
  }

  static int restarts(JobID job) throws Exception {
    return FLINK
        .getExecutionGraph(job)
        .get()
        .getAllExecutionVertices()
        .iterator()
        .next()
        .getCurrentExecutionAttempt()
        .getAttemptNumber();
  }

  /** One of Sinter's gauges for a table, or -1 while there is none. */
  static long gauge(JobID job, String table, String name) {
    return METRICS
        .findMetrics(job, "sinter\\.table\\." + table + "\\." + name + "$")
        .values()
        .stream()
        .mapToLong(metric -> (Long) ((Gauge<?>) metric).getValue())
        .findAny()
        .orElse(-1);
  }
}
