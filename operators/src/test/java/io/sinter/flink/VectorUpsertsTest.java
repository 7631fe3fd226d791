package io.sinter.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.CatalogConfig;
import io.sinter.snapshot.Receipt;
import io.sinter.table.SqliteJdbcCatalog;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.StockReader;
import io.sinter.testing.TestTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.FlinkSink;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

/** Iceberg's own upsert sink on format version 3, beside the continuous job. */
@EnabledIf(
    value = "io.sinter.testing.compat.SinkCompat#writesVectors",
    disabledReason = "The sink of Iceberg 1.10 cannot write deletion vectors")
class VectorUpsertsTest {
  private static final int EVENTS = 20_000;

  /** Keeps the writer from ending before Sinter has committed beside it. */
  private static volatile boolean slow;

  @TempDir Path directory;
  private SqliteCatalog catalog;
  private TestTable table;

  @BeforeEach
  void createTable() {
    catalog = new SqliteCatalog(directory);
    table =
        TestTable.builder()
            .version(3)
            .partitioned(spec -> spec.bucket("id", 2))
            .in(catalog.catalog(), "db.t");
  }

  @AfterEach
  void stop() throws Exception {
    slow = false;
    SharedCluster.cancelAll();
    catalog.close();
  }

  /**
   * Two events in a row share a key, which the sink deletes by position, and the key comes back in
   * later checkpoints. Every tenth event has a key of its own, so that a lost row shows.
   */
  private static long key(long event) {
    return event % 10 == 0 ? 1000 + event : event / 2 % 101;
  }

  private static RowData row(long event) throws InterruptedException {
    Thread.sleep(slow ? 5 : 0);
    return GenericRowData.of(key(event), null, StringData.fromString("v" + event));
  }

  /** It never restarts, so a single failed commit fails it. */
  private JobID startWriter() throws Exception {
    StreamExecutionEnvironment env =
        new StreamExecutionEnvironment(
            Configuration.fromMap(Map.of("restart-strategy.type", "none")));
    env.setParallelism(1).enableCheckpointing(500);
    CatalogConfig config = catalog.config();
    CatalogLoader loader =
        CatalogLoader.custom(
            config.name(), config.properties(), config.hadoop(), SqliteJdbcCatalog.class.getName());
    FlinkSink.forRowData(
            env.fromSequence(0, EVENTS - 1)
                .map(
                    VectorUpsertsTest::row,
                    InternalTypeInfo.of(FlinkSchemaUtil.convert(TestTable.SCHEMA))))
        .tableLoader(TableLoader.fromCatalog(loader, table.name().identifier()))
        .equalityFieldColumns(List.of("id"))
        .upsert(true)
        .append();
    JobGraph job = env.getStreamGraph().getJobGraph();
    SharedCluster.FLINK.submitJob(job).get();
    return job.getJobID();
  }

  @Test
  void everySnapshotHasTheRowsOfTheModel() throws Exception {
    slow = true;
    JobID writer = startWriter();
    JobID sinter =
        SharedCluster.submit(
            SharedCluster.sinter(catalog, "db.t")
                    .option("min-input-files", "3")
                    .option("equality-delete-file-threshold", "1")
                ::attach);
    SharedCluster.eventually()
        .until(() -> snapshots().stream().filter(s -> Receipt.of(s).isPresent()).count() >= 6);
    slow = false;

    assertThat(SharedCluster.result(writer).getSerializedThrowable()).isEmpty();
    SharedCluster.eventually()
        .until(() -> table.deleteFiles(FileContent.EQUALITY_DELETES).isEmpty());
    assertThat(SharedCluster.restarts(sinter)).isZero();
    assertThat(SharedCluster.gauge(sinter, "db.t", "gateRejections")).isZero();
    assertThat(table.head().rows()).isEqualTo(model(EVENTS));

    List<Snapshot> snapshots = snapshots();
    assertThat(snapshots.stream().dropWhile(snapshot -> Receipt.of(snapshot).isEmpty()))
        .as("the sink's commits after Sinter's first")
        .filteredOn(snapshot -> snapshot.summary().containsKey("flink.job-id"))
        .anySatisfy(
            snapshot ->
                assertThat(snapshot.summary()).containsKeys("added-dvs", "added-equality-deletes"));
    long events = 0;
    for (Snapshot snapshot : snapshots) {
      if (snapshot.summary().containsKey("flink.job-id")) {
        events += Long.parseLong(snapshot.summary().getOrDefault("added-records", "0"));
      }
      assertThat(table.at(snapshot.snapshotId()).rows())
          .as("%s", snapshot)
          .isEqualTo(model(events));
    }
  }

  /** Oldest first. */
  private List<Snapshot> snapshots() {
    List<Snapshot> snapshots = new ArrayList<>();
    table.table().snapshots().forEach(snapshots::add);
    return snapshots;
  }

  private List<List<Object>> model(long events) {
    Map<Long, Record> rows = new HashMap<>();
    LongStream.range(0, events)
        .forEach(event -> rows.put(key(event), table.row(key(event), null, "v" + event)));
    return StockReader.asRows(List.copyOf(rows.values()));
  }
}
