package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.catalog.CatalogTables;
import io.sinter.cli.config.EmbeddedCatalog;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** compact, plan, status, run and demo, as a user meets them. */
class CommandsTest {
  @TempDir Path directory;
  private CatalogTables tables;
  private TestTable table;

  @BeforeEach
  void fillTable() {
    tables = new CatalogTables(EmbeddedCatalog.in(directory));
    table =
        TestTable.builder()
            .partitioned(spec -> spec.identity("region"))
            .in(tables.catalog(), "db.t");
    for (int i = 0; i < 5; i++) {
      table.upsert(table.rows(10 * i, 10 * i + 20, "v" + i));
    }
  }

  @AfterEach
  void close() {
    tables.close();
  }

  private CommandRun sinter(String... args) {
    return CommandRun.of(args, "--catalog", "warehouse=" + directory);
  }

  @Test
  void compactKeepsEveryRowAndASecondRunCommitsNothing() throws IOException {
    List<List<Object>> rows = table.head().rows();
    long old = table.snapshot().snapshotId();

    JsonNode first = sinter("compact", "db.t", "--json", "--where", "region = 'eu'").json();
    assertThat(first.get("data_files_removed").asInt()).isEqualTo(5);
    assertThat(first.get("snapshots").get(0).asLong()).isEqualTo(table.snapshot().snapshotId());
    assertThat(first.get("bytes_written").asLong())
        .isEqualTo(
            table
                .table()
                .currentSnapshot()
                .addedDataFiles(table.table().io())
                .iterator()
                .next()
                .fileSizeInBytes());
    assertThat(first.get("bytes_read").asLong()).isPositive();
    assertThat(first.get("seconds").asDouble()).isPositive();

    assertThat(sinter("compact", "db.t").out()).startsWith("db.t: replaced 5 data files with 1");
    assertThat(table.deleteFiles()).isEmpty();
    assertThat(table.head().rows()).isEqualTo(rows);
    assertThat(table.at(old).rows()).isEqualTo(rows);

    Set<String> files = table.filesOnDisk();
    assertThat(sinter("compact", "db.t")).isEqualTo(new CommandRun(0, "db.t: nothing to do\n", ""));
    assertThat(table.filesOnDisk()).isEqualTo(files);
  }

  @Test
  void anEmptyTableGivenByDirectoryIsNothingToDoWithAWarning() throws IOException {
    TestTable empty = TestTable.builder().at(directory.resolve("empty"));

    CommandRun result = CommandRun.of("compact", empty.name().text(), "--json");

    assertThat(result.code()).isZero();
    assertThat(result.json().get("commits").asInt()).isZero();
    assertThat(result.err()).startsWith("warning: ").contains("not atomic between processes");
  }

  @Test
  void anUnreadableFileFailsTheRunAndLeavesTheTableUntouched() throws IOException {
    DataFile broken = table.dataFiles().get(9);
    Files.writeString(Path.of(broken.location()), "not Parquet");
    Set<String> files = table.filesOnDisk();

    CommandRun result = sinter("compact", "db.t", "--json");

    assertThat(result.code()).isOne();
    assertThat(result.err().lines())
        .singleElement()
        .asString()
        .startsWith("sinter: Cannot read " + broken.location());
    assertThat(result.json().at("/error/code").asText()).isEqualTo("unreadable-file");
    assertThat(table.filesOnDisk()).isEqualTo(files);
  }

  @Test
  void aRunThatTheBudgetStopsDoesNotExitZero() {
    CommandRun result = sinter("compact", "db.t", "--set", "daily-budget=100");

    assertThat(result.code()).isOne();
    assertThat(result.err()).contains("Cannot finish db.t today", "daily-budget leaves 100");
  }

  @Test
  void planAndStatusExplainAndWriteNothing() throws IOException {
    TestTable.builder()
        .in(tables.catalog(), "db.empty")
        .table()
        .updateProperties()
        .set("sinter.priorty", "2")
        .commit();
    Set<String> files = table.filesOnDisk();
    String readOnly = "uri=jdbc:sqlite:" + directory.resolve("catalog.db") + "?open_mode=1";

    JsonNode plan =
        sinter("plan", "db.t", "--json", "--set", "daily-budget=768 mb", "--catalog", readOnly)
            .json();
    assertThat(plan.get("snapshot_id").asLong()).isEqualTo(table.snapshot().snapshotId());
    assertThat(plan.get("sequence_number").asLong()).isEqualTo(5);
    assertThat(plan.at("/budget/left_bytes").asLong()).isEqualTo(768L << 20);
    assertThat(plan.findValuesAsText("path"))
        .containsExactlyInAnyOrderElementsOf(
            table.dataFiles().stream().map(DataFile::location).toList());
    assertThat(plan.at("/tasks/0/files/0/equality_deletes"))
        .hasToString("{\"files\":4,\"first_sequence_number\":2,\"last_sequence_number\":5}");

    JsonNode status = sinter("status", "--json", "--catalog", readOnly).json().get("tables");
    assertThat(status.findValuesAsText("table")).containsExactly("db.t", "db.empty");
    assertThat(status.findValuesAsText("state")).containsExactly("due", "healthy");
    assertThat(status.at("/0/debt/equality_delete_files").asInt()).isEqualTo(10);
    assertThat(sinter("status", "db.e*").out())
        .contains("Did you mean 'sinter.priority'?")
        .doesNotContain("db.t");
    assertThat(table.filesOnDisk()).isEqualTo(files);
  }

  @Test
  void badInputIsOneMessageAndExitCodeTwo() throws IOException {
    Set<String> files = table.filesOnDisk();
    for (String command : List.of("compact", "plan", "status", "run")) {
      sinter(command, "db.missing").assertRefused("Cannot find table db.missing");
      sinter(command, directory + "/nowhere").assertRefused("no Iceberg metadata is there");
      sinter(command, "db.t", "--set", "min-input-file=2")
          .assertRefused("Did you mean 'min-input-files'?");
      sinter(command, "db.t", "--catalog", "uri=jdbc:none://x?password=hunter2")
          .assertRefused("Cannot reach catalog", "password=****");
    }
    sinter("compact", "db.t", "--where", "regin = 1").assertRefused("regin");
    sinter("compact", "db.*").assertRefused("not the pattern");
    sinter("compact", "db.t", "--parallelism", "0").assertRefused("Invalid parallelism 0");
    sinter("compact", "db.t", "--set", "branch=audit").assertRefused("no branch named 'audit'");
    sinter("compact", "db.t", "token=hunter2").assertRefused("Unexpected argument 'token=...'");
    sinter("run", "db.t", "--set", "rewrite-all=true").assertRefused("standing policy");
    CommandRun.of("compcat").assertRefused("Did you mean", "compact");
    CommandRun.of("status", "--catalog", "warehouse=" + directory + "/none")
        .assertRefused("there is no catalog at");
    assertThat(sinter("plan", "--json").json().at("/error/code").asText()).isEqualTo("bad-input");
    assertThat(directory.resolve("none")).doesNotExist();
    assertThat(table.filesOnDisk()).isEqualTo(files);
  }

  @Test
  void theDemoEndsWithTheWritersRowsAndFewerDeletes() throws IOException {
    CommandRun result = CommandRun.of("demo", "--seconds", "6", "--json");

    assertThat(result.code()).as(result.err()).isZero();
    assertThat(result.json().get("wrong_rows").asInt()).isZero();
    assertThat(result.json().get("commits").asInt()).isPositive();
    assertThat(result.json().at("/after/delete_files").asInt())
        .isLessThan(result.json().at("/before/delete_files").asInt());
  }
}
