package io.sinter.cli;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.options.JobSettings;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.TestTable;
import io.sinter.watch.TableWatcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Options from a namespace and from the job's policies. */
@Timeout(120)
class PoliciesTest {
  @TempDir Path dir;
  private SqliteCatalog catalog;

  @BeforeEach
  void open() {
    catalog = new SqliteCatalog(dir);
  }

  @AfterEach
  void close() {
    catalog.close();
  }

  private CommandRun sinter(String... args) {
    List<String> flags = new ArrayList<>(List.of("--json"));
    catalog
        .config()
        .properties()
        .forEach((key, value) -> flags.add("--catalog=" + key + "=" + value));
    return CommandRun.of(args, flags.toArray(String[]::new));
  }

  private String config(String text) throws IOException {
    return "--config=" + Files.writeString(dir.resolve("job.yaml"), text);
  }

  private Map<String, String> inForce(String... args) throws IOException {
    Map<String, String> all = new HashMap<>();
    for (JsonNode each : sinter(args).assertDone().json().get("options")) {
      String from = each.get("source").asText() + " " + each.get("origin").asText();
      all.put(each.get("key").asText(), each.get("value").asText() + " from " + from.strip());
    }
    return all;
  }

  @Test
  void eachSourceBeatsThoseAfterIt() throws IOException {
    TestTable.builder().in(catalog.catalog(), "logs.other");
    TestTable.builder()
        .property("sinter.priority", "5")
        .property("sinter.min-input-files", "5")
        .in(catalog.catalog(), "logs.web.hits");
    SupportsNamespaces namespaces = (SupportsNamespaces) catalog.catalog();
    namespaces.setProperties(
        Namespace.of("logs", "web"),
        Map.of("sinter.min-input-files", "4", "sinter.poll-interval", "4s"));
    namespaces.setProperties(
        Namespace.of("logs"), Map.of("sinter.poll-interval", "3s", "sinter.cluster-after", "3s"));
    String file =
        config(
            """
            options: {tag-interval: 1s, tag-retention: 1s}
            policies:
              - tables: [sales.*]
                options: {tag-interval: 9s}
              - tables: [x.y, logs.*]
                options: {cluster-after: 2s, tag-interval: 2s}
              - tables: ['*']
                options: {migrate-spec: true}
            """);

    assertThat(inForce("options", "logs.web.hits", file, "--set", "priority=6"))
        .containsEntry("priority", "6 from command")
        .containsEntry("min-input-files", "5 from table")
        .containsEntry("poll-interval", "4s from namespace logs.web")
        .containsEntry("cluster-after", "3s from namespace logs")
        .containsEntry("tag-interval", "2s from policy x.y, logs.*")
        .containsEntry("tag-retention", "1s from job")
        .containsEntry("migrate-spec", "false from default");
  }

  @Test
  void oneAlterDatabaseEnablesTwoHundredTablesButForOneThatSaysNo() throws Exception {
    for (int i = 0; i < 200; i++) {
      TestTable.builder().in(catalog.catalog(), "db.t" + i);
    }
    TestTable.builder().property("sinter.enabled", "false").in(catalog.catalog(), "db.exempt");
    TestTable.builder().in(catalog.catalog(), "elsewhere.t");
    Set<String> kept = new HashSet<>();
    JobSettings job = new JobSettings(Map.of("poll-interval", "50ms"), Map.of());
    try (TableWatcher watcher =
        new TableWatcher(catalog.tables(), List.of(), job, InstantSource.system())) {
      for (int tick = 0; tick < 200; tick++) {
        watcher.tick().forEach(change -> kept.add(change.table().text()));
        Thread.sleep(5);
      }
      assertThat(kept).isSubsetOf("db.exempt");

      sinter("sql", "-e", "ALTER DATABASE db SET ('sinter.enabled' = 'true')").assertDone();

      while (kept.size() < 201) {
        watcher.tick().forEach(change -> kept.add(change.table().text()));
        Thread.sleep(1);
      }
    }
    assertThat(kept).allMatch(name -> name.startsWith("db."));
    assertThat(inForce("options", "db.t7")).containsEntry("enabled", "true from namespace db");
    assertThat(inForce("options", "db.exempt")).containsEntry("enabled", "false from table");
  }

  @Test
  void onlyTheJobsFileGivesRowsALifetimeAndPlanShowsIt() throws IOException {
    Schema schema =
        new Schema(
            required(1, "id", Types.LongType.get()), optional(2, "day", Types.DateType.get()));
    TestTable t = TestTable.builder().schema(schema).in(catalog.catalog(), "logs.t");
    t.append(List.of(t.row(1L, LocalDate.EPOCH), t.row(2L)));

    assertThat(
            sinter(
                    "sql",
                    "-e",
                    "ALTER DATABASE logs SET ('sinter.row-ttl' = '1d', 'sinter.row-ttl-column' = 'day')")
                .err())
        .contains("Namespace property 'sinter.row-ttl' is ignored");
    assertThat(sinter("plan", "logs.t").assertDone().json().has("row_ttl")).isFalse();
    String file =
        config("policies:\n- tables: logs.*\n  options: {row-ttl: 90d, row-ttl-column: day}");
    assertThat(
            sinter("plan", "logs.t", file).assertDone().json().at("/row_ttl/deleted_rows").asInt())
        .isOne();
    assertThat(t.head().ids()).hasSize(2);

    sinter("run", config("policies:\n- tables: logs.*\n  options: {row-ttl: 90d}"))
        .assertRefused("needs 'row-ttl-column'");
  }
}
