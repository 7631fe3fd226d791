package io.sinter.guarantees;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.task.Outcome;
import io.sinter.testing.Compactor;
import io.sinter.testing.HookedIO;
import io.sinter.testing.HookedIO.Access;
import java.io.IOError;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.FileIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The store throws an Error, as Hadoop's does on a full disk. */
class StoreErrorTest extends Scenario {
  private static IOError full() {
    return new IOError(new IOException("No space left on device"));
  }

  /** Fails each request of the plan, its task and its commit in turn, and all after it. */
  @ParameterizedTest
  @ValueSource(strings = {REWRITE_ALL, DELETES_ONLY})
  void reportsItAndLeavesNoFileBehindWhereverItIsThrown(String option) {
    given(avro(2), 4);
    t.deleteByEquality(0);
    Set<String> before = t.filesOnDisk();
    int failures = 0;
    while (true) {
      Compactor sinter = sinter(option);
      AtomicInteger untilFull = new AtomicInteger(failures);
      sinter.onStorage(
          (access, location) -> {
            if (access != Access.DELETE && untilFull.getAndDecrement() <= 0) {
              throw full();
            }
          });
      Outcome outcome = sinter.run();
      if (outcome.commits() > 0) {
        break;
      }
      failures++;
      assertThat(outcome.problem().message()).contains("No space left on device");
      assertThat(t.filesOnDisk()).as("after failure %d", failures).isEqualTo(before);
    }

    assertThat(failures).isGreaterThan(10);
    assertIds(1, 2, 3);
  }

  @Test
  void reportsTheFirstErrorThoughCleaningUpThrowsAnother() {
    given(avro(2), 2);
    Compactor sinter = sinter(REWRITE_ALL);
    sinter.onStorage(
        (access, location) -> {
          if (access == Access.FINISH) {
            throw full();
          } else if (access == Access.DELETE) {
            throw new NoClassDefFoundError("a/Deleter");
          }
        });

    assertThat(sinter.run().problem().message()).contains("No space left on device");
  }

  @Test
  void findsThatACommitLandedBeforeTheError() {
    given(avro(2), 2);
    Compactor sinter = sinter(REWRITE_ALL);
    Compactor.Work work = sinter.start();
    sinter.onCommit(
        (updated, swap) -> {
          swap.run();
          throw full();
        });

    assertThat(assertCommits(work).commits()).isOne();
  }

  @Test
  void keepsTheFilesOfACommitThatMayLandAfterTheError() {
    given(avro(2), 2);
    Compactor sinter = sinter(REWRITE_ALL);
    Compactor.Work work = sinter.start();
    List<Runnable> inTransit = new ArrayList<>();
    sinter.onCommit(
        (updated, swap) -> {
          inTransit.add(swap);
          throw full();
        });

    assertThat(work.commit().problem().code()).isEqualTo(Code.COMMIT_UNKNOWN);

    inTransit.get(0).run();
    assertThat(t.snapshot().summary()).containsKey("sinter.token");
    assertIds(0, 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void removesItsFilesWhenOnlyTheMetadataFileHadNoRoom(int version) {
    given(avro(version), 2);
    Set<String> before = t.filesOnDisk();
    Compactor sinter = sinter(REWRITE_ALL);
    Compactor.Work work = sinter.start();
    FileIO noRoom =
        new HookedIO(
            t.table().io(),
            (access, location) -> {
              throw full();
            });
    sinter.onCommit(
        (updated, swap) ->
            TableMetadataParser.write(updated, noRoom.newOutputFile(dir + "/new.metadata.json")));

    Problem problem = work.commit().problem();

    assertThat(problem.code()).isEqualTo(Code.COMMIT_REJECTED);
    assertThat(problem.message()).contains("No space left on device");
    assertThat(t.filesOnDisk()).isEqualTo(before);
  }
}
