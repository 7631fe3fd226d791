package io.sinter.guarantees;

import static io.sinter.testing.TestTable.idIn;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.error.SinterException.Code;
import io.sinter.task.Outcome;
import io.sinter.testing.Compactor;
import io.sinter.testing.HookedIO;
import io.sinter.testing.HookedIO.Access;
import io.sinter.testing.Position;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The catalog or the store fails, or says something untrue. */
class FailureTest extends Scenario {
  private static final UncheckedIOException OUTAGE =
      new UncheckedIOException(new IOException("Connection reset"));

  static Stream<RuntimeException> replies() {
    return Stream.of(
        new CommitFailedException("Conflict"), new CommitStateUnknownException(OUTAGE), OUTAGE);
  }

  @ParameterizedTest
  @MethodSource("replies")
  @NeedsGuards("landed")
  void findsThatACommitLandedWhateverTheCatalogReplied(RuntimeException reply) {
    given(avro(2), 2);
    Compactor sinter = sinter(REWRITE_ALL);
    Compactor.Work work = sinter.start();
    sinter.onCommit(
        (updated, swap) -> {
          swap.run();
          t.append(t.rows(2, 3, "later"));
          throw reply;
        });

    Outcome outcome = work.commit();

    assertThat(outcome.problem()).isNull();
    assertThat(outcome.snapshots()).containsExactly(t.snapshot().parentId());
    assertThat(t.table().snapshots()).hasSize(3);
    assertIds(0, 1, 2);
    assertThat(sinter.leftovers()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void keepsItsFilesWhenTheSnapshotThatWouldTellHasExpired(int version) {
    given(avro(version), 2);
    t.table().manageSnapshots().createBranch("other").commit();
    Compactor sinter = sinter(REWRITE_ALL);
    Compactor.Work work = sinter.start();
    sinter.onNextCommit(
        (updated, swap) -> {
          swap.run();
          long ours = t.snapshot().snapshotId();
          t.append(t.rows(2, 3, "later"));
          t.onBranch("other").append(t.rows(9, 10, "other"));
          t.table().expireSnapshots().expireSnapshotId(ours).commit();
          throw new CommitFailedException("Conflict");
        });

    work.commit();

    assertIds(0, 1, 2);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  @NeedsGuards("maybe-expired")
  void doesNotCommitAgainFilesThatLandedAndThenExpired(int version) {
    given(avro(version), 2);
    long start = t.snapshot().snapshotId();
    Compactor sinter = sinter(REWRITE_ALL);
    Compactor.Work work = sinter.start();
    sinter.onNextCommit(
        (updated, swap) -> {
          swap.run();
          long ours = t.snapshot().snapshotId();
          t.table().manageSnapshots().rollbackTo(start).commit();
          t.table().expireSnapshots().expireSnapshotId(ours).commit();
          throw new CommitFailedException("Conflict");
        });

    Outcome outcome = work.commit();

    assertIds(0, 1);
    assertThat(outcome.problem().code()).isEqualTo(Code.COMMIT_UNKNOWN);
  }

  @Test
  void keepsTheFilesOfACommitThatLandedAndWasRolledBack() {
    given(avro(2), 2);
    long start = t.snapshot().snapshotId();
    Compactor sinter = sinter(REWRITE_ALL);
    Compactor.Work work = sinter.start();
    sinter.onCommit(
        (updated, swap) -> {
          swap.run();
          t.table().manageSnapshots().rollbackTo(start).commit();
          throw new CommitFailedException("Conflict");
        });

    Outcome outcome = work.commit();

    assertThat(t.snapshot().snapshotId()).isEqualTo(start);
    assertThat(t.at(outcome.snapshots().get(0)).ids()).containsExactly(0L, 1L);
  }

  @Test
  @NeedsGuards("keep-when-unknown")
  void deletesNothingWhileACommitMayYetLand() {
    given(avro(2), 3);
    Compactor sinter = sinter(REWRITE_ALL);
    Compactor.Work work = sinter.start();
    t.deleteByPosition(idIn(1));
    List<Runnable> inTransit = new ArrayList<>();
    List<String> deleted = new ArrayList<>();
    sinter.onStorage(
        (access, location) ->
            Stream.of(location).filter(x -> access == Access.DELETE).forEach(deleted::add));
    sinter.onCommit(
        (updated, swap) -> {
          inTransit.add(swap);
          throw new CommitStateUnknownException(OUTAGE);
        });

    Outcome outcome = work.commit();
    inTransit.get(0).run();

    assertThat(outcome.problem().code()).isEqualTo(Code.COMMIT_UNKNOWN);
    assertThat(outcome.commits()).isZero();
    assertThat(deleted).isEmpty();
    assertThat(t.snapshot().summary()).containsKey("sinter.token");
    assertIds(0, 2);
  }

  @Test
  void commitsAgainOnceAnUnknownCommitIsKnownToBeLost() {
    given(avro(2), 2);
    Compactor sinter = sinter(REWRITE_ALL);
    Compactor.Work work = sinter.start();
    sinter.onNextCommit(
        (updated, swap) -> {
          t.append(t.rows(2, 3, "later"));
          throw new CommitStateUnknownException(OUTAGE);
        });

    assertThat(work.commit().commits()).isOne();

    assertIds(0, 1, 2);
    assertThat(sinter.leftovers()).isEmpty();
  }

  @Test
  void givesUpAndCleansUpWhenItLosesEveryRace() {
    given(avro(2), 2);
    Set<String> before = t.filesOnDisk();
    Compactor sinter = sinter(REWRITE_ALL);
    Compactor.Work work = sinter.start();
    sinter.onCommit(
        (updated, swap) -> {
          throw new CommitFailedException("Conflict");
        });

    Outcome outcome = work.commit();

    assertThat(outcome.problem().code()).isEqualTo(Code.COMMIT_REJECTED);
    assertThat(outcome.problem().message()).contains("attempts: Conflict");
    assertThat(t.filesOnDisk()).isEqualTo(before);
  }

  /** Fails each request of a task and its commit in turn, and every read and write after it. */
  @ParameterizedTest
  @CsvSource({"2," + REWRITE_ALL, "3," + DELETES_ONLY})
  void leavesNoFileBehindWhereverTheStoreFails(int version, String option) {
    given(avro(version), 4);
    t.deleteByEquality(0);
    t.deleteByPosition(idIn(1));
    Set<String> before = t.filesOnDisk();
    int failures = 0;
    while (true) {
      Compactor sinter = sinter(option);
      Compactor.Work work = sinter.plan();
      AtomicInteger untilOutage = new AtomicInteger(failures);
      sinter.onStorage(
          (access, location) -> {
            if (access != Access.DELETE && untilOutage.getAndDecrement() <= 0) {
              throw OUTAGE;
            }
          });
      Outcome outcome = work.run().commit();
      if (outcome.commits() > 0) {
        break;
      }
      failures++;
      assertThat(outcome.problem().message()).contains("Connection reset");
      assertThat(t.filesOnDisk()).as("after failure %d", failures).isEqualTo(before);
    }
    assertThat(failures).isGreaterThan(10);
    assertIds(2, 3);
  }

  @ParameterizedTest
  @CsvSource({
    "true," + REWRITE_ALL,
    "false," + REWRITE_ALL,
    "true," + DELETES_ONLY,
    "false," + DELETES_ONLY
  })
  void theGateStopsATaskThatMissedADelete(boolean equality, String option) {
    given(avro(2), 4);
    t.deleteByPosition(idIn(0));
    DeleteFile missed = (equality ? t.deleteByEquality(1) : t.deleteByPosition(idIn(1))).get(0);
    DeleteFile harmless =
        equality ? t.files().equalityDeletes(t.rows(9, 10, ""), "id").get(0) : deleteOfFirstRow();
    Set<String> before = t.filesOnDisk();
    Compactor sinter = sinter(option);
    sinter.onStorage(misreadsOnce(missed, harmless));

    Outcome outcome = sinter.start().commit();

    assertRejectedByGate(outcome, before);
    assertIds(2, 3);
  }

  @Test
  void theGateStopsARebaseThatMissedADelete() {
    given(avro(2), 4);
    t.deleteByPosition(idIn(0));
    Compactor sinter = sinter(REWRITE_ALL);
    Compactor.Work work = sinter.start();
    DeleteFile missed = t.deleteByPosition(idIn(1)).get(0);
    sinter.onStorage(misreadsOnce(missed, deleteOfFirstRow()));
    Set<String> others = t.filesOnDisk();
    others.removeAll(sinter.leftovers());

    assertRejectedByGate(work.commit(), others);

    assertIds(2, 3);
  }

  @Test
  void commitsAllOrNothingWithoutPartialProgress() {
    given(avro(2).partitioned(spec -> spec.identity("region")), 4);
    Compactor.Work work = sinter(REWRITE_ALL, "partial-progress.enabled=false").start();
    t.table().newDelete().deleteFile(t.dataFiles().get(0)).commit();

    assertPlansAgain(work, "another writer removed");
  }

  private DeleteFile deleteOfFirstRow() {
    return t.files().positionDeletes(List.of(new Position(t.dataFiles().get(0), 0)));
  }

  private void assertRejectedByGate(Outcome outcome, Set<String> files) {
    assertThat(outcome.problem().code()).isEqualTo(Code.GATE_REJECTED);
    assertThat(outcome.gateRejections()).isOne();
    assertThat(outcome.commits()).isZero();
    assertThat(t.filesOnDisk()).isEqualTo(files);
  }

  /** Serves another file to the first reader of this one. The gate comes second. */
  private static HookedIO.Hook misreadsOnce(DeleteFile file, DeleteFile instead) {
    AtomicBoolean done = new AtomicBoolean();
    return new HookedIO.Hook() {
      @Override
      public void before(Access access, String location) {}

      @Override
      public String redirect(String location) {
        return location.equals(file.location()) && !done.getAndSet(true)
            ? instead.location()
            : location;
      }
    };
  }
}
