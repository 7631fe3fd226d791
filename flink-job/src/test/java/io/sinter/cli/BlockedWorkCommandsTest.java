package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.catalog.CatalogTables;
import io.sinter.cli.config.EmbeddedCatalog;
import io.sinter.testing.TestTable;
import io.sinter.testing.UnmappedFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the commands say of files that are set aside, staged batches and broken tables. */
class BlockedWorkCommandsTest {
  @TempDir Path directory;
  private CatalogTables tables;
  private TestTable table;

  @BeforeEach
  void fillTable() {
    tables = new CatalogTables(EmbeddedCatalog.in(directory));
    table = TestTable.builder().in(tables.catalog(), "db.t");
    for (int i = 0; i < 5; i++) {
      table.append(table.rows(10 * i, 10 * i + 10, "v"));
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
  void planAndStatusNameTheFilesAndCompactDoesTheRestAndExitsOne() throws IOException {
    List<DataFile> files =
        LongStream.range(100, 112).mapToObj(id -> UnmappedFiles.write(table, id)).toList();
    table.commit(files, List.of());
    List<String> bad = files.stream().map(DataFile::location).toList();

    for (String command : List.of("plan", "status")) {
      assertThat(sinter(command, "db.t").assertDone().out())
          .contains("12 files set aside:", bad.get(9), "schema.name-mapping.default", "and 2 more")
          .doesNotContain(bad.get(10));
      assertThat(
              sinter(command, "db.t", "--json")
                  .json()
                  .findValue("set_aside")
                  .findValuesAsText("path"))
          .isEqualTo(bad);
    }
    assertThat(sinter("plan", "db.t", "--json").json().at("/tasks/0/files")).hasSize(5);
    assertThat(sinter("sql", "-e", "CALL sys.compact(`table` => 'db.t', dry_run => true)").out())
        .contains("12 files are set aside");

    CommandRun result = sinter("compact", "db.t", "--json");

    assertThat(result.code()).isOne();
    assertThat(result.err()).hasLineCount(1).contains("12 files are set aside", bad.get(0));
    assertThat(result.json().at("/error/code").asText()).isEqualTo("unsupported-file");
    assertThat(result.json().get("set_aside").findValuesAsText("path")).isEqualTo(bad);
    assertThat(result.json().get("data_files_removed").asInt()).isEqualTo(5);
    assertThat(table.head().ids()).hasSize(62);
  }

  @Test
  void aPurgeThatLeavesAFileFinishesTheOthersAndFails() {
    String bad = UnmappedFiles.append(table, 100, 102);
    table.deleteByPosition(TestTable.idIn(0, 100));

    CommandRun result = sinter("sql", "-e", "CALL sys.purge(`table` => 'db.t')");

    assertThat(result.code()).isOne();
    assertThat(result.err()).contains(bad);
    assertThat(table.dataFiles())
        .extracting(DataFile::recordCount)
        .containsExactlyInAnyOrder(2L, 9L, 10L, 10L, 10L, 10L);
    assertThat(table.snapshot().summary()).containsEntry("sinter.operation", "checkpoint");
  }

  @Test
  void everyCommandSaysThatABatchIsStaged() throws IOException {
    table.table().updateProperties().set("write.wap.enabled", "true").commit();
    table.table().manageSnapshots().createBranch("audit").commit();
    table.onBranch("audit").append(table.rows(100, 101, "staged"));
    String why = "the batch staged under branch 'audit' is not yet published";

    assertThat(sinter("status", "db.t").assertDone().out()).contains(why);
    assertThat(sinter("plan", "db.t").assertDone().out()).contains("Nothing to do now", why);
    assertThat(sinter("plan", "db.t", "--json").json().at("/deferred/0/cause").asText())
        .isEqualTo("staged-batch");
    for (String command : List.of("compact", "checkpoint")) {
      CommandRun result = sinter(command, "db.t", "--json");
      assertThat(result.code()).isOne();
      assertThat(result.err()).contains(why);
      assertThat(result.json().at("/error/code").asText()).isEqualTo("batch-staged");
    }
    assertThat(table.table().history()).hasSize(5);

    sinter("checkpoint", "db.t", "--set", "wap-max-wait=0").assertDone();
    assertThat(table.table().history()).hasSize(6);
  }

  @Test
  void statusListsTheOtherTablesWhenOneIsMissing() throws IOException {
    CommandRun text = sinter("status", "db.missing", "db.t");
    text.assertRefused("Cannot find table db.missing");
    assertThat(text.out()).containsPattern("db.t +due").containsPattern("db.missing +failing");

    JsonNode json = sinter("status", "db.missing", "db.t", "--json").json();
    assertThat(json.get("tables").findValuesAsText("state")).containsExactly("due", "failing");
    assertThat(json.at("/error/code").asText()).isEqualTo("table-not-found");

    String path = TestTable.builder().at(directory.resolve("by-path")).name().text();
    CommandRun noCatalog =
        CommandRun.of("status", "db.*", path, "--catalog", "warehouse=" + directory + "/none");
    noCatalog.assertRefused("there is no catalog at");
    assertThat(noCatalog.out()).containsPattern("by-path +healthy");
  }

  @Test
  void statusListsTheOtherTablesWhenOneIsBroken() throws IOException {
    TestTable broken = TestTable.builder().in(tables.catalog(), "db.broken");
    broken.append(broken.rows(0, 1, "v"));
    Files.delete(Path.of(broken.snapshot().manifestListLocation().replaceFirst("^file:", "")));

    CommandRun result = sinter("status");

    assertThat(result.code()).isZero();
    assertThat(result.out())
        .containsPattern("db.t +due")
        .containsPattern("db.broken +failing.*Cannot read ");
  }
}
