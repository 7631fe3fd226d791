package io.sinter.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import io.sinter.cli.Main;
import io.sinter.flink.ExecutionEnvironments;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.prometheus.PrometheusPushGatewayReporterFactory;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.test.util.MiniClusterWithClientResource;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The alerts and the dashboard, against what a running job exports to Prometheus. */
class MonitoringTest {
  private static final String TABLE = "flink_taskmanager_job_task_operator_sinter_table_";
  private static final Pattern SELECTOR = Pattern.compile("(flink_\\w+)(?:\\{([^}]*)})?");
  private static final Pattern MATCHER = Pattern.compile("(\\w+)(=~?)\"([^\"]*)\"");

  /** A label that a query groups or joins by, or that a legend or an annotation shows. */
  private static final Pattern LABEL =
      Pattern.compile("(?:\\b(?:by|on) \\(|\\{\\{(?: \\$labels\\.)?)(\\w+)");

  /** The labels of one series of each metric. */
  private static final Map<String, Map<String, String>> EXPORTED = new ConcurrentHashMap<>();

  /**
   * The manifest's reporter would listen on every interface. Flink's other Prometheus reporter
   * names everything by the same code, and pushes instead.
   */
  @BeforeAll
  static void runTheJob(@TempDir Path warehouse) throws Exception {
    HttpServer gateway = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    gateway.createContext(
        "/",
        exchange -> {
          record(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          exchange.sendResponseHeaders(202, -1);
          exchange.close();
        });
    gateway.start();
    var flink =
        new MiniClusterWithClientResource(
            new MiniClusterResourceConfiguration.Builder()
                .setConfiguration(pushingTo(gateway))
                .build());
    try (SqliteCatalog catalog = new SqliteCatalog(warehouse)) {
      TestTable.builder().property("sinter.enabled", "true").in(catalog.catalog(), "db.orders");
      flink.before();
      StringWriter text = new StringWriter();
      PrintWriter out = new PrintWriter(text, true);
      List<String> args = new ArrayList<>(List.of("run"));
      catalog.config().properties().entrySet().forEach(each -> args.add("--catalog=" + each));
      int code = Main.run(out, out, args.toArray(String[]::new));
      assertThat(code).as(text.toString()).isZero();
      // The last of a table's gauges to be registered.
      await()
          .atMost(Duration.ofSeconds(90))
          .until(() -> EXPORTED.containsKey(TABLE + "gateRejections"));
    } finally {
      flink.after();
      gateway.stop(0);
    }
  }

  private static Configuration pushingTo(HttpServer gateway) throws IOException {
    Configuration conf = ExecutionEnvironments.embedded(1);
    Map<String, String> reporter = DockerFiles.flinkConfiguration(DockerFiles.DEPLOYMENT);
    reporter.keySet().removeIf(key -> !key.startsWith("metrics.") || key.endsWith(".port"));
    reporter.forEach(conf::setString);
    Map.of(
            "factory.class",
            PrometheusPushGatewayReporterFactory.class.getName(),
            "hostUrl",
            "http://127.0.0.1:" + gateway.getAddress().getPort(),
            "jobName",
            "test",
            "interval",
            "200ms")
        .forEach((key, value) -> conf.setString("metrics.reporter.prom." + key, value));
    return conf;
  }

  private static void record(String exposition) {
    for (String line : exposition.lines().filter(each -> !each.startsWith("#")).toList()) {
      Map<String, String> labels = new HashMap<>();
      matches(MATCHER, line).forEach(label -> labels.put(label.group(1), label.group(3)));
      EXPORTED.put(line.split("[{ ]")[0], labels);
    }
  }

  @Test
  void aTableKeepsItsName() {
    assertThat(EXPORTED.get(TABLE + "failing")).containsEntry("table", "db.orders");
  }

  @Test
  void theAlertsUseOnlyWhatIsExported() throws IOException {
    JsonNode rules = DockerFiles.tree("monitoring/alerts.yaml").requiredAt("/groups/0/rules");
    assertThat(rules).isNotEmpty();
    Map<String, String> recorded = new HashMap<>();
    for (JsonNode rule : rules) {
      String text = rule.get("expr").asText() + rule.path("annotations");
      for (var each : recorded.entrySet()) {
        text = text.replace(each.getKey(), each.getValue());
      }
      assertThat(text).as("a rule that was not recorded").doesNotContain(":sinter");
      assertThat(missing(text)).as(text).isEmpty();
      if (rule.has("record")) {
        recorded.put(rule.get("record").asText(), text);
      }
    }
  }

  @Test
  void theDashboardUsesOnlyWhatIsExported() throws IOException {
    JsonNode dashboard = DockerFiles.tree("monitoring/dashboard.json");
    Stream<String> queries =
        dashboard.findParents("expr").stream()
            .map(target -> target.get("expr").asText() + " " + target.path("legendFormat"));

    assertThat(queries).isNotEmpty().allSatisfy(query -> assertThat(missing(query)).isEmpty());
    assertThat(missing(dashboard.at("/templating/list/1/query").asText())).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    TABLE + "failed, " + TABLE + "failed",
    "max by (table_name) (" + TABLE + "failing), table_name",
    TABLE + "failing {{ $labels.tbl }}, tbl",
    "flink_jobmanager_job_numRestarts{table=~\".*\"}, table=~\".*\"",
    "flink_jobmanager_job_numRestarts{job_name=\"sinter\"}, job_name=\"sinter\""
  })
  void aWrongNameIsNoticed(String query, String wrong) {
    assertThat(missing(query)).containsExactly(wrong);
  }

  /** The metrics, labels and label values that a query names and the job does not export. */
  private static List<String> missing(String query) {
    List<String> missing = new ArrayList<>();
    List<MatchResult> selectors = matches(SELECTOR, query);
    assertThat(selectors).as(query).isNotEmpty();
    for (MatchResult selector : selectors) {
      Map<String, String> labels = EXPORTED.get(selector.group(1));
      if (labels == null) {
        missing.add(selector.group(1));
        continue;
      }
      for (MatchResult matcher : matches(MATCHER, selector.group())) {
        String value = labels.get(matcher.group(1));
        if (value == null || (matcher.group(2).equals("=") && !value.equals(matcher.group(3)))) {
          missing.add(matcher.group());
        }
      }
      matches(LABEL, query).stream()
          .map(label -> label.group(1))
          .filter(label -> !labels.containsKey(label))
          .forEach(missing::add);
    }
    return missing;
  }

  private static List<MatchResult> matches(Pattern pattern, String text) {
    return pattern.matcher(text).results().toList();
  }
}
