package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cluster.FlinkCluster.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Holds the alert rules and the dashboard against what Prometheus would scrape. */
final class Monitoring {
  private static final Pattern NAME = Pattern.compile("flink_(?:job|task)manager_\\w+");

  private Monitoring() {}

  static void check(FlinkCluster cluster) throws IOException, InterruptedException {
    Set<String> used = new TreeSet<>();
    for (String file : List.of("alerts.yaml", "dashboard.json")) {
      used.addAll(names(Files.readString(Places.ROOT.resolve("docker/monitoring").resolve(file))));
    }
    String scraped = scrape(cluster);
    assertThat(used).isNotEmpty().isSubsetOf(names(scraped));
    assertThat(scraped).contains("table=\"" + Lake.ORDERS + "\"");
    Waiting.say("Prometheus is served the %d metrics of the alerts and the dashboard", used.size());
  }

  /** The sum of one of Sinter's gauges over all tables. */
  static long total(FlinkCluster cluster, String gauge) throws IOException, InterruptedException {
    List<String> lines =
        scrape(cluster)
            .lines()
            .filter(line -> line.matches("\\w+_sinter_table_" + gauge + "\\{.*"))
            .toList();
    assertThat(lines).as("the gauge %s", gauge).isNotEmpty();
    return lines.stream()
        .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  static String scrape(FlinkCluster cluster) throws IOException, InterruptedException {
    StringBuilder text = new StringBuilder();
    for (Node node : cluster.nodes()) {
      text.append(Loopback.get(node.metricsPort(), "/metrics"));
    }
    return text.toString();
  }

  private static List<String> names(String text) {
    return NAME.matcher(text).results().map(MatchResult::group).distinct().toList();
  }
}
