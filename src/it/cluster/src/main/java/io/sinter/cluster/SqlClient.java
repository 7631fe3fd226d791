package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Flink's own SQL client, for the session cluster, with Sinter's jar in its {@code lib/}. */
final class SqlClient {
  private final Stack stack;
  private final FlinkHome home;

  SqlClient(Stack stack) throws IOException {
    this.stack = stack;
    Map<String, String> settings = new HashMap<>(stack.session().settings());
    settings.put("sql-client.execution.result-mode", "tableau");
    settings.put("sql-client.verbose", "true");
    home = new FlinkHome(stack.processes(), stack.directory().resolve("sql-client"), settings);
    home.add("lib", Places.JOB_JAR);
    List<Path> own =
        Places.jars(Places.FLINK.resolve("opt"), "flink-(python|sql-client|sql-gateway)");
    for (Path jar : own) {
      home.add("lib", jar);
    }
    if (own.stream().noneMatch(jar -> jar.getFileName().toString().contains("gateway"))) {
      home.add("lib", Places.jars(Places.TARGET.resolve("opt"), "flink-sql-gateway").get(0));
    }
  }

  /** Runs a script in a catalog of this type, and returns what the client printed. */
  String run(String catalogType, String script) throws IOException, InterruptedException {
    Map<String, String> environment = stack.catalog().environment("sql");
    // The client prints its script, so that names the secrets in the way of Iceberg's REST client.
    Map<String, String> named = new HashMap<>(environment);
    named.replaceAll((key, value) -> key.matches(".*(CREDENTIAL|KEY).*") ? "env:" + key : value);
    String properties =
        Clients.rest(named).entrySet().stream()
            .map(each -> "'%s' = '%s'".formatted(each.getKey(), each.getValue()))
            .collect(Collectors.joining(",\n"));
    Path file =
        Files.writeString(
            stack.directory().resolve("script.sql"),
            "CREATE CATALOG lake WITH ('type' = '%s', 'catalog-type' = 'rest',\n%s);\nUSE CATALOG lake;\n%s\n"
                .formatted(catalogType, properties, script));
    var client =
        home.start(
            "sql-client",
            environment,
            List.of("-Xmx768m"),
            List.of(
                "org.apache.flink.table.client.SqlClient",
                "--history",
                home.temporary().resolve("history"),
                "-f",
                file));
    String output = client.expect(0);
    // It exits with 0 after a failed statement too.
    assertThat(output.contains("[ERROR]")).as("an error in %s", client.log()).isFalse();
    return output;
  }
}
