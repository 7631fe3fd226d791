package io.sinter.cli;

import static io.sinter.testing.TestTable.idIn;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.output.CommandOutput;
import io.sinter.cli.output.JsonTrees;
import io.sinter.options.JobSettings;
import io.sinter.sql.JsonResults;
import io.sinter.sql.SqlSession;
import io.sinter.sql.Statement;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.shaded.org.apache.avro.file.DataFileStream;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Each operation on real rows, as a command and in SQL. */
@Timeout(240)
class UpkeepCommandsTest {
  /** The ways to ask for an operation. */
  enum Way {
    COMMAND,
    CALL,
    DELTA
  }

  @TempDir static Path directory;
  private static SqliteCatalog catalog;
  private static SqlSession session;
  private static int tables;

  private Way way;
  private TestTable table;

  @BeforeAll
  static void open() {
    catalog = new SqliteCatalog(directory);
    session =
        new SqlSession(catalog.tables(), JobSettings.NONE, SqlSession.embedded(1), warning -> {});
  }

  @AfterAll
  static void close() {
    session.close();
    catalog.close();
  }

  @BeforeEach
  void create() {
    table =
        TestTable.builder()
            .partitioned(spec -> spec.identity("region"))
            .in(catalog.catalog(), "db.t" + tables++);
    table.append(table.rows(0, 10, "first"));
    table.upsert(table.rows(5, 15, "it's"));
  }

  private static CommandRun sinter(String... arguments) {
    List<String> flags = new ArrayList<>(List.of("--json"));
    catalog
        .config()
        .properties()
        .forEach((key, value) -> flags.add("--catalog=" + key + "=" + value));
    return CommandRun.of(arguments, flags.toArray(String[]::new));
  }

  /** The first row of the last statement, by column. */
  private static JsonNode sql(String script) {
    JsonResults results = new JsonResults();
    Statement.split(script).forEach(statement -> session.run(statement, results));
    JsonNode all = JsonTrees.of(results.results());
    JsonNode last = all.get(all.size() - 1);
    var row = CommandOutput.object();
    for (int i = 0; i < last.get("columns").size(); i++) {
      row.set(last.get("columns").get(i).asText(), last.at("/rows/0/" + i));
    }
    return row;
  }

  /** Runs one of three spellings, in which @ is the table. The command's words end at a bar. */
  private JsonNode run(String command, String call, String delta) throws IOException {
    String name = table.name().text();
    if (way != Way.COMMAND) {
      return sql(
          way == Way.CALL
              ? "CALL sys." + call.replace("@", "`table` => '" + name + "'")
              : delta.replace("@", name));
    }
    return sinter(command.replace("@", name).split("\\|")).assertDone().json();
  }

  private void assertChangesNothing(String command, String call, String delta) throws IOException {
    Set<String> before = table.filesOnDisk();
    run(command, call, delta);
    assertThat(table.filesOnDisk()).isEqualTo(before);
  }

  @ParameterizedTest
  @EnumSource
  void checkpointThenVacuum(Way chosen) throws IOException {
    way = chosen;
    var rows = table.head().rows();
    assertChangesNothing(
        "checkpoint|@|--dry-run",
        "checkpoint(@, dry_run => true)",
        "REORG @ APPLY (CHECKPOINT) DRY RUN");
    JsonNode checkpoint = run("checkpoint|@", "checkpoint(@)", "REORG TABLE @ APPLY (CHECKPOINT)");
    assertThat(checkpoint.get("rewritten_manifests").asInt()).isEqualTo(2);
    assertThat(checkpoint.get("snapshot_id").asLong()).isEqualTo(table.snapshot().snapshotId());
    assertChangesNothing("checkpoint|@", "checkpoint(@)", "reorg @ apply(checkpoint)");

    assertChangesNothing("vacuum|@", "vacuum(@)", "VACUUM @");
    assertChangesNothing(
        "vacuum|@|--retain-hours=0|--force|--dry-run",
        "vacuum(@, retain_hours => 0, force => true, dry_run => true)",
        "VACUUM @ RETAIN 0 HOURS FORCE DRY RUN");
    JsonNode vacuum =
        run(
            "vacuum|@|--retain-hours=0|--force",
            "vacuum(@, retain_hours => 0, max_deletes => 9, force => true)",
            "VACUUM @ RETAIN 0 HOURS FORCE");
    assertThat(vacuum.get("expired_snapshots").asInt()).isEqualTo(2);
    assertThat(vacuum.get("deleted_files").asInt()).isEqualTo(4);
    assertChangesNothing(
        "vacuum|@|--retain-hours=0|--force",
        "vacuum(@, retain_hours => 0, force => true)",
        "VACUUM @ RETAIN 0 HOURS FORCE");
    assertThat(table.head().rows()).isEqualTo(rows);
  }

  @ParameterizedTest
  @EnumSource
  void deleteThenRestore(Way chosen) throws IOException {
    way = chosen;
    var rows = table.head().rows();
    Snapshot before = table.snapshot();
    JsonNode deleted =
        run(
            "delete|@|--where|value = 'it''s' and id > 6",
            "`delete`(@, `where` => 'value = ''it''''s'' and id > 6')",
            "DELETE FROM @ -- why\n WHERE value = 'it''s' and id > 6");
    assertThat(deleted.get("deleted_rows").asInt()).isEqualTo(8);
    assertThat(table.head().ids()).containsExactly(0L, 1L, 2L, 3L, 4L, 5L, 6L);
    long after = table.snapshot().snapshotId();

    String time = Instant.ofEpochMilli(before.timestampMillis()).toString();
    JsonNode restored =
        run(
            "restore|@|--timestamp|" + time,
            "restore(@, `timestamp` => '" + time + "')",
            "RESTORE TABLE @ TO TIMESTAMP AS OF '" + time + "'");
    assertThat(restored.at("/warnings/0").asText()).contains("will not replay");
    assertThat(table.head().rows()).isEqualTo(rows);
    run(
        "restore|@|--version|" + after,
        "restore(@, version => '" + after + "')",
        "RESTORE TABLE @ TO VERSION AS OF " + after);
    assertThat(table.head().ids()).hasSize(7);
  }

  @ParameterizedTest
  @EnumSource
  void fsck(Way chosen) throws IOException {
    way = chosen;
    DataFile lost = table.append(table.rows(20, 21, "lost")).get(0);
    Files.delete(Path.of(lost.location()));

    CommandRun found = sinter("fsck", table.name().text());
    assertThat(found.code()).isOne();
    assertThat(found.json().at("/findings/0/fault").asText()).isEqualTo("missing");
    assertThat(sql("FSCK REPAIR TABLE " + table.name() + " DRY RUN").at("/findings/0").asText())
        .isEqualTo("missing data file " + lost.location() + " (region=eu, 1 row at risk)");
    run("fsck|@|--repair", "fsck(@, repair => true)", "FSCK REPAIR TABLE @");

    assertThat(table.head().ids()).hasSize(15);
    assertChangesNothing("fsck|@|--repair", "fsck(@, repair => true)", "FSCK REPAIR TABLE @");
  }

  @ParameterizedTest
  @EnumSource(names = {"COMMAND", "CALL"})
  void dropRegisterAndPurge(Way chosen) throws IOException {
    way = chosen;
    String location = table.table().location();
    run("drop|@|--yes", "drop_table(@)", "");
    assertThat(catalog.catalog().tableExists(table.name().identifier())).isFalse();
    run("register|@|" + location, "register(@, location => '" + location + "')", "");
    assertThat(table.head().ids()).hasSize(15);

    run("drop|@|--yes|--purge", "`drop`(@, purge => true)", "");
    assertThat(Path.of(location)).doesNotExist();
  }

  @Test
  void optimizeAndUpgradeInSql() {
    String name = table.name().text();
    table.deleteByPosition(idIn(1));
    var rows = table.head().rows();
    List<String> statements =
        List.of(
            "REORG TABLE " + name + " APPLY (UPGRADE UNIFORM (ICEBERG_COMPAT_VERSION = 3))",
            "OPTIMIZE " + name + " WHERE region = 'eu' ZORDER BY (id, `value`)");

    // More subtasks than the session began with slots for.
    sql("SET 'parallelism.default' = '2'");
    for (String statement : statements) {
      Set<String> before = table.filesOnDisk();
      sql(statement + " DRY RUN");
      assertThat(table.filesOnDisk()).isEqualTo(before);
      assertThat(sql(statement).get("commits").asInt()).as(statement).isPositive();
      before = table.filesOnDisk();
      assertThat(sql(statement).get("commits").asInt()).as(statement).isZero();
      assertThat(table.filesOnDisk()).isEqualTo(before);
    }
    sql("SET 'parallelism.default' = '1'");

    assertThat(table.deleteFiles(FileContent.POSITION_DELETES))
        .extracting(DeleteFile::format)
        .containsExactly(FileFormat.PUFFIN);
    assertThat(table.dataFiles()).hasSize(3);
    assertThat(table.head().rows()).isEqualTo(rows);
  }

  @Test
  void afterDeletePurgeAndVacuumNoFileHoldsTheValueOrADroppedColumn() throws IOException {
    String name = table.name().text();
    table.table().updateSchema().addColumn("card", Types.StringType.get()).commit();
    table.append(
        List.of(
            table.row(20L, "eu", "zz-erase-1", "card-20"),
            table.row(22L, "eu", "kept", "card-22")));
    table.append(List.of(table.row(21L, "us", "zz-erase-1", "card-21")));
    table.append(List.of(table.row(23L, "us", "kept", "card-23")));
    table.deleteByEquality(List.of(table.row(0L, "eu", "zz-erase-2")), "value");
    table.table().updateSchema().deleteColumn("card").commit();
    assertThat(decodeEveryFile()).contains("zz-erase-1", "zz-erase-2", "card-23");

    sql("DELETE FROM " + name + " WHERE value = 'zz-erase-1'");
    JsonNode purge = sql("REORG TABLE " + name + " APPLY (PURGE)");
    assertThat(purge.get("holding_snapshots")).isNotEmpty();
    assertThat(sql("CALL sys.purge(`table` => '" + name + "')").get("commits").asInt()).isZero();
    sql("VACUUM " + name + " RETAIN 0 HOURS FORCE");

    assertThat(decodeEveryFile()).contains("kept").doesNotContain("zz-erase", "card-2");
    assertThat(table.head().ids()).hasSize(17);
  }

  @Test
  void aPurgeNamesTheWriterForWhichAVacuumKeepsOldBytes() {
    table.table().newAppend().set("kafka.connect.offsets.control.sink", "{}").commit();

    assertThat(sql("REORG TABLE " + table.name().text() + " APPLY (PURGE)").toString())
        .contains("A vacuum keeps some past its retention for: Kafka Connect sink control.sink");
  }

  /** All that is stored under the table, as text: every column of every row, and all bounds. */
  private String decodeEveryFile() throws IOException {
    Schema everyColumn =
        table.table().schemas().values().stream().reduce(new Schema(), TypeUtil::join);
    Schema optional =
        new Schema(everyColumn.columns().stream().map(Types.NestedField::asOptional).toList());
    StringBuilder text = new StringBuilder();
    for (String location : table.filesOnDisk()) {
      text.append(Files.readString(Path.of(location), StandardCharsets.ISO_8859_1));
      if (location.endsWith(".parquet")) {
        try (CloseableIterable<Record> rows =
            Parquet.read(table.table().io().newInputFile(location))
                .project(optional)
                .createReaderFunc(type -> GenericParquetReaders.buildReader(optional, type))
                .build()) {
          rows.forEach(text::append);
        }
      } else if (location.endsWith(".avro")) {
        try (var blocks =
            new DataFileStream<>(
                Files.newInputStream(Path.of(location)), new GenericDatumReader<>())) {
          while (blocks.hasNext()) {
            text.append(StandardCharsets.ISO_8859_1.decode(blocks.nextBlock()));
          }
        }
      }
    }
    return text.toString();
  }

  @Test
  void aCatalogOfTypeSinterHasTheTablesAndTheProcedures() {
    String options =
        catalog.config().properties().entrySet().stream()
            .map(each -> "'%s' = '%s'".formatted(each.getKey(), each.getValue()))
            .collect(Collectors.joining(", "));
    sql("CREATE CATALOG lake WITH ('type' = 'sinter', 'name' = 'sinter', " + options + ")");

    sql("CALL lake.sys.delete_from(`table` => '" + table.name() + "', `where` => 'id < 3')");
    sql("DELETE FROM lake." + table.name() + " WHERE id = 3 OR value = 'Köln\n東京'");

    assertThat(sql("SELECT MIN(id) AS least_id FROM lake." + table.name()).get("least_id").asInt())
        .isEqualTo(4);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '"',
      value = {
        "vacuum|@|--retain-hours=1 -> use --force",
        "vacuum|@|--retain-hours=-1|--force -> expected a number from 0",
        "restore|@ -> either a version or a timestamp",
        "delete|@ -> --where",
        "delete|@|--where|idd = 1 -> Did you mean id?",
        "drop|@|--purge -> add --yes",
        "drop|db.absent|--yes -> Cannot find table db.absent",
        "register|db.new|/no/such/table -> no Iceberg metadata is there",
        "sql|-e|OPTIMIZE @ WHERE id = 1 -> partition",
        "sql|-e|DELETE FROM @ -> without a predicate",
        "sql|-e|VACUUM @ RETAIN 1 HOURS -> force => true",
        "sql|-e|VACUUM @ RETAIN 9 DAYS -> did not expect 'DAYS'. Write VACUUM t",
        "sql|-e|VACUUM delta.`#` -> its Delta log has no commit",
        "sql|-e|CALL sys.vacuum(`table` => '@', dryrun => true, retain_hours => 0, force => true) -> Did you mean 'dry_run'?",
      })
  void refusesBadInputAndChangesNothing(String command, String message) throws IOException {
    Path delta = Files.createDirectories(directory.resolve("delta/_delta_log")).getParent();
    Set<String> before = table.filesOnDisk();

    CommandRun result =
        sinter(
            command.replace("@", table.name().text()).replace("#", delta.toString()).split("\\|"));

    assertThat(table.filesOnDisk()).isEqualTo(before);
    assertThat(result.err()).containsIgnoringCase(message).hasLineCount(1);
    assertThat(result.code()).isEqualTo(2);
  }
}
