package io.sinter.delta;

import static io.sinter.testing.DeltaTestTable.ROW_TRACKING;
import static io.sinter.testing.DeltaTestTable.VECTORS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableHandle;
import io.sinter.commit.loop.MetadataCommit;
import io.sinter.delta.log.CommitRefusal;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.guarantees.NeedsGuards;
import io.sinter.io.IoParallelism;
import io.sinter.options.JobSettings;
import io.sinter.schedule.ContinuousDriver;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.TableStats;
import io.sinter.schedule.lane.PlansInFlight;
import io.sinter.snapshot.ManifestCache;
import io.sinter.task.Outcome;
import io.sinter.task.Task;
import io.sinter.testing.Compactor;
import io.sinter.testing.DeltaTestTable;
import io.sinter.testing.InThreadStages;
import io.sinter.traffic.ReadTraffic;
import io.sinter.upkeep.OwnProperties;
import io.sinter.upkeep.delete.DeleteRows;
import io.sinter.upkeep.manifests.ManifestRewrite;
import io.sinter.upkeep.restore.Restore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.junit.jupiter.api.Test;

/** Commits to a Delta log, beside other writers and through faults. */
public class DeltaCommitTest extends OnDeltaTable {
  @Test
  void vectorsThatLandMeanwhileAreCarriedOver() throws IOException {
    create(VECTORS, ROW_TRACKING);
    table.delete(Set.of(1L), true);
    Compactor.Work work = compactor().asked("optimize zorder by (value)").start();
    table.delete(Set.of(2L), true);
    store.onNextCommit(
        put -> {
          table.delete(Set.of(21L), false);
          return put.getAsBoolean();
        });

    Outcome outcome = work.commit();

    assertThat(outcome.rebasedRows()).isEqualTo(2);
    assertThat(outcome.snapshots()).containsExactly(table.version());
    assertThat(ids()).hasSize(27).doesNotContain(1L, 2L, 21L);
    assertThat(last("add"))
        .singleElement()
        .satisfies(add -> assertThat(add.get("stats").asText()).contains("\"tightBounds\":false"));
    assertThat(stored()).as("four data files, and two of vectors").hasSize(6);
  }

  @Test
  void withoutLeaveToWriteVectorsTheTaskIsPlannedAgain() {
    create(VECTORS);
    Compactor.Work work = compactor().asked("optimize").start();
    table.delete(Set.of(2L), false);
    long version = table.setProperty("delta.enableDeletionVectors", "false");

    assertThat(work.commit().lastReplan()).contains("takes no new deletion vector");
    assertThat(table.version()).isEqualTo(version);
  }

  @Test
  void rowsThatARestoreBroughtBackAreNotLost() {
    create(VECTORS);
    long whole = table.version();
    table.delete(Set.of(2L), false);
    Compactor.Work work = compactor().asked("optimize").start();
    Restore.run(target(), String.valueOf(whole), null, false);

    assertThat(work.commit().replans()).isOne();
    assertThat(ids()).hasSize(30);
  }

  @Test
  void filesWrittenForAnotherSchemaAreNotCommitted() {
    create();
    Compactor.Work work = compactor().asked("optimize").start();
    addColumn("more", "long");
    assertThat(work.commit().lastReplan()).contains("schema");
  }

  @Test
  void aCommitThatLandedUnreportedIsFoundBehindLaterOnes() {
    create();
    store.onNextCommit(
        put -> {
          put.getAsBoolean();
          table.append("eu", 30, 31);
          return false;
        });

    Outcome outcome = compactor().asked("optimize").start().commit();

    assertThat(outcome.snapshots()).containsExactly(4L);
    assertThat(ids()).hasSize(31);
  }

  @Test
  void filesAreKeptWhileACommitMayStillLand() {
    create();
    List<BooleanSupplier> onTheirWay = new ArrayList<>();
    store.onCommit(
        put -> {
          onTheirWay.add(put);
          throw new CommitStateUnknownException(new IOException("no answer"));
        });

    assertThat(compactor().asked("optimize").run().problem().code()).isEqualTo(Code.COMMIT_UNKNOWN);

    assertThat(onTheirWay.get(0).getAsBoolean()).isTrue();
    assertThat(ids()).hasSize(30);
  }

  @Test
  void aRefusedCommitLeavesNothing() throws IOException {
    create();
    List<Path> before = stored();
    store.onCommit(
        put -> {
          throw new CommitRefusal(new IOException("No space left on device"));
        });

    Problem problem = compactor().asked("optimize").run().problem();

    assertThat(problem.code()).isEqualTo(Code.COMMIT_REJECTED);
    assertThat(problem.message()).contains("No space left");
    assertThat(stored()).isEqualTo(before);
  }

  @Test
  @NeedsGuards("same-log")
  void nothingIsCommittedToATableThatWasMadeAnew() {
    create();
    TableHandle handle = handle();
    Path root = table.root();
    AtomicBoolean first = new AtomicBoolean(true);

    MetadataCommit.editProperties(
        handle,
        Backoff.NONE,
        properties -> {
          if (first.getAndSet(false)) {
            Failable.run(() -> FileUtils.deleteDirectory(root.toFile()));
            table = new DeltaTestTable(root);
          }
          properties.put("sinter.priority", "2");
        });

    assertThat(table.version()).isOne();
    assertThat(table.commitFile(4)).doesNotExist();
  }

  @Test
  @NeedsGuards("append-only")
  void aTableThatBecameAppendOnlyMeanwhileLosesNoRow() {
    create();
    store.onNextCommit(
        put -> {
          table.setProperty("delta.appendOnly", "true");
          return put.getAsBoolean();
        });

    assertThatThrownBy(() -> DeleteRows.run(target(), "id < 10", false))
        .hasMessageContaining("delta.appendOnly=true");
    assertThat(ids()).hasSize(30);
  }

  private void drive() {
    StageServices services =
        new StageServices(
            new ManifestCache(IoParallelism.NONE),
            new ReadTraffic(),
            InstantSource.system(),
            Backoff.NONE);
    ContinuousDriver driver =
        new ContinuousDriver(handle(), JobSettings.NONE, services, 1, new TableStats());
    for (int round = 0; round < 4; round++) {
      for (List<Task> plan : PlansInFlight.byPlan(driver.decide().tasks())) {
        driver.settle(plan, InThreadStages.runTasks(handle(), plan, services));
      }
    }
  }

  @Test
  void theJobAnswersARequestWithoutChangingTheTablesProperties() throws IOException {
    create();
    long asked = table.setProperty("sinter.request.now", "optimize");

    drive();

    assertThat(table.state().adds()).hasSize(1);
    assertThat(LongStream.rangeClosed(asked + 1, table.version()))
        .allSatisfy(version -> assertThat(table.actions(version, "metaData")).isEmpty());
    long answered = table.version();
    new ManifestRewrite(target()).run();
    for (long version = 0; version < answered; version++) {
      Files.delete(table.commitFile(version));
    }
    drive();
    assertThat(table.version()).isEqualTo(answered);
    assertThat(handle().refresh().properties())
        .doesNotContainKey("sinter.request.now")
        .hasEntrySatisfying(
            JobSettings.LAST_REQUEST, text -> assertThat(text).contains("\"done\""));

    OwnProperties.alter(target(), Map.of("sinter.request.now", "optimize"), Set.of());
    drive();
    assertThat(handle().refresh().properties().get(JobSettings.LAST_REQUEST))
        .contains("nothing-to-do");
  }

  @Test
  void aMistakeIsReportedOnceAndClearedWhenMended() {
    create("sinter.min-input-files=many");
    drive();
    long reported = table.version();
    drive();
    assertThat(table.version()).isEqualTo(reported).isEqualTo(4);
    assertThat(handle().refresh().properties().get(JobSettings.LAST_ERROR))
        .contains("min-input-files");

    table.setProperty("sinter.min-input-files", "2");
    drive();
    assertThat(handle().refresh().properties()).doesNotContainKey(JobSettings.LAST_ERROR);
    assertThat(table.state().adds()).hasSize(1);
  }
}
