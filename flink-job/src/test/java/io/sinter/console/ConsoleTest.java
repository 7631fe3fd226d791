package io.sinter.console;

import static io.sinter.console.TestFleet.ask;
import static io.sinter.console.TestFleet.get;
import static io.sinter.console.TestFleet.tables;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sinter.catalog.TableName;
import io.sinter.cli.Main;
import io.sinter.cli.config.RemoteCluster;
import io.sinter.flink.ExecutionEnvironments;
import io.sinter.io.IoParallelism;
import io.sinter.options.JobSettings;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.live.LiveState;
import io.sinter.schedule.status.TableHealth;
import io.sinter.status.RemoteJob;
import io.sinter.status.TableStatus;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class ConsoleTest {
  private static final String TOKEN = "a-dummy-token-for-tests";
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  @TempDir Path directory;
  private TestFleet fleet;

  @BeforeEach
  void create() {
    fleet = new TestFleet(directory);
  }

  @AfterEach
  void close() {
    fleet.close();
  }

  private JsonNode sinter(int code, String... args) throws IOException {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Stream<String> flags =
        fleet.catalog.config().properties().entrySet().stream().map(each -> "--catalog=" + each);
    String[] all =
        Stream.of(Stream.of(args), flags, Stream.of("--json"))
            .flatMap(each -> each)
            .toArray(String[]::new);
    assertThat(Main.run(new PrintWriter(out), new PrintWriter(err), all))
        .as(err::toString)
        .isEqualTo(code);
    return new ObjectMapper().readTree(out.toString());
  }

  @Test
  void aSlowTaskIsRunningEverywhereUntilItsJobIsGone() throws Exception {
    fleet.table("db.slow", 8, "enabled", "true", "max-bytes-per-second", "100");
    fleet.table("db.unkept", 6);
    Configuration conf = ExecutionEnvironments.embedded(1);
    conf.set(CoreOptions.CLASSLOADER_RESOLVE_ORDER, "parent-first");
    MiniCluster cluster =
        new MiniCluster(new MiniClusterConfiguration.Builder().setConfiguration(conf).build());
    cluster.start();
    String flink = "127.0.0.1:" + cluster.getRestAddress().get().getPort();
    try (ConsoleServer console = fleet.console(0, null, RemoteJob.at(flink))) {
      try (cluster) {
        assertThat(sinter(1, "status", "--job", flink).at("/error/message").asText())
            .contains("no Sinter job");
        sinter(0, "run", "--remote", flink);
        await()
            .atMost(PATIENCE)
            .until(() -> tables(console.url()).at("/tables/0/tasks/0/bytes_done").asLong() > 0);

        for (JsonNode status :
            List.of(
                tables(console.url()),
                sinter(0, "status", "--job", flink),
                sinter(0, "status", "--job", console.url().toString()))) {
          assertThat(status.get("tables").findValuesAsText("state"))
              .containsExactly("running", "due");
          assertThat(status.at("/tables/0/tasks/0/kind").asText()).isEqualTo("rewrite");
          assertThat(status.at("/tables/0/tasks/0/seconds_left").asLong()).isPositive();
          assertThat(status.get("tables").findValuesAsText("in_job"))
              .containsExactly("true", "false");
        }
        assertThat(get(console.url(), "/workers")).contains("1 of 1 worker busy", "<progress");
      }
      await().atMost(PATIENCE).until(() -> tables(console.url()).at("/job/problem").isTextual());
      assertThat(tables(console.url()).at("/tables/0/state").asText()).isEqualTo("due");
      assertThat(sinter(1, "status", "--job", flink).get("tables")).hasSize(2);
    }
  }

  @Test
  void theApiHasWhatStatusPrints() throws IOException {
    TestTable table = fleet.table("db.orders", 8);
    table.table().replaceSortOrder().asc("id").commit();
    assertThat(sinter(0, "status").at("/tables/0/clustering/most_runs").asInt()).isEqualTo(8);
    sinter(0, "compact", "db.orders");
    try (ConsoleServer console = fleet.console(0, null, null)) {
      JsonNode tables = tables(console.url()).get("tables");

      assertThat(tables).isEqualTo(sinter(0, "status").get("tables"));
      assertThat(tables.at("/0/today/files_saved").asInt()).isEqualTo(7);
      assertThat(tables.at("/0/clustering/most_runs").asInt()).isOne();
      assertThat(get(console.url(), "/report?name=db.orders")).contains("Unchanged");
      assertThat(get(console.url(), "/report?name=" + directory)).startsWith("HTTP/1.1 404");
    }
  }

  @Test
  void onlyItsOwnHostsAndItsTokenAreLetIn() throws Exception {
    try (ConsoleServer console =
        fleet.console(0, TOKEN, () -> List.of(new LiveState(1, 2, List.of())))) {
      URI url = console.url();
      String bearer = "Authorization: Bearer " + TOKEN;
      for (String host :
          List.of(
              "elsewhere.example",
              "localhost.example:80",
              "x@localhost",
              "192.0.2.1",
              "localhost\r\nHost: elsewhere.example",
              "")) {
        assertThat(ask(url, "GET /", "Host: " + host, bearer)).as(host).startsWith("HTTP/1.1 403");
      }
      for (String wrong :
          List.of("Accept: */*", bearer + "x", "Authorization: Basic !", "Authorization: Bearer")) {
        assertThat(ask(url, "GET /api/tables", "Host: localhost", wrong))
            .as(wrong)
            .startsWith("HTTP/1.1 401");
      }
      assertThat(ask(url, "GET /", "Host: Sinter.Example:443", bearer))
          .startsWith("HTTP/1.1 200")
          .doesNotContain(TOKEN);
      assertThat(ask(url, "POST /", "Host: localhost", bearer)).startsWith("HTTP/1.1 405");
      assertThat(ask(url, "GET /?q=" + "x".repeat(9000), "Host: localhost", bearer))
          .startsWith("HTTP/1.1 414");
      RemoteCluster address = new RemoteCluster(url.getHost(), url.getPort());
      assertThat(new RemoteJob(address, TOKEN).read())
          .containsExactly(new LiveState(1, 2, List.of()));
      assertThatThrownBy(new RemoteJob(address, null)::read).hasMessageContaining(RemoteJob.TOKEN);
    }
    // Nothing is bound.
    assertThatThrownBy(() -> new Access(new InetSocketAddress("0.0.0.0", 0), List.of(), null))
        .hasMessageContaining("needs a token");
  }

  @Test
  void tenPagesCostTheCatalogWhatOneDoes() throws Exception {
    fleet.table("db.a", 1);
    fleet.table("db.b", 1);
    List<Integer> calls = new ArrayList<>();
    for (int pages : List.of(1, 1, 10)) {
      TestFleet.CALLS.set(0);
      try (ConsoleServer console = fleet.console(0, null, null)) {
        IoParallelism.DEFAULT.all(
            Collections.<Supplier<JsonNode>>nCopies(
                pages,
                () -> org.apache.commons.io.function.Uncheck.get(() -> tables(console.url()))));
      }
      calls.add(TestFleet.CALLS.get());
    }
    assertThat(calls.get(2)).isPositive().isEqualTo(calls.get(1));
  }

  @Test
  void anOutageKeepsTheLastFiguresAndShowsNoSecret() throws IOException {
    fleet.table("db.orders", 1);
    try (ConsoleServer console = fleet.console(0, null, null)) {
      tables(console.url());
      TestFleet.down = true;
      await()
          .atMost(PATIENCE)
          .until(() -> tables(console.url()).at("/catalog/problem").isTextual());

      assertThat(tables(console.url()).at("/tables/0/state").asText()).isEqualTo("healthy");
      for (String page : List.of("/", "/table?name=db.orders", "/api/tables")) {
        assertThat(get(console.url(), page))
            .contains("Connection refused")
            .doesNotContain(TestFleet.SECRET);
      }
    }
  }

  @Test
  void theStatementsToCopyWorkWhateverTheName() throws IOException {
    fleet.table("db.it's odd; --", 1, "enabled", "false");
    TestTable byPath =
        TestTable.builder()
            .property("sinter.pause-until", "2999-01-01T00:00:00Z")
            .at(directory.resolve("it's"));
    for (String name : List.of("db.it's odd; --", byPath.name().text())) {
      TableHealth health =
          TableHealth.of(
              fleet.catalog.tables().handle(new TableName(name)),
              JobSettings.NONE,
              StageServices.SHARED);

      sinter(0, "sql", "-e", NextStep.all(TableStatus.of(health, false)).get(0).command());

      assertThat(sinter(0, "status", name).at("/tables/0/state").asText()).isEqualTo("healthy");
    }
  }
}
