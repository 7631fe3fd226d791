package io.sinter.cluster;

import io.sinter.cluster.Processes.Child;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.rest.LoopbackCatalogServer;

/** The REST catalog's process, and what its clients need to know. */
final class CatalogService {
  static final String WAREHOUSE = "s3://" + ObjectStore.BUCKET + "/warehouse";

  private final Processes processes;
  private final ObjectStore store;
  private final int port = Loopback.freePort();
  private final String secret = "dummy" + UUID.randomUUID();
  private final String tokenPrefix = "dummy" + UUID.randomUUID();
  private final Map<String, String> settings = new HashMap<>();
  private Child server;

  CatalogService(Processes processes, String database, ObjectStore store) throws IOException {
    this.processes = processes;
    this.store = store;
    Map<String, String> backend = new HashMap<>(Clients.storage(environment("catalog")));
    backend.put("type", "jdbc");
    backend.put("uri", database);
    // With views, like the compose file's catalog: Iceberg 1.12 looks for one in CREATE TABLE.
    backend.put("jdbc.schema-version", "V1");
    // Each load of a table then makes an S3 client of its own, which a job could leak.
    backend.put("include-credentials", "true");
    backend.forEach(
        (key, value) -> settings.put("CATALOG_" + key.replace("-", "__").replace('.', '_'), value));
    settings.put(TokenFilter.SECRET, secret);
    settings.put(TokenFilter.PREFIX, tokenPrefix);
    this.server = launch();
  }

  /** The variables that the Kubernetes manifest's configuration refers to. */
  Map<String, String> environment(String client) {
    return Map.of(
        "CATALOG_URI", Loopback.url(port),
        "CATALOG_CREDENTIAL", client + ":" + secret,
        "WAREHOUSE", WAREHOUSE,
        "S3_ENDPOINT", store.endpoint(),
        "AWS_REGION", ObjectStore.REGION,
        "AWS_ACCESS_KEY_ID", store.keys().accessKeyId(),
        "AWS_SECRET_ACCESS_KEY", store.keys().secretAccessKey());
  }

  List<String> secrets() {
    return List.of(secret, tokenPrefix, store.keys().accessKeyId(), store.keys().secretAccessKey());
  }

  void kill() throws InterruptedException {
    server.kill();
  }

  void restart() throws IOException {
    server = launch();
  }

  private Child launch() throws IOException {
    List<Object> command = Processes.java();
    command.addAll(
        List.of(
            "-Xmx512m",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            "-cp",
            System.getProperty("java.class.path"),
            LoopbackCatalogServer.class.getName(),
            port));
    Child child = processes.start("catalog", settings, command);
    Waiting.until(
        "the catalog answers", () -> Loopback.call("GET", port, "/v1/config").statusCode() == 401);
    return child;
  }
}
