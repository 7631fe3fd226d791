package io.sinter.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableHandle;
import io.sinter.options.JobSettings;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.testing.InThreadStages;
import io.sinter.testing.StockReader;
import io.sinter.testing.TestTable;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.manifests.ManifestRewrite;
import io.sinter.upkeep.restore.Restore;
import io.sinter.upkeep.vacuum.SnapshotExpiry;
import io.sinter.upkeep.vacuum.Vacuum;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.FlinkSink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Iceberg's own upsert sink, stopped with a savepoint while its table is maintained. */
@Timeout(180)
class WriterRestoreTest {
  private static final int EVENTS = 10_000;

  /** Keeps the first job from ending before it is stopped. */
  private static volatile boolean slow;

  @TempDir Path directory;

  /** Every tenth event has a key of its own, so that a lost checkpoint shows. */
  private static long key(long event) {
    return event % 10 == 0 ? 100 + event : event % 100;
  }

  private static RowData row(long event) throws InterruptedException {
    Thread.sleep(slow ? 20 : 0);
    return GenericRowData.of(key(event), null, StringData.fromString("v" + event));
  }

  private static JobID start(TestTable table, String branch, SavepointRestoreSettings from)
      throws Exception {
    StreamExecutionEnvironment env =
        new StreamExecutionEnvironment(
            Configuration.fromMap(Map.of("restart-strategy.type", "none")));
    env.setParallelism(1).enableCheckpointing(200);
    FlinkSink.forRowData(
            env.fromSequence(0, EVENTS - 1)
                .map(
                    WriterRestoreTest::row,
                    InternalTypeInfo.of(FlinkSchemaUtil.convert(TestTable.SCHEMA))))
        .tableLoader(
            TableLoader.fromHadoopTable(table.name().text(), new CatalogConfig(Map.of()).hadoop()))
        .equalityFieldColumns(List.of("id"))
        .upsert(true)
        .toBranch(branch)
        .uidPrefix("sink")
        .append();
    JobGraph job = env.getStreamGraph().getJobGraph();
    job.setSavepointRestoreSettings(from);
    SharedCluster.FLINK.submitJob(job).get();
    return job.getJobID();
  }

  @Test
  void restoresWithoutDuplicateOrLossAfterCompactionAndVacuum() throws Exception {
    TestTable table = TestTable.builder().at(directory.resolve("t"));
    slow = true;
    JobID first = start(table, "main", SavepointRestoreSettings.none());
    SharedCluster.eventually().until(() -> table.dataFiles().size() >= 3);
    String savepoint = stop(first);

    TableHandle handle = new CatalogTables(new CatalogConfig(Map.of())).handle(table.name());
    assertThat(
            InThreadStages.runRequest(
                    handle, JobSettings.NONE, CompactionRequest.COMPACT, StageServices.SHARED)
                .outcome()
                .commits())
        .isPositive();
    new ManifestRewrite(UpkeepTarget.of(handle)).run();
    Vacuum.Result vacuum = vacuum(handle);
    assertThat(vacuum.expiredSnapshots()).isPositive();
    assertThat(vacuum.warnings()).singleElement().asString().contains(first.toString());

    slow = false;
    JobID second = start(table, "main", SavepointRestoreSettings.forPath(savepoint));
    assertThat(SharedCluster.result(second).getSerializedThrowable()).isEmpty();

    assertHasEveryEvent(table);
  }

  /** By the manual's steps. */
  @Test
  void movesToABranchAndBackWithoutDuplicateOrLoss() throws Exception {
    TestTable main = TestTable.builder().at(directory.resolve("t"));
    TestTable ingest = main.onBranch("ingest");
    TableHandle handle = new CatalogTables(new CatalogConfig(Map.of())).handle(main.name());
    slow = true;
    String savepoint = writeAWhile(main, "main", SavepointRestoreSettings.none());

    main.table()
        .updateProperties()
        .set("sinter.branch", "ingest")
        .set("sinter.publish-to", "main")
        .commit();
    Restore.run(UpkeepTarget.of(handle), "main", null, false);
    for (int round = 0; round < 2; round++) {
      savepoint = writeAWhile(ingest, "ingest", SavepointRestoreSettings.forPath(savepoint));
      assertThat(
              InThreadStages.runRequest(
                      handle, JobSettings.NONE, CompactionRequest.COMPACT, StageServices.SHARED)
                  .problem())
          .isNull();
      assertThat(vacuum(handle).expiredSnapshots()).isPositive();
      assertThat(main.head().rows()).isEqualTo(ingest.head().rows());
    }

    main.table().updateProperties().remove("sinter.branch").remove("sinter.publish-to").commit();
    Restore.run(UpkeepTarget.of(handle), "ingest", null, false);
    slow = false;
    JobID last = start(main, "main", SavepointRestoreSettings.forPath(savepoint));
    assertThat(SharedCluster.result(last).getSerializedThrowable()).isEmpty();
    assertHasEveryEvent(main);
  }

  private String writeAWhile(TestTable table, String branch, SavepointRestoreSettings from)
      throws Exception {
    int before = table.dataFiles().size();
    JobID job = start(table, branch, from);
    SharedCluster.eventually().until(() -> table.dataFiles().size() >= before + 2);
    return stop(job);
  }

  private String stop(JobID job) throws Exception {
    String savepoint =
        SharedCluster.FLINK
            .stopWithSavepoint(
                job,
                directory.resolve("savepoints").toUri().toString(),
                false,
                SavepointFormatType.CANONICAL)
            .get();
    SharedCluster.result(job);
    return savepoint;
  }

  private static Vacuum.Result vacuum(TableHandle handle) {
    return Vacuum.run(
        UpkeepTarget.of(handle),
        new Vacuum.Options(
            Duration.ZERO, SnapshotExpiry.WRITER_RETENTION, true, Vacuum.MAX_DELETES, true, false));
  }

  private static void assertHasEveryEvent(TestTable table) {
    Map<Long, Record> model = new HashMap<>();
    LongStream.range(0, EVENTS)
        .forEach(event -> model.put(key(event), table.row(key(event), null, "v" + event)));
    assertThat(table.head().rows()).isEqualTo(StockReader.asRows(List.copyOf(model.values())));
  }
}
