package io.sinter.flink;

import static io.sinter.flink.SharedCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.Sinter;
import io.sinter.testing.RestServer;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.TestTable;
import io.sinter.testing.TrapIO;
import java.io.IOError;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What goes wrong under one table, and what one pass does, leaves the rest of the job alone. */
@Timeout(300)
class IsolationTest {
  @TempDir Path directory;

  /** Throws an Error for the files that a table's name asks for. */
  public static final class ErringIO extends HadoopFileIO {
    private static void check(String path, String pattern) {
      if (path.matches(pattern)) {
        throw new IOError(new IOException("No space left on device"));
      }
    }

    @Override
    public InputFile newInputFile(String path) {
      check(path, ".*/(watch/.*json|plan/.*/snap-.*|read/data/.*)");
      return super.newInputFile(path);
    }

    @Override
    public OutputFile newOutputFile(String path) {
      check(path, ".*/(write/data/.*|commit/.*/snap-.*|swap/.*json)");
      return super.newOutputFile(path);
    }
  }

  @AfterEach
  void stop() throws Exception {
    SharedCluster.cancelAll();
  }

  private static TestTable due(Catalog catalog, String name) {
    TestTable table = TestTable.builder().format(FileFormat.AVRO).in(catalog, name);
    for (int id = 0; id < 5; id++) {
      table.append(table.rows(id, id + 1, "first"));
    }
    return table;
  }

  private static Sinter sinter(Map<String, String> catalog) {
    return Sinter.forCatalog(catalog)
        .tables("db.*")
        .option("poll-interval", "200ms")
        .parallelism(2);
  }

  @Test
  void anErrorInAnyStageFailsOnlyItsTable() throws Exception {
    try (SqliteCatalog catalog = new SqliteCatalog(directory)) {
      List<TestTable> broken =
          Stream.of("watch", "plan", "read", "write", "commit", "swap")
              .map(stage -> due(catalog.catalog(), "db." + stage))
              .toList();
      Map<String, String> properties = new HashMap<>(catalog.config().properties());
      properties.put("io-impl", ErringIO.class.getName());

      JobID job = SharedCluster.submit(sinter(properties)::attach);

      for (TestTable table : broken) {
        eventually().until(() -> SharedCluster.gauge(job, table.name().text(), "failing") == 1);
      }
      for (TestTable table : broken.subList(1, 5)) {
        eventually()
            .untilAsserted(
                () ->
                    assertThat(
                            catalog
                                .tables()
                                .load(table.name())
                                .properties()
                                .get("sinter.last-error"))
                        .contains("No space left on device"));
      }
      TestTable healthy = due(catalog.catalog(), "db.healthy");
      eventually().until(() -> healthy.dataFiles().size() == 1);
      assertThat(SharedCluster.restarts(job)).isZero();
      SharedCluster.cancelAll();
    }
  }

  @Test
  void aCommitThatWaitsForItsCatalogStallsNoOtherTableAndLosesNoWork() throws Exception {
    try (RestServer server = new RestServer(directory)) {
      TestTable waiting = due(server.backend(), "db.waiting");
      Predicate<String> itsCommit = request -> request.matches("POST .*/waiting");
      server.before(request -> itsCommit.test(request) ? 503 : RestServer.PASS);
      JobID job = SharedCluster.submit(sinter(server.config().properties())::attach);
      eventually().until(() -> server.requests().stream().filter(itsCommit).count() > 3);
      List<String> verified =
          waiting.filesOnDisk().stream().filter(file -> file.contains("/sinter-")).toList();

      TestTable other = due(server.backend(), "db.other");
      eventually().until(() -> other.dataFiles().size() == 1);
      server.before(request -> RestServer.PASS);

      eventually().until(() -> waiting.dataFiles().size() == 1);
      assertThat(verified).containsExactly(waiting.dataFiles().get(0).location());
      assertThat(server.requests()).anyMatch(request -> request.endsWith("snapshots=refs"));
      assertThat(SharedCluster.restarts(job)).isZero();
      SharedCluster.cancelAll();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void checkpointsCompleteDuringOnePass(boolean chained) throws Exception {
    try (SqliteCatalog catalog = new SqliteCatalog(directory)) {
      TestTable table = due(catalog.catalog(), "db.t");
      JobID job;
      try (TrapIO.Trap trap = TrapIO.trap(path -> path.matches("read .*/sinter-.*"))) {
        job =
            SharedCluster.submit(
                env ->
                    SharedCluster.sinter(catalog, "db.t")
                        .attachOnePass(chained ? env : env.disableOperatorChaining()));
        trap.awaitSprung();
        long before = SharedCluster.checkpoints(job);
        eventually().until(() -> SharedCluster.checkpoints(job) >= before + 3);
      }

      assertThat(SharedCluster.result(job).isSuccess()).isTrue();
      assertThat(table.dataFiles()).hasSize(1);
    }
  }

  @Test
  void onePassStillEndsAfterARestart() throws Exception {
    try (SqliteCatalog catalog = new SqliteCatalog(directory);
        TrapIO.Trap trap = TrapIO.trap(path -> path.matches("read .*/sinter-.*"))) {
      TestTable table = due(catalog.catalog(), "db.t");
      JobID job = SharedCluster.submit(SharedCluster.sinter(catalog, "db.t")::attachOnePass);
      trap.awaitSprung();
      eventually().until(() -> SharedCluster.checkpoints(job) > 0);

      SharedCluster.replaceTaskManager();

      assertThat(SharedCluster.result(job).isSuccess()).isTrue();
      assertThat(table.dataFiles()).hasSize(1);
    }
  }
}
