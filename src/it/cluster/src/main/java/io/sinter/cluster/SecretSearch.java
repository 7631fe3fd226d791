package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Looks for the run's keys, client secret and tokens wherever people or tools read. */
final class SecretSearch {
  private final List<String> secrets;
  private final List<String> leaks = new ArrayList<>();
  private int searched;

  private SecretSearch(List<String> secrets) {
    this.secrets = secrets;
  }

  static void check(Stack stack) throws IOException, InterruptedException {
    SecretSearch search = new SecretSearch(stack.catalog().secrets());
    try (Stream<Path> logs = Files.list(stack.processes().logs())) {
      // The S3 server's log is its own affair.
      for (Path log : logs.filter(each -> !each.toString().endsWith("-s3.log")).toList()) {
        search.in(log.toString(), new String(Files.readAllBytes(log), StandardCharsets.UTF_8));
      }
    }
    for (FlinkCluster cluster : List.of(stack.application(), stack.session())) {
      for (String page : pages(cluster)) {
        search.in(cluster.address() + page, cluster.get(page).toString());
      }
    }
    search.in("metrics", Monitoring.scrape(stack.application()));
    for (String key : stack.store().list("")) {
      if (key.endsWith(".metadata.json")) {
        search.in(key, stack.store().read(key));
      }
    }
    assertThat(search.leaks).as("places that show a secret").isEmpty();
    Waiting.say("No secret is in %d logs, reports, UI pages and metadata files", search.searched);
  }

  /** What Flink's web UI shows. */
  private static List<String> pages(FlinkCluster cluster) throws IOException, InterruptedException {
    List<String> pages =
        new ArrayList<>(
            List.of("/jobmanager/config", "/jobmanager/environment", "/jobmanager/thread-dump"));
    cluster
        .taskManagers()
        .forEach(node -> pages.add("/taskmanagers/" + node.id() + "/thread-dump"));
    for (JsonNode job : cluster.jobs()) {
      for (String page :
          List.of("", "/config", "/plan", "/exceptions", "/accumulators", "/jobmanager/config")) {
        pages.add("/jobs/" + job.get("jid").asText() + page);
      }
    }
    return pages;
  }

  private void in(String place, String text) {
    searched++;
    if (secrets.stream().anyMatch(text::contains)) {
      leaks.add(place);
    }
  }
}
