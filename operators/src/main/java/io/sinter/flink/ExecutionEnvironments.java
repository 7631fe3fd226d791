package io.sinter.flink;

import io.sinter.Internal;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Where a job of Sinter's own runs: on the cluster that started this program, on the one that its
 * options name, or else embedded.
 */
@Internal
public final class ExecutionEnvironments {
  private static final String LOOPBACK = "127.0.0.1";

  private ExecutionEnvironments() {}

  /**
   * Whether {@code flink run} or application mode is running this program. Newer SQL gateways set a
   * context around a procedure too, but its environments are plain ones, with no cluster or jar.
   */
  public static boolean isOnCluster() {
    return !StreamExecutionEnvironment.areExplicitEnvironmentsAllowed()
        && StreamExecutionEnvironment.getExecutionEnvironment().getClass()
            != StreamExecutionEnvironment.class;
  }

  /** Whether Flink's options send the job to a cluster that is not in this process. */
  public static boolean isRemote(Map<String, String> flinkOptions) {
    return !flinkOptions.getOrDefault(DeploymentOptions.TARGET.key(), "local").equals("local");
  }

  /** The parallelism of a job that does not give one. */
  public static int defaultParallelism(Map<String, String> flinkOptions) {
    if (isRemote(flinkOptions)) {
      return Configuration.fromMap(flinkOptions).get(CoreOptions.DEFAULT_PARALLELISM);
    }
    return isOnCluster()
        ? Math.max(1, StreamExecutionEnvironment.getExecutionEnvironment().getParallelism())
        : Math.min(8, Runtime.getRuntime().availableProcessors());
  }

  /** An environment for the job, with Flink options that beat Sinter's defaults. */
  public static StreamExecutionEnvironment create(JobSpec job, Map<String, String> flinkOptions) {
    return create(job.parallelism(), job.request() == null, flinkOptions);
  }

  /** The same for a job that ends, and takes this many slots. */
  public static StreamExecutionEnvironment forOnePass(int slots, Map<String, String> flinkOptions) {
    return create(slots, false, flinkOptions);
  }

  private static StreamExecutionEnvironment create(
      int slots, boolean isContinuous, Map<String, String> flinkOptions) {
    boolean remote = !isOnCluster() && isRemote(flinkOptions);
    Configuration conf = remote || isOnCluster() ? new Configuration() : embedded(slots);
    boolean hasStrategy =
        StreamExecutionEnvironment.getExecutionEnvironment()
            .getConfiguration()
            .getOptional(RestartStrategyOptions.RESTART_STRATEGY)
            .isPresent();
    if (!hasStrategy) {
      // Without checkpoints Flink's default is not to restart at all.
      if (isContinuous) {
        conf.set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay");
      } else {
        conf.set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay");
        conf.set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, 2);
        conf.set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY, Duration.ofSeconds(1));
      }
    }
    conf.addAll(Configuration.fromMap(flinkOptions));
    return remote ? remote(conf) : StreamExecutionEnvironment.getExecutionEnvironment(conf);
  }

  /**
   * The cluster need not have Sinter, so its jar travels with the job, or those that bin/sinter
   * lists.
   */
  private static StreamExecutionEnvironment remote(Configuration conf) {
    Set<String> jars =
        new LinkedHashSet<>(conf.getOptional(PipelineOptions.JARS).orElse(List.of()));
    String listed = System.getProperty("sinter.remote-jars");
    String own =
        ExecutionEnvironments.class.getProtectionDomain().getCodeSource().getLocation().toString();
    if (listed != null) {
      Stream.of(listed.split(File.pathSeparator))
          .forEach(jar -> jars.add(Path.of(jar).toUri().toString()));
    } else if (own.endsWith(".jar")) {
      jars.add(own);
    }
    conf.set(PipelineOptions.JARS, List.copyOf(jars));
    return new StreamExecutionEnvironment(conf, ExecutionEnvironments.class.getClassLoader());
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
    // The live state travels with the heartbeat. By name, since their types differ between
    // releases.
    conf.setString("heartbeat.interval", "1000");
    conf.setString("web.refresh-interval", "500");
    // A busy process may miss a few beats, and none of its own parts can be unreachable.
    conf.setString("heartbeat.rpc-failure-threshold", "-1");
    // Allocated up front. Each slot needs a few buffers of 32 KB.
    MemorySize network = MemorySize.ofMebiBytes(16 + slots);
    conf.set(TaskManagerOptions.NETWORK_MEMORY_MIN, network);
    conf.set(TaskManagerOptions.NETWORK_MEMORY_MAX, network);
    return conf;
  }
}
