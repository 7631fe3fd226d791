package io.sinter.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.flink.pass.ClusterWorkers;
import io.sinter.format.check.FileFinding;
import io.sinter.testing.TestTable;
import io.sinter.upkeep.UpkeepFixtures;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.UpkeepTask;
import io.sinter.upkeep.delete.DeleteRows;
import io.sinter.upkeep.fsck.Fsck;
import io.sinter.upkeep.vacuum.Vacuum;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.iceberg.DataFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Upkeep's tasks on the shared cluster, which is reached as a remote one is. */
@Timeout(120)
class ClusterWorkersTest {
  private static final AtomicReference<CountDownLatch> HANG = new AtomicReference<>();

  /** Returns that many bytes and its thread's name. Below zero it fails; at zero it may hang. */
  private record Echo(int bytes) implements UpkeepTask<String> {
    @Override
    public String run(UpkeepTarget target, TableView table) {
      if (bytes < 0) {
        throw new SinterException(Code.DAMAGED_TABLE, "Broken in " + table);
      }
      CountDownLatch hanging = bytes == 0 ? HANG.getAndSet(null) : null;
      if (hanging != null) {
        hanging.countDown();
        try {
          new CountDownLatch(1).await();
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          return "interrupted";
        }
      }
      return "x".repeat(bytes) + Thread.currentThread().getName();
    }
  }

  @TempDir Path directory;
  private TestTable table;
  private UpkeepTarget target;

  @BeforeEach
  void create() throws Exception {
    table = TestTable.builder().at(directory);
    target = target(1);
  }

  private UpkeepTarget target(int minTasks) throws Exception {
    String port = String.valueOf(SharedCluster.FLINK.getRestAddress().get().getPort());
    Map<String, String> flink =
        Map.of(
            "execution.target", "remote",
            "rest.address", "127.0.0.1",
            "rest.port", port,
            "execution.checkpointing.interval", "1h",
            "pipeline.generic-types", "false");
    return UpkeepFixtures.after(Duration.ofDays(9), table)
        .with(new ClusterWorkers(UpkeepFixtures.TABLES.config(), 2, () -> flink, minTasks));
  }

  private List<String> echo(UpkeepTarget on, int... sizes) {
    List<String> results = new ArrayList<>();
    on.run(
        table.view(),
        IntStream.of(sizes).mapToObj(Echo::new).toList(),
        (result, task) -> results.add(task + ":" + result));
    return results.stream().sorted().toList();
  }

  private static int jobs() throws Exception {
    return SharedCluster.FLINK.listJobs().get().size();
  }

  @Test
  void fewTasksStayInTheCallersThreadAndMoreShareTheSlots() throws Exception {
    String caller = Thread.currentThread().getName();
    assertThat(echo(target(3), 1, 2)).containsExactly("0:x" + caller, "1:xx" + caller);

    List<String> results = echo(target(3), 1, 3_000_000, 2);

    assertThat(results)
        .extracting(result -> result.lastIndexOf("xSinter upkeep") - 1)
        .containsExactly(1, 3_000_000, 2);
    assertThat(results.stream().map(result -> result.substring(result.indexOf('('))).distinct())
        .hasSize(2);
  }

  @Test
  void aTasksFailureReachesTheCallerWithItsCode() {
    assertThatThrownBy(() -> echo(target, 1, -1))
        .isInstanceOfSatisfying(
            SinterException.class, e -> assertThat(e.code()).isEqualTo(Code.DAMAGED_TABLE))
        .hasMessage("Broken in " + table.name());
  }

  private CompletableFuture<List<String>> hanging() throws InterruptedException {
    CountDownLatch hangs = new CountDownLatch(1);
    HANG.set(hangs);
    CompletableFuture<List<String>> results =
        CompletableFuture.supplyAsync(() -> echo(target, 1, 0), job -> new Thread(job).start());
    hangs.await();
    return results;
  }

  @Test
  void theTasksOfALostTaskManagerRunAgainAndEachResultComesOnce() throws Exception {
    CompletableFuture<List<String>> results = hanging();

    SharedCluster.replaceTaskManager();

    assertThat(results.get())
        .extracting(result -> result.substring(0, result.indexOf(" upkeep")))
        .containsExactly("0:xSinter", "1:Sinter");
  }

  @Test
  void aCancelledJobIsAFailureAndNotAShorterAnswer() throws Exception {
    CompletableFuture<List<String>> results = hanging();

    for (JobStatusMessage job : SharedCluster.FLINK.listJobs().get()) {
      if (!job.getJobState().isTerminalState()) {
        SharedCluster.FLINK.cancelJob(job.getJobId()).get();
      }
    }

    assertThatThrownBy(results::get).hasMessageContaining("The Flink job failed");
  }

  @Test
  void fsckDeleteAndVacuumDoOnTheClusterWhatTheyDoInProcess() throws Exception {
    DataFile lost = table.append(table.rows(0, 3, "v")).get(0);
    table.append(table.rows(3, 6, "v"));
    Files.delete(UpkeepFixtures.path(lost.location()));
    int before = jobs();

    Fsck.Result checked = Fsck.run(target, new Fsck.Options(true, List.of(), false, false));
    assertThat(checked.findings()).extracting(FileFinding::file).containsExactly(lost.location());
    assertThat(DeleteRows.run(target, "id = 4", false).deletedRows()).isOne();
    assertThat(jobs()).isEqualTo(before + 2);

    Path stray = UpkeepFixtures.write(directory.resolve("data/stray.parquet"));
    Vacuum.Result planned = vacuum(UpkeepFixtures.after(Duration.ofDays(9), table), true);
    assertThat(vacuum(target, false).deletedFiles()).isEqualTo(planned.deletedFiles());

    assertThat(jobs()).isGreaterThan(before + 2);
    assertThat(planned.files())
        .contains(stray.toString())
        .noneMatch(file -> Files.exists(UpkeepFixtures.path(file)));
    assertThat(table.head().ids()).containsExactly(3L, 5L);
  }

  private static Vacuum.Result vacuum(UpkeepTarget on, boolean dryRun) {
    return Vacuum.run(on, new Vacuum.Options(null, Duration.ofDays(1), true, 100, false, dryRun));
  }
}
