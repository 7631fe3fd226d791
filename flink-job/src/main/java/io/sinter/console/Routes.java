package io.sinter.console;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.cli.output.CommandOutput;
import io.sinter.cli.output.JsonTrees;
import io.sinter.console.SharedReading.Latest;
import io.sinter.schedule.live.LiveState;
import io.sinter.status.RemoteJob;
import io.sinter.status.TableStatus;
import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** What the console has at each path. */
record Routes(Readings readings) {
  /** A page says how old its figures are, and asks again. A program gets fresh ones if it can. */
  private static final Duration PAGE_PATIENCE = Duration.ofMillis(400);

  private static final Duration API_PATIENCE = Duration.ofSeconds(5);
  private static final Map<String, String> ASSETS =
      Map.of(
          "/report.css", "/io/sinter/report/report.css",
          "/console.css", "/io/sinter/console/console.css",
          "/console.js", "/io/sinter/console/console.js",
          "/uplot.css", "/io/sinter/console/uplot/uPlot.min.css",
          "/uplot.js", "/io/sinter/console/uplot/uPlot.iife.min.js");

  record Answer(int status, String type, String body) {
    static Answer text(int status, String message) {
      return new Answer(status, "text/plain", message + "\n");
    }

    static Answer page(String html) {
      return new Answer(200, "text/html", html);
    }
  }

  Answer answer(URI uri) throws IOException, InterruptedException {
    String path = StringUtils.defaultString(uri.getPath());
    String asset = ASSETS.get(path);
    if (asset != null) {
      return new Answer(
          200,
          path.endsWith(".js") ? "text/javascript" : "text/css",
          IOUtils.toString(
              Objects.requireNonNull(Routes.class.getResource(asset), asset),
              StandardCharsets.UTF_8));
    }
    Map<String, String> query = new HashMap<>();
    for (String pair : StringUtils.split(StringUtils.defaultString(uri.getRawQuery()), '&')) {
      query.put(
          StringUtils.substringBefore(pair, "="),
          URLDecoder.decode(StringUtils.substringAfter(pair, "="), StandardCharsets.UTF_8));
    }
    return switch (path) {
      case "/" -> Answer.page(FleetPage.render(readings.now(PAGE_PATIENCE), query));
      case "/workers" -> Answer.page(WorkersPage.render(readings.now(PAGE_PATIENCE)));
      case "/table", "/report" -> table(path, query.getOrDefault("name", ""));
      case "/api/tables" -> tables(readings.now(API_PATIENCE));
      case RemoteJob.ROUTE -> live(readings.job(API_PATIENCE));
      default -> Answer.text(404, "The console has no such page.");
    };
  }

  /** Only the fleet's tables are shown, so a request cannot make it read anything else. */
  private Answer table(String path, String name) throws InterruptedException {
    Readings.Now now = readings.now(PAGE_PATIENCE);
    TableStatus table =
        now.fleet().tables().stream()
            .filter(each -> each.name().text().equals(name))
            .findAny()
            .orElse(null);
    if (table == null) {
      return new Answer(404, "text/html", TablePage.missing(now, name));
    } else if (path.equals("/table")) {
      return Answer.page(
          TablePage.render(
              now,
              table,
              table.name().isPattern()
                  ? new Latest<>(null, Duration.ZERO, table.reason())
                  : readings.details(table.name())));
    }
    Latest<String> report = readings.report(table.name());
    return report.value() == null
        ? Answer.text(503, "There is no report yet. " + report.problem())
        : Answer.page(report.value());
  }

  private static Answer tables(Readings.Now now) {
    ObjectNode fields = now.fleet().toJson();
    fields.set("catalog", freshness(now.catalog()));
    fields.set("job", now.job() == null ? null : freshness(now.job()));
    return new Answer(
        now.catalog().value() == null ? 503 : 200, "application/json", fields.toString());
  }

  private static ObjectNode freshness(Latest<?> latest) {
    return CommandOutput.object()
        .put("age_seconds", latest.value() == null ? null : latest.age().toSeconds())
        .put("problem", latest.problem());
  }

  private static Answer live(@Nullable Latest<List<LiveState>> job) {
    return job == null || job.value() == null || job.problem() != null
        ? Answer.text(503, "The console cannot reach a job.")
        : new Answer(
            200, "application/json", JsonTrees.of(Map.of("planners", job.value())).toString());
  }
}
