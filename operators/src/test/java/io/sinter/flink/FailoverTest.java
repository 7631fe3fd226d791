package io.sinter.flink;

import static io.sinter.flink.SharedCluster.eventually;
import static io.sinter.flink.SharedCluster.sinter;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.snapshot.Receipt;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.TestTable;
import io.sinter.testing.TrapIO;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The job on a real cluster, interrupted at its worst moments. */
class FailoverTest {
  /** The gate reads an output back: the task has written, and has not yet handed anything on. */
  private static final Predicate<String> MID_REWRITE = path -> path.matches("read .*/sinter-.*");

  private static final Predicate<String> MID_COMMIT = path -> path.matches("write .*/snap-.*");

  @TempDir Path directory;
  private SqliteCatalog catalog;
  private TestTable table;
  private List<List<Object>> rows;

  @BeforeEach
  void fillTable() {
    catalog = new SqliteCatalog(directory);
    table =
        TestTable.builder()
            .partitioned(spec -> spec.identity("region"))
            .in(catalog.catalog(), "db.t");
    for (int i = 0; i < 5; i++) {
      table.upsert(table.rows(10 * i, 10 * i + 20, "v" + i));
    }
    rows = table.head().rows();
  }

  @AfterEach
  void stop() throws Exception {
    SharedCluster.cancelAll();
    catalog.close();
  }

  private JobID run() throws Exception {
    return SharedCluster.submit(
        sinter(catalog, "db.t").option("partial-progress.max-commits", "1")::attach);
  }

  private void assertCompacted() {
    eventually().until(() -> table.dataFiles().size() == 2 && table.deleteFiles().isEmpty());
    assertThat(table.head().rows()).isEqualTo(rows);
  }

  private List<String> sinterFiles() {
    return table.filesOnDisk().stream().filter(path -> path.contains("/sinter-")).toList();
  }

  @Test
  void checkpointsCompleteDuringALongTask() throws Exception {
    JobID job;
    try (TrapIO.Trap trap = TrapIO.trap(MID_REWRITE)) {
      job = run();
      trap.awaitSprung();
      long before = SharedCluster.checkpoints(job);
      eventually().until(() -> SharedCluster.checkpoints(job) >= before + 3);
    }
    assertCompacted();
    eventually().until(() -> SharedCluster.gauge(job, "db.t", "commits") == 1);
    eventually().until(() -> SharedCluster.gauge(job, "db.t", "dataFiles") == 2);
    assertThat(SharedCluster.gauge(job, "db.t", "bytesWritten"))
        .isEqualTo(Receipt.of(table.snapshot()).orElseThrow().bytesWritten());
    assertThat(SharedCluster.restarts(job)).isZero();
  }

  @Test
  void aTaskManagerDiesMidRewrite() throws Exception {
    killAt(MID_REWRITE);
  }

  @Test
  void aTaskManagerDiesMidCommit() throws Exception {
    killAt(MID_COMMIT);
  }

  private void killAt(Predicate<String> moment) throws Exception {
    try (TrapIO.Trap trap = TrapIO.trap(moment)) {
      JobID job = run();
      trap.awaitSprung();
      eventually().until(() -> SharedCluster.checkpoints(job) > 0);
      SharedCluster.replaceTaskManager();
      assertCompacted();
      assertThat(SharedCluster.restarts(job)).isPositive();
    }
  }

  @Test
  void cancellingMidTaskLeavesNothingBehind() throws Exception {
    Set<String> files = table.filesOnDisk();
    try (TrapIO.Trap trap = TrapIO.trap(MID_REWRITE)) {
      SharedCluster.submit(sinter(catalog, "db.t").parallelism(1)::attach);
      trap.awaitSprung();
      assertThat(sinterFiles()).isNotEmpty();
      SharedCluster.cancelAll();
    }
    eventually().untilAsserted(() -> assertThat(table.filesOnDisk()).isEqualTo(files));
  }

  @Test
  void ofTwoJobsOnOneTableTheLoserCleansUp() throws Exception {
    JobID loser;
    try (TrapIO.Trap trap = TrapIO.trap(MID_COMMIT)) {
      loser = run();
      trap.awaitSprung();
      run();
      assertCompacted();
    }
    eventually().until(() -> SharedCluster.gauge(loser, "db.t", "replans") == 2);

    assertThat(SharedCluster.gauge(loser, "db.t", "commits")).isZero();
    assertThat(sinterFiles()).hasSize(2);
    assertThat(table.head().rows()).isEqualTo(rows);
  }

  @Test
  void onePassFinishesTheJob() throws Exception {
    JobID job = SharedCluster.submit(sinter(catalog, "db.t")::attachOnePass);

    assertThat(SharedCluster.result(job).isSuccess()).isTrue();
    assertThat(table.dataFiles()).hasSize(2);
    assertThat(table.head().rows()).isEqualTo(rows);
  }

  @Test
  void onePassThatFailsFailsTheJobAndCommitsNothing() throws Exception {
    Path missing = Path.of(table.dataFiles().get(0).location());
    Files.delete(missing);

    JobID job =
        SharedCluster.submit(
            sinter(catalog, "db.t").option("min-commit-interval", "1h")::attachOnePass);

    assertThat(SharedCluster.result(job).getSerializedThrowable().orElseThrow())
        .rootCause()
        .hasMessageContaining("Cannot read " + missing);
    assertThat(StreamSupport.stream(table.table().snapshots().spliterator(), false)).hasSize(5);
    assertThat(sinterFiles()).isEmpty();
  }

  @Test
  void eachSlotHasAKeyThatReachesIt() {
    for (int slots : new int[] {1, 2, 7, JobSpec.MAX_PARALLELISM}) {
      int[] keys = PlanOperator.keysBySlot(slots);
      for (int slot = 0; slot < slots; slot++) {
        assertThat(
                KeyGroupRangeAssignment.assignKeyToParallelOperator(
                    keys[slot], JobSpec.MAX_PARALLELISM, slots))
            .isEqualTo(slot);
      }
    }
  }
}
