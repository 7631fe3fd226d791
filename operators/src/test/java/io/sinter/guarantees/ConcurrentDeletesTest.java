package io.sinter.guarantees;

import static io.sinter.testing.TestTable.idIn;
import static org.apache.iceberg.FileContent.EQUALITY_DELETES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.task.Outcome;
import io.sinter.testing.Compactor;
import io.sinter.testing.TestTable;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.ContentFileUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that others delete while Sinter works stay deleted, and Sinter still commits. */
class ConcurrentDeletesTest extends Scenario {
  @Test
  void icebergsOwnRewriteDropsAnEqualityDeleteThatItsOutputNeeds() {
    given(avro(2), 3);
    RewriteFiles stock = t.foreignRewrite(file -> true);
    t.deleteByEquality(1);
    t.append(t.rows(3, 4, "later"));

    stock.commit();

    assertIds(0, 1, 2, 3);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  @NeedsGuards("keep-equalities")
  void keepsAnEqualityDeleteThatIsOlderThanEveryOtherFile(int version) {
    given(avro(version), 3);
    Compactor.Work work = sinter(REWRITE_ALL).start();
    DeleteFile original = t.deleteByEquality(1).get(0);
    t.append(t.rows(3, 4, "later"));

    assertCommits(work);

    assertIds(0, 2, 3);
    // Expiry deletes a path that was ever removed, so the delete must come back under another.
    assertThat(t.deleteFiles())
        .extracting(DeleteFile::location)
        .doesNotContain(original.location());
    t.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    assertIds(0, 2, 3);
  }

  @Test
  void keepsEqualityDeletesWhenNoOtherDataFileIsLeft() {
    given(avro(2), 4);
    Compactor.Work work = sinter(REWRITE_ALL).start();
    t.deleteByEquality(1);
    t.deleteByEquality(2);

    assertCommits(work);

    assertIds(0, 3);
  }

  @Test
  void keepsUpsertsWhenALaterRewriteCommitsFirst() {
    given(avro(2), 3);
    String oldest = t.dataFiles().get(0).location();
    Compactor.Work work = sinter(REWRITE_ALL).start();
    t.upsert(t.rows(0, 1, "second"));
    t.upsert(t.rows(1, 2, "third"));
    t.foreignRewrite(file -> !file.location().equals(oldest)).commit();

    assertCommits(work);

    assertIds(0, 1, 2);
  }

  @Test
  @NeedsGuards("sequence-number")
  void commitsThoughUpsertsWinTheRaceTenTimes() {
    given(avro(2).partitioned(spec -> spec.identity("region")), 12);
    AtomicInteger upserts = new AtomicInteger();
    Compactor sinter = sinter(REWRITE_ALL);
    Compactor.Work work = sinter.start();
    sinter.onCommit(
        (updated, swap) -> {
          if (upserts.get() < 10) {
            t.upsert(t.rows(upserts.get(), upserts.incrementAndGet(), "second"));
          }
          swap.run();
        });

    Outcome outcome = work.commit();

    assertThat(outcome.conflicts()).isEqualTo(10);
    assertThat(outcome.commits()).isOne();
    assertThat(t.head().rows()).hasSize(12).filteredOn(row -> row.contains("second")).hasSize(10);
    assertThat(sinter.leftovers()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  @NeedsGuards("rebase")
  void movesPositionDeletesOntoTheRewrittenFiles(int version) {
    given(TestTable.builder().version(version), 5);
    t.append(t.rows(5, 10, "first"));
    t.deleteByPosition(idIn(1));
    t.deleteByEquality(5);
    Compactor.Work work = sinter(REWRITE_ALL).start();
    t.deleteByPosition(idIn(0, 4, 9));
    t.deleteByPosition(idIn(7));

    assertThat(assertCommits(work).rebasedRows()).isEqualTo(4);

    assertIds(2, 3, 6, 8);
    assertThat(t.deleteFiles()).hasSize(1).allMatch(ContentFileUtil::isFileScoped);
  }

  @Test
  void movesPositionDeletesAcrossSeveralOutputs() {
    given(avro(2), 3000);
    Compactor.Work work = sinter(REWRITE_ALL, "target-file-size-bytes=2kb").start();
    t.deleteByPosition(row -> (Long) row.get(0) % 3 != 1);

    assertThat(assertCommits(work).rebasedRows()).isEqualTo(2000);

    assertThat(t.dataFiles()).hasSizeGreaterThan(1);
    assertThat(t.head().ids()).hasSize(1000);
  }

  @Test
  void movesAPartitionScopedDeleteAndKeepsItForTheOtherFiles() {
    given(avro(2), 3);
    Compactor.Work work = sinter(REWRITE_ALL).start();
    t.append(t.rows(3, 6, "later"));
    t.deleteByPositionPerPartition(idIn(1, 4));

    assertCommits(work);

    assertIds(0, 2, 3, 5);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void rebasesAgainAfterEachLostRace(int version) {
    given(avro(version), 6);
    Compactor sinter = sinter(REWRITE_ALL);
    Compactor.Work work = sinter.start();
    AtomicInteger next = new AtomicInteger();
    sinter.onCommit(
        (updated, swap) -> {
          if (next.get() < 3) {
            t.deleteByPosition(idIn(2L * next.getAndIncrement()));
          }
          swap.run();
        });

    assertThat(work.commit().rebasedRows()).isEqualTo(3);

    assertIds(1, 3, 5);
    assertThat(sinter.leftovers()).isEmpty();
  }

  @Test
  void rebasesAgainAfterADeleteInANewSpec() {
    given(avro(2), 3);
    Compactor sinter = sinter(REWRITE_ALL);
    Compactor.Work work = sinter.start();
    t.deleteByPosition(idIn(0));
    sinter.beforeNextCommit(
        () -> {
          t.table().updateSpec().addField("region").commit();
          t.upsert(t.rows(3, 4, "later"));
        });

    assertThat(work.commit().rebasedRows()).isOne();

    assertIds(1, 2, 3);
  }

  @Test
  void isNotHeldUpByVectorsOnOtherFiles() {
    given(avro(3), 2);
    Compactor.Work work = sinter(REWRITE_ALL).start();
    t.append(t.rows(2, 5, "later"));
    t.deleteByPosition(idIn(2));
    t.deleteByPosition(idIn(3));

    assertThat(assertCommits(work).rebasedRows()).isZero();
  }

  @Test
  @NeedsGuards("one-vector")
  void unitesAConversionWithAVectorThatArrivedMeanwhile() {
    given(avro(3), 4);
    t.deleteByEquality(1);
    Compactor.Work work = sinter(DELETES_ONLY).start();
    t.deleteByPosition(idIn(2));

    assertCommits(work);

    assertIds(0, 3);
    assertThat(t.deleteFiles()).hasSize(1).allMatch(ContentFileUtil::isDV);
  }

  @Test
  void mergesPositionDeletesBesideANewOne() {
    given(avro(2), 5);
    t.deleteByPosition(idIn(0));
    t.deleteByPosition(idIn(1));
    Compactor.Work work = sinter(DELETES_ONLY).start();
    t.deleteByPosition(idIn(2));

    assertCommits(work);

    assertIds(3, 4);
    assertThat(t.deleteFiles()).hasSize(2);
    assertThat(t.snapshot().operation()).isEqualTo(DataOperations.REPLACE);
  }

  @Test
  @NeedsGuards("resolved-only")
  void keepsAnEqualityDeleteThatArrivedDuringAConversion() {
    given(avro(2), 4);
    t.deleteByEquality(1);
    Compactor.Work work = sinter(DELETES_ONLY).start();
    t.deleteByEquality(2);

    assertCommits(work);

    assertIds(0, 3);
  }

  @Test
  void keepsADeleteThatArrivesWhileDanglingOnesAreRetired() {
    t = avro(2).at(dir);
    t.upsert(t.rows(0, 3, "first"));
    Compactor sinter = sinter();
    Compactor.Work work = sinter.start();
    sinter.beforeNextCommit(() -> t.deleteByEquality(1));

    assertThat(work.commit().files().deletesRemoved()).isOne();

    assertIds(0, 2);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  @NeedsGuards({"coverage", "targets-live"})
  void keepsAnEqualityDeleteForAFileThatAnotherEngineRewroteFirst(int version) {
    given(avro(version), 3);
    RewriteFiles foreign = t.foreignRewrite(file -> true);
    t.deleteByEquality(1);
    Compactor.Work work = sinter(DELETES_ONLY).start();
    foreign.commit();

    assertPlansAgain(work, "another writer removed");

    assertIds(0, 2);
    compact(DELETES_ONLY);
    assertThat(t.deleteFiles(EQUALITY_DELETES)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  @NeedsGuards("row-delta")
  void makesAnotherEnginesRewriteFailOnceItsEqualityDeleteIsConverted(int version) {
    given(avro(version), 3);
    RewriteFiles foreign = t.foreignRewrite(file -> true);
    t.deleteByEquality(1);

    compact(DELETES_ONLY);

    assertThatThrownBy(foreign::commit)
        .isInstanceOf(ValidationException.class)
        .hasMessageContaining("found new position delete");
    assertIds(0, 2);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void followsAConversionByAnotherSinter(int version) {
    given(avro(version), 4);
    t.deleteByEquality(0);
    Compactor.Work work = sinter(REWRITE_ALL).start();
    t.deleteByEquality(2);
    compact(DELETES_ONLY);

    assertThat(assertCommits(work).rebasedRows()).isOne();

    assertIds(1, 3);
  }

  @Test
  void keepsTheOldSpecSoThatItsEqualityDeletesStillApply() {
    given(avro(2).partitioned(spec -> spec.identity("region")), 4);
    var oldSpec = t.table().spec();
    t.table().updateSpec().removeField("region").addField(Expressions.bucket("id", 2)).commit();
    Compactor.Work work = sinter(REWRITE_ALL).start();
    t.commit(List.of(), t.files().equalityDeletes(oldSpec, t.rows(1, 2, ""), "id"));
    // Under the new spec, this one never reached the old rows.
    t.deleteByEquality(2);

    assertCommits(work);

    assertIds(0, 2, 3);
  }

  @Test
  @NeedsGuards("dropped-key")
  void plansAgainWhenADeleteArrivesOnAColumnThatTheOutputLacks() {
    given(avro(2), 2);
    List<DeleteFile> late = t.files().equalityDeletes(t.rows(1, 2, ""), "region");
    t.table().updateSchema().deleteColumn("region").commit();
    Compactor.Work work = sinter(REWRITE_ALL).start();
    t.commit(List.of(), late);

    assertPlansAgain(work, "dropped column");

    compactUnchecked(REWRITE_ALL);
    assertIds(0);
  }

  @Test
  @NeedsGuards("older-equalities")
  void plansAgainWhenAnEqualityDeleteArrivesWithAnOldSequenceNumber() {
    given(avro(2), 3);
    DeleteFile harmless = t.deleteByEquality(9).get(0);
    Compactor.Work work = sinter(REWRITE_ALL).start();
    DeleteFile backdated = t.files().equalityDeletes(t.rows(1, 2, ""), "id").get(0);
    t.table().newRewrite().deleteFile(harmless).addFile(backdated, 2).commit();

    assertPlansAgain(work, "older than the plan");

    assertIds(0, 2);
  }
}
