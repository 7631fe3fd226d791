package io.sinter.released;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.TestTable;
import io.sinter.testing.UnmappedFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.types.Types;

/**
 * Runs the continuous job and every command on small tables, in states that bring out the optional
 * parts of their output. An output that no step brings out is not pinned, so add steps freely.
 */
final class Walkthrough {
  private static final String ORDERS = "db.orders";

  /** The last is misspelt, which makes for warnings and a last error. */
  private static final Map<String, String> OPTIONS =
      Map.of(
          "sinter.enabled", "true",
          "sinter.poll-interval", "20ms",
          "sinter.daily-budget", "1GB",
          "sinter.min-imput-files", "3");

  private static final List<String> REQUESTS =
      List.of(
          "compact",
          "compact where id < 5",
          "checkpoint",
          "purge",
          "purge where region = 'eu'",
          "optimize",
          "optimize sort",
          "optimize to current spec",
          "optimize where region = 'eu' zorder by (id, value)",
          "no such request");

  private final Observations seen = new Observations();
  private final Path directory;
  private final SqliteCatalog catalog;

  private Walkthrough(Path directory, SqliteCatalog catalog) {
    this.directory = directory;
    this.catalog = catalog;
  }

  static Observations in(Path directory) throws Exception {
    // The demos share nothing with the rest, and mostly wait.
    ExecutorService demos = Executors.newFixedThreadPool(2);
    Future<CommandResult> live =
        demos.submit(() -> CommandResult.of(List.of("--seconds=1"), "demo"));
    List<String> places =
        List.of(
            "--directory=" + directory.resolve("demo"),
            "--output=" + directory.resolve("demo.html"));
    Future<CommandResult> ordersDemo =
        demos.submit(() -> CommandResult.of(places, "demo", "orders"));
    try (SqliteCatalog catalog = new SqliteCatalog(directory)) {
      Walkthrough walk = new Walkthrough(directory, catalog);
      TestTable orders = walk.createOrders();
      walk.runJob(orders);
      walk.inspect(orders);
      walk.rewrite(orders);
      walk.maintain();
      walk.deleteUnderDroppedSource();
      walk.publish();
      walk.expireAndErase();
      walk.query();
      walk.seen.command("demo", live.get());
      walk.seen.command("demo orders", ordersDemo.get());
      walk.misuse();
      return walk.seen;
    } finally {
      demos.shutdownNow();
    }
  }

  private CommandResult sinter(String... command) {
    CommandResult result = CommandResult.of(CommandResult.flagsFor(catalog), command);
    seen.command(command[0], result);
    return result;
  }

  private TestTable createOrders() {
    var builder = TestTable.builder().partitioned(spec -> spec.identity("region"));
    OPTIONS.forEach(builder::property);
    TestTable orders = builder.in(catalog.catalog(), ORDERS);
    orders.table().replaceSortOrder().asc("id").commit();
    RowDelta checkpoint = orders.table().newRowDelta();
    orders.files().data(orders.rows(0, 20, "first")).forEach(checkpoint::addRows);
    checkpoint.set("flink.job-id", "ingest").set("flink.max-committed-checkpoint-id", "1").commit();
    orders.upsert(orders.rows(0, 4, "second"));
    orders.table().manageSnapshots().createTag("audit", orders.snapshot().snapshotId()).commit();
    return orders;
  }

  private void expireAndErase() {
    TestTable logs = TestTable.builder().in(catalog.catalog(), "db.logs");
    logs.table().updateSchema().addColumn("day", Types.DateType.get()).commit();
    logs.append(List.of(logs.row(1L, "eu", "a", LocalDate.EPOCH), logs.row(2L, "eu", "b")));
    sinter("options", "db.logs");
    sinter("plan", "db.logs", "--set=row-ttl=1d", "--set=row-ttl-column=day");
    sinter("erase", "db.logs", "--where=id = 2");
    sinter("erase", "db.logs", "--where=id = 2", "--check");
  }

  /** Of tables at rest, since what a busy one shows depends on the moment. */
  private void liveStatus(String job) {
    String[] status = {"status", "db.waiting", "db.off", "--job", job};
    seen.command(
        "status",
        await("the job's next look")
            .atMost(Duration.ofSeconds(60))
            .until(
                () -> CommandResult.of(CommandResult.flagsFor(catalog), status),
                result ->
                    result.json().findValues("next_look").stream().anyMatch(JsonNode::isTextual)));
  }

  private void runJob(TestTable orders) throws Exception {
    TestTable.builder().in(catalog.catalog(), "db.off");
    TestTable waiting =
        TestTable.builder()
            .property("sinter.enabled", "true")
            .property("sinter.tag-interval", "1d")
            .in(catalog.catalog(), "db.waiting");
    waiting.append(waiting.rows(0, 1, "only"));
    try (ContinuousJob job = new ContinuousJob()) {
      sinter(job.command()).done();
      for (String request : REQUESTS) {
        orders.table().updateProperties().set("sinter.request.next", request).commit();
        seen.request(request, ContinuousJob.awaitRequest(orders.table(), "next"));
        seen.properties(orders.table(), OPTIONS.keySet());
      }
      liveStatus(job.command()[2]);
      seen.metrics(job.metrics());
      sinter("doctor", ORDERS);
      // It serves until its thread is interrupted.
      Thread.currentThread().interrupt();
      sinter("console", "--port=0");
      Thread.interrupted();
    }
  }

  private void inspect(TestTable orders) {
    TestTable.builder().in(catalog.catalog(), "db.empty");
    orders.table().updateProperties().set("sinter.request.pending", "compact").commit();
    UnmappedFiles.append(orders, 100, 102);
    orders.deleteByPosition(TestTable.idIn(10, 100));
    orders.upsert(orders.rows(0, 4, "third"));
    String page = directory.resolve("report.html").toString();
    for (String table : List.of(ORDERS, "db.empty")) {
      sinter("status", table);
      sinter(
          "report",
          table,
          "--runs",
          "1",
          "--output",
          page,
          "--set",
          "equality-delete-file-threshold=1");
      sinter("report", table, "--max-scan", "1", "--set", "daily-budget=1");
      for (String budget : List.of("daily-budget=1GB", "daily-budget=1")) {
        for (List<String> command :
            List.of(
                List.of("plan"),
                List.of("purge", "--dry-run"),
                List.of("optimize", "--dry-run"),
                List.of("upgrade", "--dry-run", "--format-version=3", "--force"))) {
          sinter(with(command, table, "--set", budget));
        }
      }
    }
  }

  private static String[] with(List<String> command, String... more) {
    return ArrayUtils.addAll(command.toArray(String[]::new), more);
  }

  /** Each has work to do, and a file that it must set aside. */
  private void rewrite(TestTable orders) {
    for (List<String> command :
        List.of(
            List.of("compact"),
            List.of("purge"),
            List.of("optimize"),
            List.of("upgrade", "--format-version=3", "--force"))) {
      orders.append(orders.rows(200, 210, "more"));
      orders.deleteByPosition(TestTable.idIn(200, 201));
      sinter(with(command, ORDERS, "--parallelism=1"));
    }
    seen.receipts(orders.table());
    sinter("compact", "db.empty", "--parallelism=1");
  }

  /** Upkeep of a path-based table, which then loses a file and enters the catalog. */
  private void maintain() throws IOException {
    TestTable table = TestTable.builder().at(directory.resolve("by-path"));
    String path = table.name().text();
    DataFile lost = table.append(table.rows(0, 5, "v")).get(0);
    table.append(table.rows(5, 10, "v"));
    long second = table.snapshot().snapshotId();
    table.table().manageSnapshots().createTag("old", second).setMaxRefAgeMs("old", 1).commit();
    for (String dryRun : List.of("--dry-run=true", "--dry-run=false")) {
      sinter("checkpoint", path, dryRun);
      sinter("delete", path, "--where", "id = 7", dryRun);
    }
    sinter("fsck", path, "--repair", "--file", lost.location());
    seen.receipts(table.table());
    sinter("restore", path, "--version", String.valueOf(second));
    sinter("vacuum", path, "--retain-hours", "0", "--force", "--dry-run");
    sinter("vacuum", path, "--retain-hours", "0", "--force");
    Files.delete(Path.of(lost.location().replaceFirst("^file:", "")));
    sinter("fsck", path);
    sinter("register", "db.registered", path);
    sinter("drop", "db.registered", "--yes");
  }

  private void deleteUnderDroppedSource() {
    TestTable table =
        TestTable.builder()
            .partitioned(spec -> spec.identity("region"))
            .in(catalog.catalog(), "db.evolved");
    for (int i = 0; i < 3; i++) {
      table.append(table.rows(10 * i, 10 * i + 2, "v"));
    }
    table.table().updateSpec().removeField("region").commit();
    table.table().updateSchema().deleteColumn("region").commit();
    sinter("delete", "db.evolved", "--where", "id < 10");
    seen.receipts(table.table());
  }

  private void publish() {
    TestTable table =
        TestTable.builder().property("sinter.publish-to", "side").in(catalog.catalog(), "db.live");
    table.append(table.rows(0, 10, "v"));
    sinter("status", "db.live");
    sinter("compact", "db.live");
    sinter("status", "db.live");
    seen.receipts(table.table());
  }

  private void query() {
    sinter("sql", "-e", "CALL sys.checkpoint(`table` => 'db.empty')");
    sinter("sql", "-e", "CALL sys.checkpoint(`table` => 'db.none')");
  }

  private void misuse() {
    for (String command : List.of("compact", "plan", "status", "report", "vacuum", "run")) {
      sinter(command, "db.none");
    }
    Set<String> commands =
        seen.exitCodes().stream()
            .map(entry -> entry.substring(0, entry.indexOf(" exits ")))
            .collect(Collectors.toSet());
    for (String command : commands) {
      seen.command(command, CommandResult.of(List.of("--no-such-flag"), command.split(" ")));
    }
  }
}
