package io.sinter.demo;

import io.sinter.Internal;
import io.sinter.Sinter;
import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.flink.ExecutionEnvironments;
import io.sinter.options.JobSettings;
import io.sinter.snapshot.Receipt;
import java.net.URI;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/**
 * Real upsert ingestion into a branch, on a Flink cluster in this process: first alone, then beside
 * Sinter, which compacts it and publishes it to main.
 */
@Internal
public final class LiveDemo {
  private static final int WORKERS = 2;
  private static final int MAX_SECONDS_ALONE = 20;
  private static final Duration SHOW_EVERY = Duration.ofSeconds(2);
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final String REQUEST = JobSettings.REQUEST_PREFIX + "demo";

  /** The table's own, so that the console sees them too. */
  private static final Map<String, String> OPTIONS =
      Map.of(
          "min-commit-interval",
          "8s",
          "equality-delete-file-threshold",
          "5",
          "branch",
          Ingestion.BRANCH,
          "publish-to",
          SnapshotRef.MAIN_BRANCH,
          "publish-interval",
          "4s");

  /** The table's files at one moment, and how long Iceberg's own reader took to read them. */
  public record Measure(int dataFiles, int deleteFiles, int rows, long scanMillis) {}

  /**
   * What the demo found.
   *
   * @param wrongRows ids that are missing, surplus, repeated or different
   */
  public record Result(Measure before, Measure after, long events, int commits, long wrongRows) {}

  private final CatalogConfig catalog;
  private final Table table;
  private final Consumer<String> screen;
  private final long startNanos = System.nanoTime();
  private int commitsShown;

  private LiveDemo(CatalogConfig catalog, Table table, Consumer<String> screen) {
    this.catalog = catalog;
    this.table = table;
    this.screen = screen;
  }

  /**
   * Ingests for so many seconds into a new table of a SQLite catalog.
   *
   * @param onStart is given the cluster's REST address, once the tables exist
   */
  public static Result run(
      CatalogConfig catalog, int seconds, Consumer<String> screen, Consumer<URI> onStart)
      throws Exception {
    MiniClusterConfiguration conf =
        new MiniClusterConfiguration.Builder()
            .setConfiguration(ExecutionEnvironments.embedded(WORKERS + 1))
            .setNumSlotsPerTaskManager(WORKERS + 1)
            .build();
    try (CatalogTables tables = new CatalogTables(catalog);
        MiniCluster cluster = new MiniCluster(conf)) {
      cluster.start();
      SampleFleet.create(tables.catalog());
      Table table = Ingestion.createTable(tables.catalog());
      UpdateProperties options = table.updateProperties();
      OPTIONS.forEach((key, value) -> options.set("sinter." + key, value));
      options.commit();
      onStart.accept(cluster.getRestAddress().get());
      return new LiveDemo(catalog, table, screen).play(cluster, seconds);
    }
  }

  private Result play(MiniCluster cluster, int seconds) throws Exception {
    long events = (long) seconds * Ingestion.EVENTS_PER_SECOND;
    screen.accept(
        "Flink upserts "
            + Ingestion.EVENTS_PER_SECOND
            + " rows a second, and commits to branch 'ingest' every second.");
    screen.accept("  time   data  deletes  on main");
    CompletableFuture<JobResult> ingestion = submit(cluster, Ingestion.job(catalog, events));
    int commitsAlone = Math.min(MAX_SECONDS_ALONE, Math.max(1, seconds / 3));
    showUntil(() -> ingestion.isDone() || snapshots() >= commitsAlone, PATIENCE);
    screen.accept("Sinter starts, as a second job. It publishes to main, with no equality delete.");
    Snapshot uncompacted = table.snapshot(Ingestion.BRANCH);
    JobGraph sinter = sinter();
    CompletableFuture<JobResult> compaction = submit(cluster, sinter);
    showUntil(() -> ingestion.isDone() || compaction.isDone(), PATIENCE.plusSeconds(2L * seconds));
    require(compaction.isDone() ? compaction : ingestion);
    screen.accept(
        "Ingestion has ended. ALTER TABLE ... SET ('" + REQUEST + "' = 'compact') finishes up.");
    table.updateProperties().set(REQUEST, "compact").commit();
    showUntil(() -> !table.properties().containsKey(REQUEST) && isPublished(), PATIENCE);
    JobID job = sinter.getJobID();
    cluster
        .cancelJob(job)
        .thenCompose(sent -> compaction)
        .get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    // Timed last, when the machine is quiet and the reader is warm.
    long wrongRows = wrongRows(events);
    return new Result(
        measure(uncompacted), measure(table.currentSnapshot()), events, commitsShown, wrongRows);
  }

  /** Whether main has the files of the branch's head, and not only its rows. */
  private boolean isPublished() {
    Snapshot main = table.currentSnapshot();
    Snapshot head = table.snapshot(Ingestion.BRANCH);
    return main != null
        && Receipt.of(main)
            .filter(
                last ->
                    last.sourceSnapshotId() == head.snapshotId()
                        || (Objects.equals(head.parentId(), last.sourceSnapshotId())
                            && Receipt.of(head).filter(own -> own.isOf(last.planId())).isPresent()))
            .isPresent();
  }

  private JobGraph sinter() {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment();
    Sinter.forCatalog(catalog.properties())
        .tables(Ingestion.TABLE.toString())
        .option("poll-interval", "1s")
        .parallelism(WORKERS)
        .attach(env);
    return env.getStreamGraph().getJobGraph();
  }

  private static CompletableFuture<JobResult> submit(MiniCluster cluster, JobGraph job) {
    return cluster.submitJob(job).thenCompose(accepted -> cluster.requestJobResult(job.getJobID()));
  }

  private void require(CompletableFuture<JobResult> ended) {
    ended
        .join()
        .getSerializedThrowable()
        .ifPresent(
            failure -> {
              throw new SinterException(
                  Code.FAILED, "A job of the demo failed: " + catalog.describe(failure).message());
            });
  }

  private void showUntil(BooleanSupplier done, Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    do {
      if (System.nanoTime() - deadline > 0) {
        String lastError = table.properties().getOrDefault(JobSettings.LAST_ERROR, "none");
        throw new SinterException(
            Code.FAILED, "The demo got stuck. Sinter's last error: " + lastError);
      }
      Thread.sleep(SHOW_EVERY.toMillis());
      table.refresh();
      show();
    } while (!done.getAsBoolean());
  }

  private void show() {
    Snapshot head = table.snapshot(Ingestion.BRANCH);
    Snapshot main = table.currentSnapshot();
    int data = total(head, SnapshotSummary.TOTAL_DATA_FILES_PROP);
    int deletes = total(head, SnapshotSummary.TOTAL_DELETE_FILES_PROP);
    int commits = 0;
    for (Snapshot snapshot : table.snapshots()) {
      commits +=
          Receipt.of(snapshot).isPresent() && Receipt.ofPublication(snapshot).isEmpty() ? 1 : 0;
    }
    screen.accept(
        "%5ds %6d %8d  %-24s %s%s%s"
            .formatted(
                Duration.ofNanos(System.nanoTime() - startNanos).toSeconds(),
                data,
                deletes,
                main == null
                    ? "nothing"
                    : "%d s old, %d eq. deletes"
                        .formatted(
                            (InstantSource.system().millis() - main.timestampMillis()) / 1000,
                            total(main, SnapshotSummary.TOTAL_EQ_DELETES_PROP)),
                "#".repeat(Math.min(40, (data + 3) / 4)),
                "-".repeat(Math.min(40, (deletes + 3) / 4)),
                commits > commitsShown ? "  < compacted" : ""));
    commitsShown = commits;
  }

  private long snapshots() {
    return StreamSupport.stream(table.snapshots().spliterator(), false).count();
  }

  private static int total(@Nullable Snapshot head, String property) {
    return head == null ? 0 : PropertyUtil.propertyAsInt(head.summary(), property, 0);
  }

  private Measure measure(Snapshot snapshot) {
    long start = System.nanoTime();
    int rows = Ingestion.scan(table, snapshot).size();
    return new Measure(
        total(snapshot, SnapshotSummary.TOTAL_DATA_FILES_PROP),
        total(snapshot, SnapshotSummary.TOTAL_DELETE_FILES_PROP),
        rows,
        TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
  }

  private long wrongRows(long events) {
    Map<Long, String> expected = Upserts.rowsAfter(events);
    Map<Long, String> found = Ingestion.scan(table, table.currentSnapshot());
    Set<Long> ids = new HashSet<>(expected.keySet());
    ids.addAll(found.keySet());
    return ids.stream().filter(id -> !Objects.equals(expected.get(id), found.get(id))).count();
  }
}
