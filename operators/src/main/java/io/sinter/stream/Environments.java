package io.sinter.stream;

import io.sinter.Internal;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.api.java.ExecutionEnvironment;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Where a job of Sinter's own runs: on the cluster that started this program, or else embedded. */
@Internal
public final class Environments {
  private static final String LOOPBACK = "127.0.0.1";

  private Environments() {}

  /** Whether {@code flink run} or application mode is running this program. */
  @SuppressWarnings("deprecation") // Flink 1 has no other way to ask.
  public static boolean isOnCluster() {
    return !ExecutionEnvironment.areExplicitEnvironmentsAllowed();
  }

  /** The parallelism of a job that does not give one. */
  public static int defaultParallelism() {
    return isOnCluster()
        ? Math.max(1, StreamExecutionEnvironment.getExecutionEnvironment().getParallelism())
        : Math.min(8, Runtime.getRuntime().availableProcessors());
  }

  /** An environment for the job, with Flink options that beat Sinter's defaults. */
  public static StreamExecutionEnvironment create(JobSpec job, Map<String, String> flinkOptions) {
    Configuration conf = isOnCluster() ? new Configuration() : embedded(job.parallelism());
    boolean hasStrategy =
        StreamExecutionEnvironment.getExecutionEnvironment()
            .getConfiguration()
            .getOptional(RestartStrategyOptions.RESTART_STRATEGY)
            .isPresent();
    if (!hasStrategy) {
      // Without checkpoints Flink's default is not to restart at all.
      if (job.goal() == null) {
        conf.set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay");
      } else {
        conf.set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay");
        conf.set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, 2);
        conf.set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY, Duration.ofSeconds(1));
      }
    }
    conf.addAll(Configuration.fromMap(flinkOptions));
    return StreamExecutionEnvironment.getExecutionEnvironment(conf);
  }

  /** A cluster inside this process, which listens on loopback only. */
  public static Configuration embedded(int slots) {
    Configuration conf = new Configuration();
    conf.set(JobManagerOptions.ADDRESS, LOOPBACK);
    conf.set(JobManagerOptions.BIND_HOST, LOOPBACK);
    conf.set(TaskManagerOptions.HOST, LOOPBACK);
    conf.set(TaskManagerOptions.BIND_HOST, LOOPBACK);
    conf.set(RestOptions.ADDRESS, LOOPBACK);
    conf.set(RestOptions.BIND_ADDRESS, LOOPBACK);
    conf.set(RestOptions.BIND_PORT, "0");
    conf.set(TaskManagerOptions.NUM_TASK_SLOTS, slots);
    // Allocated up front. Each slot needs a few buffers of 32 KB.
    MemorySize network = MemorySize.ofMebiBytes(16 + slots);
    conf.set(TaskManagerOptions.NETWORK_MEMORY_MIN, network);
    conf.set(TaskManagerOptions.NETWORK_MEMORY_MAX, network);
    return conf;
  }
}
