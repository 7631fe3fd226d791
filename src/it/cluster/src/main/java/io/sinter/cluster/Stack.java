package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;

/**
 * Everything that a run starts.
 *
 * @param application runs Sinter, as the Kubernetes manifest describes it
 * @param session runs the writer and one-shot commands, and does not have Sinter's jar
 */
record Stack(
    Path directory,
    Processes processes,
    ObjectStore store,
    CatalogService catalog,
    Lake lake,
    FlinkCluster application,
    FlinkCluster session) {
  static final String JOB = "Sinter";

  /** The release of Flink that the jars were built for, such as 1.19. */
  private static final String RELEASE = System.getProperty("flink.release");

  static Stack start(Path directory, Processes processes) throws Exception {
    ObjectStore store = new ObjectStore(processes, directory.resolve("s3"));
    String database = Postgres.start(processes, directory.resolve("postgres"));
    CatalogService catalog = new CatalogService(processes, database, store);

    Deployment manifest = Deployment.read();
    FlinkCluster application =
        new FlinkCluster(processes, directory.resolve("application"), manifest.flink());
    application.startApplication(
        catalog.environment(TokenFilter.SINTER), manifest.entryClass(), manifest.args());
    application.startTaskManager(Map.of());
    application.startTaskManager(Map.of());

    FlinkCluster session =
        new FlinkCluster(
            processes,
            directory.resolve("session"),
            Map.of(
                "env.java.opts.all", manifest.flink().get("env.java.opts.all"),
                "jobmanager.memory.process.size", "1g",
                "taskmanager.memory.process.size", "2g",
                "taskmanager.memory.managed.size", "128m",
                "taskmanager.numberOfTaskSlots", "4",
                "state.checkpoints.dir", directory.resolve("checkpoints").toUri().toString(),
                "restart-strategy.type", "exponential-delay",
                "restart-strategy.exponential-delay.max-backoff", "3 s"));
    session.startSession(Map.of());
    // Catalogs that are made in SQL look their secrets up wherever they are opened.
    session.startTaskManager(catalog.environment("sql"));

    store.awaitWrites();
    Lake lake = new Lake(catalog.environment("reader"));
    application.awaitTaskManagers();
    String version = application.get("/overview").get("flink-version").asText();
    assertThat(version).as("the version of Flink in %s", Places.FLINK).startsWith(RELEASE + ".");
    application.awaitJob(JOB, "RUNNING");
    session.awaitTaskManagers();
    Waiting.say("Started PostgreSQL, the catalog, S3, and two clusters of Flink %s", version);
    return new Stack(directory, processes, store, catalog, lake, application, session);
  }
}
