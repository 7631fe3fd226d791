package io.sinter.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.error.SinterException.Code;
import io.sinter.options.JobSettings;
import io.sinter.schedule.status.TableHealth.State;
import io.sinter.task.Outcome;
import io.sinter.task.Task;
import io.sinter.testing.HookedIO.Access;
import io.sinter.testing.InThreadStages;
import io.sinter.upkeep.manifests.ManifestRewrite;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A batch of write-audit-publish can still be published after Sinter has had its turn. */
class StagedWapBatchTest extends HookedTable {

  @BeforeEach
  void fill() {
    table.table().updateProperties().set("write.wap.enabled", "true").commit();
    append(5);
  }

  private void stageOnBranch() {
    table.table().manageSnapshots().createBranch("audit").commit();
    table.onBranch("audit").append(table.rows(1000, 1001, "staged"));
  }

  private void fastForward() {
    table.table().manageSnapshots().fastForwardBranch("main", "audit").commit();
  }

  /** One row in region "eu". */
  private long stage(String operation, String wapId) {
    Table iceberg = table.table();
    DataFile file = table.files().data(table.rows(1000, 1001, "staged")).get(0);
    SnapshotUpdate<?> update =
        switch (operation) {
          case "append" -> iceberg.newAppend().appendFile(file);
          case "dynamic" -> iceberg.newReplacePartitions().addFile(file);
          default ->
              iceberg
                  .newOverwrite()
                  .overwriteByRowFilter(Expressions.equal("region", "eu"))
                  .addFile(file);
        };
    update.set("wap.id", wapId);
    update.stageOnly();
    update.commit();
    List<Snapshot> all = table.view().metadata().snapshots();
    return all.get(all.size() - 1).snapshotId();
  }

  @Test
  void theJobWaitsForABranchAndSaysSoUntilItIsPublished() {
    stageOnBranch();

    assertThat(work()).isEmpty();
    assertThat(job.decide().wakeAt())
        .isEqualTo(
            Instant.ofEpochMilli(table.table().snapshot("audit").timestampMillis())
                .plus(Duration.ofHours(1)));
    assertThat(health().state()).isEqualTo(State.DUE);
    assertThat(health().reason()).startsWith("waiting: the batch staged under branch 'audit'");
    assertThat(lastError()).isEqualTo("none");

    fastForward();
    work();
    assertThat(rowsPerFile()).containsExactly(250L, 251L);
  }

  @ParameterizedTest
  @CsvSource({
    "append, false, 501",
    "dynamic, false, 251",
    "static, false, 251",
    "append, true, 502",
    "dynamic, true, 252"
  })
  void aStagedSnapshotCanStillBeCherryPicked(String operation, boolean mainMoves, int rows) {
    long staged = stage(operation, "batch-7");
    if (mainMoves) {
      table.append(table.rows(2001, 2002, "in the other region"));
    }

    OnePassDriver.Report report = pass("compact");
    assertThat(report.problem().code()).isEqualTo(Code.BATCH_STAGED);
    assertThat(report.problem().message()).contains("wap.id 'batch-7'", "wap-max-wait");

    table.table().manageSnapshots().cherrypick(staged).commit();
    assertThat(pass("compact").outcome().commits()).isPositive();
    assertThat(table.head().ids()).hasSize(rows);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "not wap",
        "no wait",
        "too old",
        "dropped",
        "overtaken",
        "empty",
        "tag",
        "overtaken overwrite",
        "rolled back",
        "picked and rolled back",
        "staged twice",
        "expired"
      })
  void nothingWaitsForWhatWillNotBePublished(String kind) {
    long head = table.snapshot().snapshotId();
    switch (kind) {
      case "empty" -> table.table().manageSnapshots().createBranch("audit").commit();
      case "overtaken overwrite" -> stage("static", "a");
      case "expired" ->
          table.table().expireSnapshots().expireSnapshotId(stage("append", "a")).commit();
      case "rolled back", "picked and rolled back", "staged twice" -> {
        long staged = stage("append", "a");
        if (kind.equals("staged twice")) {
          stage("append", "a");
        } else if (kind.startsWith("picked")) {
          append(1);
        }
        table.table().manageSnapshots().cherrypick(staged).commit();
      }
      default -> stageOnBranch();
    }
    switch (kind) {
      case "not wap" -> table.table().updateProperties().remove("write.wap.enabled").commit();
      case "no wait" -> set("wap-max-wait", "0");
      case "too old" -> ahead = Duration.ofMinutes(61);
      case "dropped" -> table.table().manageSnapshots().removeBranch("audit").commit();
      case "tag" ->
          table
              .table()
              .manageSnapshots()
              .createTag("kept", table.table().snapshot("audit").snapshotId())
              .removeBranch("audit")
              .commit();
      case "overtaken", "overtaken overwrite" -> append(1);
      case "rolled back", "picked and rolled back" ->
          table.table().manageSnapshots().rollbackTo(head).commit();
      default -> {}
    }

    assertThat(pass("compact").problem()).isNull();
    assertThat(table.dataFiles()).hasSize(2);
  }

  @Test
  void laterWritesToABranchDoNotPutTheLimitOff() {
    stageOnBranch();
    Instant limit = job.decide().wakeAt();
    table.onBranch("audit").append(table.rows(1002, 1003, "more"));

    assertThat(job.decide().wakeAt()).isNotNull().isEqualTo(limit);
  }

  @Test
  void theAuditBranchItselfCanBeCompacted() {
    stageOnBranch();

    assertThat(pass("compact", "branch=audit").outcome().commits()).isPositive();

    fastForward();
    assertThat(rowsPerFile()).containsExactly(250L, 251L);
  }

  @Test
  void aPassWithNothingToDoSucceeds() {
    stageOnBranch();

    assertThat(pass("purge").problem()).isNull();
  }

  @Test
  void aBatchStagedAfterThePlanStopsItsCommit() {
    List<Task> tasks = job.decide().tasks();
    stageOnBranch();
    Set<String> files = table.filesOnDisk();

    Outcome outcome = InThreadStages.runTasks(handle(), tasks, services);

    assertThat(outcome.commits()).isZero();
    assertThat(outcome.problem()).isNull();
    assertThat(table.filesOnDisk()).isEqualTo(files);
    fastForward();
  }

  @ParameterizedTest
  @ValueSource(strings = {"compact", "checkpoint"})
  void aRequestWaits(String request) {
    stageOnBranch();
    set("request.a", request);

    work();
    assertThat(lastRequest("result")).isEqualTo("none");
    assertThat(health().reason()).contains("request 'a' is pending", "branch 'audit'");

    fastForward();
    work();
    assertThat(lastRequest("result")).isEqualTo("done");
  }

  @ParameterizedTest
  @CsvSource({
    "checkpoint-interval, 1d, false",
    "checkpoint-interval, 1d, true",
    "request.a, checkpoint, true"
  })
  void theJobsManifestRewriteWaitsEvenIfItHasBegun(String key, String value, boolean begun) {
    set("min-input-files", "100");
    set(key, value);
    AtomicBoolean staged = new AtomicBoolean(!begun);
    if (!begun) {
      stageOnBranch();
    }
    storage =
        (access, location) -> {
          if (access == Access.CREATE && !staged.getAndSet(true)) {
            stageOnBranch();
          }
        };

    work();
    assertThat(lastError()).isEqualTo("none");
    assertThat(lastRequest("result")).isEqualTo("none");

    fastForward();
    work();
    assertThat(table.snapshot().summary()).containsEntry("sinter.operation", "checkpoint");
  }

  @Test
  void aManifestRewriteOnItsOwnIsRefusedUnlessItIsToldNotToWait() {
    stageOnBranch();
    Set<String> files = table.filesOnDisk();

    assertThatThrownBy(new ManifestRewrite(services.target(handle(), JobSettings.NONE))::run)
        .hasMessageContaining("branch 'audit' is not yet published");
    assertThat(table.filesOnDisk()).isEqualTo(files);

    JobSettings noWait = new JobSettings(Map.of(), Map.of("wap-max-wait", "0"));
    assertThat(new ManifestRewrite(services.target(handle(), noWait)).run().snapshotId())
        .isNotNull();
  }
}
