package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.sinter.cluster.Processes.Child;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;

/** Every way to start Sinter by hand, on the table that the continuous job does not keep. */
record Commands(Stack stack, Writer writer, SqlClient sql) {
  private static final String TABLE = Lake.ACCOUNTS;

  private interface Work {
    void run() throws Exception;
  }

  void besideTheWriter() throws Exception {
    assertThat(stack.lake().compactions(TABLE)).as("compactions that nobody asked for").isEmpty();
    FlinkCluster session = stack.session();
    onTheCluster("flink run", () -> flinkRun(environment()).expect(0));
    onTheCluster(
        "bin/sinter compact --remote",
        () -> sinter("compact", TABLE, "--remote", session.address()));
    onTheCluster(
        "CALL in Flink's SQL client",
        () -> sql.run("sinter", "CALL sys.optimize(`table` => '" + TABLE + "');"));
    onTheCluster(
        "bin/sinter run --remote",
        () -> {
          sinter(
              "run",
              TABLE,
              "--remote",
              session.address(),
              "--set",
              "min-commit-interval=1s",
              "--set",
              "poll-interval=1s",
              "--set",
              "min-input-files=2");
          writer.awaitCompaction(TABLE);
          session.cancel(Stack.JOB);
        });

    showsASlowTask(session);
    compactsADeltaTable(session);

    Map<String, String> wrong = environment();
    wrong.put("CATALOG_CREDENTIAL", wrong.get("CATALOG_CREDENTIAL") + "-mistyped");
    assertThat(flinkRun(wrong).expect(1)).contains("Cannot reach catalog", "Unknown secret ****");
  }

  private void showsASlowTask(FlinkCluster session) throws Exception {
    sinter("doctor");
    sinter(
        "run",
        TABLE,
        "--remote",
        session.address(),
        "--set=max-bytes-per-second=1KB",
        "--set=min-commit-interval=1s",
        "--set=min-input-files=2");
    int port = Loopback.freePort();
    List<Object> command =
        new ArrayList<>(Deployment.consoleCommand(stack.application().home().directory()));
    command.addAll(
        List.of(
            "console",
            TABLE,
            "--job",
            session.address(),
            "--port",
            port,
            "--config",
            Deployment.CONFIG_FILE));
    Child console = stack.processes().start("console", environment(), command);
    URL tables = URI.create("http://127.0.0.1:" + port + "/api/tables").toURL();
    Waiting.until(
        "the console shows a task",
        () -> new ObjectMapper().readTree(tables).at("/tables/0/state").asText().equals("running"));
    assertThat(start("status", TABLE, "--job", session.address()).expect(0))
        .containsPattern(TABLE + " +running")
        .contains(" on worker 0: ");
    console.process().destroy();
    session.cancel(Stack.JOB);
    Waiting.say("doctor passes, and the console and status --job show a slow task");
  }

  private void compactsADeltaTable(FlinkCluster session) throws Exception {
    Path table = stack.directory().resolve("delta");
    DeltaTable.write(table, 6);
    session.flink("flink-run-delta", Map.of(), "run", Places.JOB_JAR, "compact", table).expect(0);
    assertThat(DeltaTable.idsOfFiles(table)).containsExactly(List.of(0L, 1L, 2L, 3L, 4L, 5L));
    Waiting.say("flink run compacted a Delta table on the cluster");
  }

  private void onTheCluster(String how, Work work) throws Exception {
    int jobs = stack.session().jobs().size();
    int compactions = stack.lake().compactions(TABLE).size();
    work.run();
    assertThat(stack.session().jobs()).as("jobs after %s", how).hasSizeGreaterThan(jobs);
    assertThat(stack.lake().compactions(TABLE)).hasSizeGreaterThan(compactions);
    Waiting.say(
        "%s compacted on the cluster; %,d rows are right", how, writer.checkLastCompaction(TABLE));
  }

  /** The compose file's writer, whose table the continuous job must find by itself. */
  void composeScript() throws Exception {
    sql.run("iceberg", Files.readString(Places.ROOT.resolve("docker/ingest.sql")));
    String table = "shop.orders";
    Waiting.until("Sinter commits to " + table, () -> !stack.lake().compactions(table).isEmpty());
    stack.session().cancel("Ingest");
    Waiting.say("The job found and compacted the table of docker/ingest.sql");
  }

  /** The commands that need no cluster. */
  void upkeep(Map<Long, Change> model) throws Exception {
    Table table = stack.lake().table(TABLE);
    long whole = table.currentSnapshot().snapshotId();
    sinter("delete", TABLE, "--where", "id < 1000");
    Map<Long, Change> fewer = new HashMap<>(model);
    assertThat(fewer.keySet().removeIf(id -> id < 1000)).isTrue();
    assertRows(TABLE, fewer);
    sinter("restore", TABLE, "--version", String.valueOf(whole));
    sinter("checkpoint", TABLE);
    sinter("report", TABLE, "--output", stack.processes().logs().resolve("report.html").toString());

    String files = table.location().replace("s3://" + ObjectStore.BUCKET + "/", "") + "/";
    int before = stack.store().list(files + "data/").size();
    sinter("vacuum", TABLE, "--retain-hours", "0", "--retain-writer-hours", "0", "--force");
    assertThat(stack.store().list(files + "data/")).hasSizeLessThan(before);
    sinter("fsck", TABLE);
    assertRows(TABLE, model);

    sinter("drop", TABLE, "--yes");
    assertThat(stack.lake().exists(TABLE)).isFalse();
    sinter("register", "db.again", table.location());
    assertRows("db.again", model);
    sinter("drop", "db.again", "--yes", "--purge");
    assertThat(stack.store().list(files).stream().filter(key -> !key.endsWith("/"))).isEmpty();
    Waiting.say("delete, restore, checkpoint, report, vacuum, fsck, drop and register work on S3");
  }

  private void assertRows(String table, Map<Long, Change> model) throws IOException {
    long head = stack.lake().table(table).currentSnapshot().snapshotId();
    Lake.assertSame(stack.lake().rows(table, head), model);
  }

  private Map<String, String> environment() {
    return new HashMap<>(stack.catalog().environment(TokenFilter.SINTER));
  }

  private Child flinkRun(Map<String, String> environment) throws IOException {
    return stack
        .session()
        .flink(
            "flink-run",
            environment,
            "run",
            Places.JOB_JAR,
            "compact",
            TABLE,
            "--config",
            Deployment.CONFIG_FILE);
  }

  private void sinter(String... args) throws IOException, InterruptedException {
    start(args).expect(0);
  }

  private Child start(String... args) throws IOException {
    List<Object> command = new ArrayList<>(List.of(Places.ROOT.resolve("bin/sinter")));
    command.addAll(List.of(args));
    command.addAll(List.of("--config", Deployment.CONFIG_FILE));
    Map<String, String> environment = environment();
    environment.put("SINTER_CLASSPATH", Places.awsBundle().toString());
    environment.put("SINTER_LOG_LEVEL", "info");
    return stack.processes().start("sinter-" + args[0], environment, command);
  }
}
