package io.sinter.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.TableName;
import io.sinter.options.JobSettings;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironmentFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ExecutionEnvironmentsTest {
  private static final JobSpec JOB =
      new JobSpec(
          JobSpec.DEFAULT_UID,
          new CatalogConfig(Map.of()),
          List.of(TableName.parse("db.orders")),
          JobSettings.NONE,
          null,
          1);

  @AfterEach
  void reset() {
    Context.unset();
    System.clearProperty("sinter.remote-jars");
  }

  @Test
  void shipsTheJarsFromTheContextOfASqlGateway() {
    Context.set(StreamExecutionEnvironment::new);
    System.setProperty("sinter.remote-jars", "/opt/sinter.jar");

    assertThat(configuration(Map.of("execution.target", "remote")).get(PipelineOptions.JARS))
        .containsExactly("file:///opt/sinter.jar");
  }

  @Test
  void listensOnLoopbackInTheContextOfASqlGateway() {
    Context.set(StreamExecutionEnvironment::new);

    assertThat(configuration(Map.of()).get(RestOptions.BIND_ADDRESS)).isEqualTo("127.0.0.1");
  }

  @Test
  void leavesTheJarsToAClusterThatRunsTheProgram() {
    Context.set(conf -> new StreamExecutionEnvironment(conf) {});
    System.setProperty("sinter.remote-jars", "/opt/sinter.jar");

    assertThat(ExecutionEnvironments.isOnCluster()).isTrue();
    assertThat(configuration(Map.of("execution.target", "remote")).get(PipelineOptions.JARS))
        .isNull();
  }

  private static ReadableConfig configuration(Map<String, String> flinkOptions) {
    return ExecutionEnvironments.create(JOB, flinkOptions).getConfiguration();
  }

  /** Flink lets only a subclass set the context. */
  private static final class Context extends StreamExecutionEnvironment {
    static void set(StreamExecutionEnvironmentFactory factory) {
      initializeContextEnvironment(factory);
    }

    static void unset() {
      resetContextEnvironment();
    }
  }
}
