package io.sinter.cli;

import static io.sinter.testing.DeltaTestTable.PARTITIONED;
import static io.sinter.testing.DeltaTestTable.VECTORS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.DeltaTestTable;
import io.sinter.testing.DeltaTestTable.Row;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The commands and statements, on Delta tables. */
@Timeout(180)
class DeltaCommandsTest {
  @TempDir Path dir;
  private DeltaTestTable table;
  private String path;

  @BeforeEach
  void create() {
    table = new DeltaTestTable(dir.resolve("lake/orders"), PARTITIONED, VECTORS);
    path = table.root().toString();
    for (long from = 0; from < 60; from += 10) {
      table.append(from < 30 ? "eu" : "us", from, from + 10);
    }
    table.delete(Set.of(5L), false);
  }

  private CommandRun sinter(String... args) {
    CommandRun run = CommandRun.of(args, "--json", "--catalog=warehouse=" + dir.resolve("catalog"));
    return new CommandRun(
        run.code(), run.out(), run.err().replaceAll("warning: .* on a local disk.*\n", ""));
  }

  private CommandRun sql(String statements) {
    return sinter("sql", "-e", statements.replace("@", "delta.`" + path + "`"));
  }

  private long liveBytes() {
    return table.state().adds().values().stream().mapToLong(add -> add.get("size").asLong()).sum();
  }

  @Test
  void aPatternOfDirectoriesFindsTablesOfBothFormats() throws IOException {
    TestTable.builder().at(dir.resolve("lake/iceberg"));
    Files.createDirectories(dir.resolve("lake/empty"));
    new DeltaTestTable(dir.resolve("lake/deeper/orders"));

    JsonNode status =
        sinter("status", dir + "/lake/*", "--set=min-input-files=2").assertDone().json();

    assertThat(status.get("tables").findValuesAsText("table")).hasSize(2).startsWith(path);
    assertThat(status.at("/tables/0/state").asText()).isEqualTo("due");
    assertThat(status.at("/tables/0/debt/position_delete_files").asInt()).isOne();
    assertThat(dir.resolve("catalog")).doesNotExist();
  }

  @Test
  void aRegisteredTableIsNamedAlteredAndDropped() throws IOException {
    assertThat(
            sinter("register", "db.orders", path).assertDone().json().get("registered").asBoolean())
        .isTrue();
    assertThat(
            sinter("register", "db.orders", path).assertDone().json().get("registered").asBoolean())
        .isFalse();
    sql("ALTER TABLE db.orders SET ('sinter.min-input-files' = '2', 'sinter.priority' = '3'); ALTER TABLE @ RESET ('sinter.priority')")
        .assertDone();
    assertThat(table.state().metadata().get("configuration").toString())
        .contains("min-input-files")
        .doesNotContain("priority");
    sql("ALTER TABLE @ SET TBLPROPERTIES ('delta.appendOnly' = 'true')")
        .assertRefused("only Sinter's options");
    assertThat(sinter("status", "db.*").assertDone().json().at("/tables/0/state").asText())
        .isEqualTo("due");

    List<Row> rows = table.rows();
    long before = liveBytes();
    sql("OPTIMIZE db.orders WHERE region = 'eu' ZORDER BY (value)").assertDone();
    assertThat(table.rows()).isEqualTo(rows);
    assertThat(table.state().adds()).hasSize(4);
    assertThat(sinter("report", "db.orders").assertDone().json().at("/commits/0/live_rows").asInt())
        .isEqualTo(29);
    assertThat(sinter("status", "db.orders").json().at("/tables/0/today/bytes_saved").asLong())
        .isEqualTo(before - liveBytes());
    sinter("erase", "db.orders", "--where", "id = 1").assertRefused("it is a Delta table");

    sinter("drop", "db.orders", "--yes").assertDone();
    sinter("status", "db.orders").assertRefused("Cannot find table db.orders");
    assertThat(table.rows()).isEqualTo(rows);
    Path own = Files.writeString(table.root().resolve("notes.txt"), "mine");
    sinter("drop", path, "--purge", "--yes").assertDone();
    try (Stream<Path> left = Files.walk(table.root())) {
      assertThat(left.filter(Files::isRegularFile)).containsExactly(own);
    }
  }

  @Test
  void uniFormShowsTheRowsToIcebergAndFollowsLaterCommits() throws IOException {
    sql("REORG TABLE @ APPLY (UPGRADE UNIFORM (ICEBERG_COMPAT_VERSION = 1))")
        .assertRefused("deletionVectors");
    String upgrade = "REORG TABLE @ APPLY (UPGRADE UNIFORM (ICEBERG_COMPAT_VERSION = 2))";
    sql(upgrade).assertDone();
    long version = table.version();
    sql(upgrade).assertDone();
    assertThat(table.version()).isEqualTo(version);
    assertThat(asIceberg()).hasSize(59).isEqualTo(table.rows());

    sql("DELETE FROM @ WHERE id < 3; VACUUM @ RETAIN 0 HOURS FORCE").assertDone();

    assertThat(asIceberg()).hasSize(56).isEqualTo(table.rows());
    assertThat(table.root().resolve("metadata/v" + version + ".metadata.json")).doesNotExist();
    sql("RESTORE TABLE @ TO VERSION AS OF 1").assertRefused("columnMapping");
  }

  private List<Row> asIceberg() throws IOException {
    List<Row> rows = new ArrayList<>();
    try (var records =
        IcebergGenerics.read(new HadoopTables(new Configuration()).load(path)).build()) {
      records.forEach(
          row ->
              rows.add(
                  new Row(
                      (Long) row.getField("id"),
                      (String) row.getField("region"),
                      (String) row.getField("value"))));
    }
    rows.sort(Comparator.comparingLong(Row::id));
    return rows;
  }
}
