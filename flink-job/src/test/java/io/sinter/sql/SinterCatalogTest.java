package io.sinter.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sinter.flink.ExecutionEnvironments;
import io.sinter.options.JobSettings;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.TestTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.iceberg.catalog.Namespace;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A catalog of type sinter in another Flink client, without the checks of {@link SqlSession}. */
@Timeout(120)
class SinterCatalogTest {
  private static SqliteCatalog catalog;
  private static TableEnvironment flink;

  @BeforeAll
  static void open(@TempDir Path directory) {
    catalog = new SqliteCatalog(directory);
    flink = TableEnvironment.create(EnvironmentSettings.inBatchMode());
    Map<String, String> properties = catalog.config().properties();
    flink.executeSql(
        "CREATE CATALOG sinter WITH ('type' = 'sinter', 'catalog-type' = 'jdbc', 'uri' = '%s', 'warehouse' = '%s')"
            .formatted(properties.get("uri"), properties.get("warehouse")));
    flink.useCatalog("sinter");
  }

  @AfterAll
  static void close() {
    flink.getCatalog("sinter").orElseThrow().close();
    catalog.close();
  }

  @Test
  void everyProcedureRefusesAMisspeltDryRun() throws Exception {
    TestTable table = filled("db.spelling");
    Set<String> before = table.filesOnDisk();
    Map<String, String> required =
        Map.of(
            "delete", ", `where` => 'id < 3'",
            "delete_from", ", `where` => 'id < 3'",
            "erase", ", `where` => 'id < 3'",
            "register", ", location => '/none'",
            "upgrade", ", format_version => 3");
    List<String> procedures = flink.getCatalog("sinter").orElseThrow().listProcedures("sys");
    assertThat(procedures).contains("compact", "vacuum", "drop");

    for (String procedure : procedures) {
      String call =
          "CALL sys.`%s`(`table` => 'db.spelling'%s, dryrun => true)"
              .formatted(procedure, required.getOrDefault(procedure, ""));
      assertThatThrownBy(() -> flink.executeSql(call), call)
          .hasRootCauseMessage("There is no argument 'dryrun'. Did you mean 'dry_run'?");
    }
    for (String name : List.of("dryRun", "DRY_RUN")) {
      String call = "CALL sys.drop_table(`table` => 'db.spelling', " + name + " => true)";
      assertThatThrownBy(() -> flink.executeSql(call), call).hasMessageContaining(name);
    }

    assertThat(table.filesOnDisk()).isEqualTo(before);
    assertThat(catalog.catalog().tableExists(table.name().identifier())).isTrue();
  }

  @Test
  void takesArgumentsByPosition() {
    filled("db.position");
    Row result =
        flink.executeSql("CALL sys.drop_table('db.position', false, true)").collect().next();
    assertThat(result.getField(0)).isEqualTo("db.position: would drop it, and keep its files");
  }

  @Test
  void aCatalogThatCannotBeReachedShowsNoSecretAndFillsInNone() {
    Throwable failure =
        catchThrowable(
            () ->
                flink.executeSql(
                    "CREATE CATALOG far WITH ('type' = 'sinter', 'catalog-type' = 'jdbc', 'warehouse' = '/none',"
                        + " 'uri' = 'jdbc:none://me:hunter2@host/${PATH}', 'credential' = 'me:hunter3')"));

    assertThat(ExceptionUtils.getStackTrace(failure))
        .contains("Cannot reach catalog far", "me:****@host/${PATH}")
        .doesNotContain("hunter");
    assertThat(flink.listCatalogs()).doesNotContain("far");
  }

  /** The environment is made as Flink's SQL gateway makes it for a call. */
  @Test
  void compactRunsOnTheSessionsClusterWhateverItsSettingsForQueries() throws Exception {
    TestTable table = filled("db.remote");
    List<List<Object>> rows = table.head().rows();
    try (MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(ExecutionEnvironments.embedded(1))
                .build())) {
      cluster.start();
      Map<String, String> session =
          Map.of(
              "execution.target", "remote",
              "rest.address", "127.0.0.1",
              "rest.port", "" + cluster.getRestAddress().get().getPort(),
              "execution.runtime-mode", "batch",
              "execution.attached", "false",
              "execution.savepoint.path", "/none");
      ProcedureEnvironment environment =
          new ProcedureEnvironment(catalog.tables(), Namespace.empty(), JobSettings.NONE);

      new RewriteProcedures.CompactCall(environment)
          .call(
              () -> new StreamExecutionEnvironment(Configuration.fromMap(session)),
              "db.remote",
              null,
              null,
              null);

      assertThat(cluster.listJobs().get())
          .extracting(job -> job.getJobName())
          .containsExactly("Sinter db.remote");
    }
    assertThat(table.dataFiles()).hasSize(1);
    assertThat(table.head().rows()).isEqualTo(rows);
  }

  private static TestTable filled(String name) {
    TestTable table = TestTable.builder().in(catalog.catalog(), name);
    for (int i = 0; i < 5; i++) {
      table.append(table.rows(2 * i, 2 * i + 2, "v"));
    }
    return table;
  }
}
