package io.sinter.released;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.flink.ExecutionEnvironments;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.testutils.InMemoryReporter;
import org.apache.iceberg.Table;

/** A cluster on loopback to which {@code run --remote} submits the continuous job. */
final class ContinuousJob implements AutoCloseable {
  private final InMemoryReporter reporter = InMemoryReporter.create();
  private final MiniCluster cluster;

  ContinuousJob() throws Exception {
    Configuration conf = reporter.addToConfiguration(ExecutionEnvironments.embedded(1));
    // The job brings its jar, whose classes are loaded already.
    conf.set(CoreOptions.CLASSLOADER_RESOLVE_ORDER, "parent-first");
    cluster =
        new MiniCluster(new MiniClusterConfiguration.Builder().setConfiguration(conf).build());
    cluster.start();
  }

  /** The command that starts the job, for the tables that have {@code sinter.enabled=true}. */
  String[] command() throws Exception {
    return new String[] {
      "run", "--remote", "127.0.0.1:" + cluster.getRestAddress().get().getPort()
    };
  }

  /** Waits until the job has removed a request's property, and returns the result that it left. */
  static JsonNode awaitRequest(Table table, String id) {
    await("the end of request " + id)
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofSeconds(60))
        .until(
            () -> {
              table.refresh();
              return !table.properties().containsKey("sinter.request." + id);
            });
    return CommandResult.parse(table.properties().getOrDefault("sinter.last-request", "{}"));
  }

  Map<MetricGroup, Map<String, Metric>> metrics() {
    return reporter.getMetricsByGroup();
  }

  @Override
  public void close() throws Exception {
    try (cluster) {
      for (JobStatusMessage job : cluster.listJobs().get()) {
        var ended = cluster.requestJobResult(job.getJobId());
        cluster.cancelJob(job.getJobId());
        ended.get(60, TimeUnit.SECONDS);
      }
    }
  }
}
