package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.iceberg.DataFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlAndReportCommandsTest {
  @TempDir Path directory;

  @Test
  void aScriptStopsAtItsFirstErrorAndWhatRanShowsInTheReport() throws IOException {
    Path script =
        Files.writeString(
            directory.resolve("setup.sql"),
            """
            \ufeffCREATE TABLE db.t (id INT);\r
            ALTER TABLE db.t SET ('sinter.enabled' = 'false', 'sinter.priorty' = '2');\r
            SHOW DATABASES;\r
            ALTER TABLE db.t SET;\r
            DROP TABLE db.t;\r
            """);
    Path config = Files.writeString(directory.resolve("job.yaml"), "parallelism: 100");
    CommandRun sql =
        sinter("sql", "-f", script.toString(), "--json", "--config", config.toString());
    assertThat(sql.code()).isEqualTo(2);
    assertThat(sql.json().get("results")).hasSize(3);
    assertThat(sql.json().at("/results/2/rows")).hasToString("[[\"db\"]]");
    assertThat(sql.err().lines())
        .satisfiesExactly(
            line -> assertThat(line).startsWith("warning: ").contains("sinter.priority"),
            line -> assertThat(line).startsWith("sinter: Cannot run the statement on line 4"));

    Path page = directory.resolve("t.html");
    CommandRun report = sinter("report", "db.t", "--json", "--output", page.toString());
    assertThat(report.code()).isZero();
    assertThat(report.json().get("state").asText()).isEqualTo("paused");
    assertThat(report.json().at("/alerts/0").asText()).contains("sinter.priorty");
    assertThat(report.json().at("/budget/spent_today_bytes")).hasToString("0");
    assertThat(report.json().has("notes")).isTrue();
    assertThat(page).content().contains("Paused: sinter.enabled is false");

    assertRefused("Cannot write the report", "report", "db.t", "-o", directory + "/no/t.html");
    assertRefused("Cannot find table db.other", "report", "db.other");
  }

  @Test
  void refusesBadUsageBeforeItTouchesTheCatalog() {
    assertRefused("Give -e or -f, not both", "sql", "-e", "SELECT 1", "-f", "a.sql");
    assertRefused("none.sql: it does not exist", "sql", "-f", directory + "/none.sql");
    assertRefused("There is no statement", "sql", "-e", "-- only a comment");
    assertRefused("is never closed", "sql", "-e", "CREATE DATABASE a; SELECT 'b");
    assertRefused("parallelism from 1 to 64", "sql", "-e", "SELECT 1", "--parallelism", "0");
    assertRefused("--runs must be from 1 to 1000", "report", "db.t", "--runs", "0");
    assertRefused("--max-scan is 'lots'", "report", "db.t", "--max-scan", "lots");
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void theOrdersDemoLeavesADirectoryInUseAlone() throws IOException {
    Files.createFile(directory.resolve("mine"));
    CommandRun.of("demo", "orders", "--directory", directory.toString())
        .assertRefused("it is not empty");
    assertThat(directory.toFile().list()).containsExactly("mine");
  }

  private void assertRefused(String cause, String... args) {
    sinter(args).assertRefused(cause);
  }

  private CommandRun sinter(String... args) {
    return CommandRun.of(args, "--catalog", "warehouse=" + directory.resolve("w"));
  }

  @Test
  void sqlErasesOnlyIfNotAskedToCheckAndMovesASpec() {
    TestTable t = TestTable.builder().at(directory.resolve("t"));
    t.append(t.rows(0, 4, "v"));
    t.table().updateSpec().addField("region").commit();
    String[] sql = {"sql", "--catalog", "warehouse=" + directory.resolve("catalog"), "-e"};
    String erase = "CALL sys.erase(`table` => '%s', `where` => 'id = 1'".formatted(t.name());

    CommandRun.of(sql, erase + ", `check` => true);" + erase + ", check_only => true)")
        .assertDone();
    assertThat(t.head().ids()).hasSize(4);
    CommandRun.of(sql, erase + "); OPTIMIZE '%s' TO CURRENT SPEC".formatted(t.name())).assertDone();

    assertThat(t.head().ids()).containsExactly(0L, 2L, 3L);
    assertThat(t.dataFiles()).map(DataFile::specId).containsExactly(1, 1);
    // As it could be called before it had its last argument.
    CommandRun.of(
            sql,
            "CALL sys.optimize('%s', 'true', false, 'id', true, CAST(NULL AS BOOLEAN))"
                .formatted(t.name()))
        .assertDone();
  }
}
