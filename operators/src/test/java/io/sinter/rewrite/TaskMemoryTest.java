package io.sinter.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.disk.KeyCache;
import io.sinter.disk.KeySpace;
import io.sinter.io.IoParallelism;
import io.sinter.options.JobSettings;
import io.sinter.schedule.OnePassDriver;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.task.Task;
import io.sinter.task.TaskResult;
import io.sinter.testing.TestTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Estimates for tables whose files are only listed, and a worker that waits for its own. */
@Timeout(120)
class TaskMemoryTest {
  private static final long MB = 1 << 20;
  private static final long KEY_MEMORY = 200 * MB;

  @TempDir Path directory;
  private final ManifestCache manifests = new ManifestCache(IoParallelism.NONE);
  private final CatalogTables tables = new CatalogTables(new CatalogConfig(Map.of()));
  private final HeapBudget heap = new HeapBudget(100 * MB);

  private TestTable listing(int columns, long fileBytes) {
    Schema schema =
        new Schema(
            IntStream.rangeClosed(1, columns)
                .mapToObj(id -> Types.NestedField.optional(id, "c" + id, Types.LongType.get()))
                .toList());
    TestTable table = TestTable.builder().schema(schema).at(directory);
    AppendFiles append = table.table().newAppend();
    for (int i = 0; i < 4; i++) {
      append.appendFile(
          DataFiles.builder(PartitionSpec.unpartitioned())
              .withPath(directory + "/" + i + ".parquet")
              .withFileSizeInBytes(fileBytes)
              .withRecordCount(MB)
              .build());
    }
    append.commit();
    return table;
  }

  private Task plan(TestTable table, CompactionRequest request) {
    JobSettings settings = new JobSettings(Map.of(), Map.of("rewrite-all", "true"));
    return new OnePassDriver(
            tables.handle(table.name()), settings, request, StageServices.SHARED, 1)
        .decide()
        .tasks()
        .get(0);
  }

  private long estimateMb(TestTable table, CompactionRequest request) {
    LiveFiles files = LiveFiles.at(table.view(), table.snapshot(), manifests);
    return TaskMemory.estimate(table.view(), files, plan(table, request), KeySpace.of(KEY_MEMORY))
        / MB;
  }

  @ParameterizedTest
  @CsvSource({
    "3, 64, 128, 240", // 24 + 24, and 128 + 64
    "500, 64, 128, 296", // 24 + 48, and 128 + 96: twice this is less than two thirds of 1 GiB
    "3, 64, 16, 76",
    "3, 64, 1024, 1584",
    "3, 1, 1024, 64" // too small to fill anything: 8 times its 4 MB, twice
  })
  void aCopyNeedsItsBlocksAndARowGroup(int columns, long fileMb, long rowGroupMb, long expectedMb) {
    TestTable table = listing(columns, fileMb * MB);
    table
        .table()
        .updateProperties()
        .set("write.parquet.row-group-size-bytes", String.valueOf(rowGroupMb * MB))
        .commit();

    assertThat(estimateMb(table, CompactionRequest.COMPACT)).isEqualTo(expectedMb);
  }

  @ParameterizedTest
  @CsvSource({"1, 121", "2, 193", "50, 249"})
  void keysCountOnceTheyOutweighTheWriterAndUpToKeyMemory(long millions, long expectedMb) {
    TestTable table = listing(3, 64 * MB);
    table.table().updateProperties().set("write.parquet.row-group-size-bytes", "16777216").commit();
    table
        .table()
        .newRowDelta()
        .addDeletes(
            FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
                .ofEqualityDeletes(1)
                .withPath(directory + "/keys.parquet")
                .withFileSizeInBytes(millions * MB)
                .withRecordCount(millions * MB)
                .build())
        .commit();

    assertThat(estimateMb(table, CompactionRequest.COMPACT)).isEqualTo(expectedMb);
  }

  @Test
  void aSortNeedsItsSortersAndBitmapsToo() {
    assertThat(
            estimateMb(listing(3, 64 * MB), CompactionRequest.parse("optimize zorder by (c1, c2)")))
        .isEqualTo(64 + 192 + 2);
  }

  private record Waiting(
      TestTable table, RewriteWorker worker, Thread thread, FutureTask<TaskResult> result) {}

  private Waiting startWaiting() {
    TestTable table = TestTable.builder().format(FileFormat.AVRO).at(directory);
    table.append(table.rows(0, 3, "first"));
    Task task = plan(table, CompactionRequest.COMPACT);
    RewriteWorker worker =
        new RewriteWorker(
            tables.handle(table.name()), manifests, task, 1, Backoff.NONE, KeyCache.NONE, heap);
    FutureTask<TaskResult> result = new FutureTask<>(worker::run);
    Thread thread = new Thread(result);
    thread.start();
    Awaitility.await().atMost(Duration.ofMinutes(1)).until(() -> worker.idleTime().isZero());
    return new Waiting(table, worker, thread, result);
  }

  @Test
  void aWorkerWaitsForItsMemoryAndCountsThatAsNoWork() throws Exception {
    HeapBudget.Claim other = heap.claim(100 * MB);
    Waiting task = startWaiting();
    assertThat(task.table().filesOnDisk()).noneMatch(file -> file.contains("/sinter-"));

    long freed = System.nanoTime();
    other.release();
    TaskResult result = task.result().get();

    assertThat(result.usage().workMillis())
        .isLessThanOrEqualTo(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - freed));
    assertThat(result.verified().liveRows()).isEqualTo(3);
    assertThat(heap.claim(100 * MB).isWaiting()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWaitingWorkerCanBeCancelled(boolean byInterrupt) throws Exception {
    HeapBudget.Claim other = heap.claim(100 * MB);
    Waiting task = startWaiting();

    if (byInterrupt) {
      task.thread().interrupt();
    } else {
      task.worker().cancel();
    }

    assertThat(task.result().get().problem().message()).isEqualTo("Cancelled");
    other.release();
    assertThat(heap.claim(100 * MB).isWaiting()).isFalse();
  }
}
