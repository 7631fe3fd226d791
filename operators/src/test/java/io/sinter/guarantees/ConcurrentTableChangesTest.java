package io.sinter.guarantees;

import static io.sinter.testing.TestTable.idIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.snapshot.LiveFiles;
import io.sinter.testing.Compactor;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.TestTable;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ContentFileUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The table is rolled back, altered or maintained between a plan and its commit. */
class ConcurrentTableChangesTest extends Scenario {
  @ParameterizedTest
  @ValueSource(strings = {REWRITE_ALL, DELETES_ONLY})
  @NeedsGuards("ancestor")
  void plansAgainAfterARollbackPastItsSnapshot(String option) {
    given(avro(3), 4);
    t.deleteByEquality(0);
    long earlier = t.snapshot().snapshotId();
    t.deleteByPosition(idIn(1));
    Compactor.Work work = sinter(option).start();
    t.table().manageSnapshots().rollbackTo(earlier).commit();

    assertPlansAgain(work, "rolled back");

    assertIds(1, 2, 3);
  }

  @Test
  void forgetsDeletesThatItRebasedFromSnapshotsSinceRolledBack() {
    given(avro(2), 3);
    long start = t.snapshot().snapshotId();
    Compactor sinter = sinter(REWRITE_ALL);
    Compactor.Work work = sinter.start();
    t.deleteByPosition(idIn(1));
    sinter.beforeNextCommit(() -> t.table().manageSnapshots().rollbackTo(start).commit());

    assertThat(work.commit().commits()).isOne();

    assertIds(0, 1, 2);
    assertThat(sinter.leftovers()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "2,true," + REWRITE_ALL, "2,false," + REWRITE_ALL, "3,false," + REWRITE_ALL,
    "2,true," + DELETES_ONLY, "2,false," + DELETES_ONLY, "3,false," + DELETES_ONLY
  })
  @NeedsGuards({"still-dead", "deletes-still-dead"})
  void losesNoRowThatANewSnapshotRestored(int version, boolean equality, String option) {
    given(avro(version), 3);
    DeleteFile byKey = t.deleteByEquality(1).get(0);
    DeleteFile byPosition = t.deleteByPosition(idIn(2)).get(0);
    Compactor.Work work = sinter(option).start();
    t.table().newRowDelta().removeDeletes(equality ? byKey : byPosition).commit();

    assertPlansAgain(work, "back");

    assertIds(0, equality ? 1 : 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {REWRITE_ALL, DELETES_ONLY})
  void plansAgainWhenAnInputWasDropped(String option) {
    given(avro(2), 3);
    t.deleteByEquality(1);
    Compactor.Work work = sinter(option).start();
    t.table().newDelete().deleteFile(t.dataFiles().get(0)).commit();

    assertThat(work.commit().lastReplan()).contains("another writer removed");

    assertIds();
    assertThat(t.deleteFiles()).noneMatch(ContentFileUtil::isFileScoped);
    assertThat(work.leftovers()).isEmpty();
  }

  @Test
  @NeedsGuards("refilter")
  void keepsADeleteThatARollbackBetweenTwoAttemptsMadeNeededAgain() {
    given(avro(2).partitioned(spec -> spec.identity("region")), 1);
    DataFile untouched = t.dataFiles().get(0);
    t.append(t.rows(1, 2, "first"));
    t.append(t.rows(3, 4, "first"));
    Compactor sinter = sinter();
    Compactor.Work work = sinter.start();
    t.deleteByEquality(0);
    t.append(t.rows(2, 3, "later"));
    long needed = t.snapshot().snapshotId();
    // With this file gone, Iceberg drops the delete from Sinter's first attempt unasked.
    t.table().newDelete().deleteFile(untouched).commit();
    sinter.beforeNextCommit(() -> t.table().manageSnapshots().rollbackTo(needed).commit());

    assertThat(work.commit().commits()).isOne();

    assertIds(1, 2, 3);
  }

  @Test
  @NeedsGuards("inputs-live")
  void plansAgainWhenAnInputWasRemovedAndAddedBack() {
    given(avro(2), 3);
    var file = t.files().data(t.rows(3, 5, "first")).get(0);
    t.commit(List.of(file), List.of());
    t.deleteByEquality(3);
    Compactor.Work work = sinter(REWRITE_ALL).start();
    t.table().newDelete().deleteFile(file).commit();
    // It is now newer than the equality delete, so row 3 is back.
    t.commit(List.of(file), List.of());

    assertPlansAgain(work, "another writer removed");

    assertIds(0, 1, 2, 3, 4);
  }

  @ParameterizedTest
  @ValueSource(strings = {REWRITE_ALL, DELETES_ONLY})
  void theSlowerOfTwoSintersChangesNothing(String option) {
    given(avro(3), 3);
    t.deleteByEquality(1);
    Compactor.Work slower = sinter(option).start();
    compact(option);

    assertThat(slower.commit().commits()).isZero();

    assertIds(0, 2);
    assertThat(slower.leftovers()).isEmpty();
  }

  @Test
  void plansAgainWhenItsSnapshotHasExpired() {
    given(avro(2), 2);
    Compactor.Work work = sinter(REWRITE_ALL).start();
    t.append(t.rows(2, 3, "later"));
    t.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertPlansAgain(work, "expired");

    compact(REWRITE_ALL);
  }

  @ParameterizedTest
  @ValueSource(strings = {REWRITE_ALL, DELETES_ONLY})
  @NeedsGuards("same-format")
  void plansAgainAfterAnUpgrade(String option) {
    given(avro(2), 3);
    t.deleteByEquality(1);
    Compactor.Work work = sinter(option).start();
    upgradeTo(3);

    assertPlansAgain(work, "upgraded");
  }

  @Test
  @NeedsGuards("row-ids")
  void plansAgainWhenRowsGetTheirIdsAfterTheyWereCopied() {
    given(avro(2), 3);
    upgradeTo(3);
    Compactor.Work work = sinter(REWRITE_ALL).start();
    t.append(t.rows(3, 4, "later"));

    assertPlansAgain(work, "given ids");

    compact(REWRITE_ALL);
  }

  @Test
  @NeedsGuards("renumbered-manifests")
  void keepsRowIdsThatANeighbourGaveOutBetweenTwoAttempts() {
    given(avro(2), 3);
    t.deleteByEquality(1);
    upgradeTo(3);
    Compactor sinter = sinter(DELETES_ONLY);
    Compactor.Work work = sinter.start();
    sinter.beforeNextCommit(() -> t.append(t.rows(3, 4, "later")));

    assertThat(work.commit().commits()).isOne();

    assertThat(t.head().rowsWithLineage())
        .hasSize(3)
        .isEqualTo(t.at(t.snapshot().parentId()).rowsWithLineage());
  }

  @ParameterizedTest
  @ValueSource(strings = {REWRITE_ALL, DELETES_ONLY})
  void worksUnderTheVoidSpecThatVersionOneLeavesOfADroppedField(String option) {
    given(avro(1).partitioned(spec -> spec.identity("region")), 1);
    t.table().updateSpec().removeField("region").commit();
    t.append(t.rows(1, 4, "void"));
    upgradeTo(2);
    t.table();
    t.deleteByEquality(2);

    assertThat(sinter(option).start().commit().commits()).isOne();

    assertIds(0, 1, 3);
    assertThat(t.deleteFiles()).noneMatch(LiveFiles::isEquality);
  }

  @Test
  @NeedsGuards("no-manifest-merge")
  void keepsTheRowIdsOfOtherFilesWhenManifestsAreDueForMerging() {
    given(avro(3).partitioned(spec -> spec.identity("region")), 4);
    // Only one file of the manifest is rewritten, and it is the other that a merge would renumber.
    t.deleteByPosition(row -> row.getField("id").equals(0L));
    Compactor.Work work = sinter().start();
    t.append(t.rows(4, 6, "later"));
    t.append(t.rows(6, 8, "later"));
    t.table().updateProperties().set("commit.manifest.min-count-to-merge", "2").commit();

    assertCommits(work);

    assertThat(t.table().properties()).doesNotContainKey("commit.manifest-merge.enabled");
  }

  @Test
  void keepsAColumnThatWasAddedMeanwhile() {
    given(avro(2), 2);
    Compactor.Work work = sinter(REWRITE_ALL).start();
    t.table().updateSchema().addColumn("extra", Types.IntegerType.get()).commit();
    t.upsert(List.of(t.row(1L, "us", "second", 7)));

    assertCommits(work);

    compact(REWRITE_ALL);
    assertThat(t.head().rows()).contains(List.of(1L, "us", "second", 7));
  }

  @ParameterizedTest
  @ValueSource(strings = {REWRITE_ALL, DELETES_ONLY})
  @NeedsGuards({"partition-types", "deletes-partition-types"})
  void survivesThePromotionOfAPartitionColumn(String option) {
    Schema schema = new Schema(Types.NestedField.required(1, "id", Types.IntegerType.get()));
    t = avro(2).schema(schema).partitioned(spec -> spec.truncate("id", 10)).at(dir);
    t.append(List.of(t.row(11), t.row(12), t.row(13)));
    t.deleteByEquality(List.of(t.row(11)), "id");
    Compactor.Work work = sinter(option).start();
    t.table().updateSchema().updateColumn("id", Types.LongType.get()).commit();
    t.deleteByEquality(List.of(t.row(12L)), "id");

    assertThat(work.commit().problem()).isNull();

    assertIds(13);
    compact(option);
  }

  @Test
  void leavesATableThatTookItsNameAlone() {
    try (SqliteCatalog sqlite = new SqliteCatalog(dir)) {
      t = avro(2).in(sqlite.catalog(), "db.orders");
      t.append(t.rows(0, 2, "first"));
      Compactor.Work work = new Compactor(sqlite.tables(), t.name(), REWRITE_ALL).start();
      sqlite.catalog().dropTable(t.name().identifier(), false);
      t = avro(2).in(sqlite.catalog(), "db.orders");
      t.append(t.rows(5, 6, "other"));

      assertPlansAgain(work, "replaced");

      assertIds(5);
    }
  }

  @Test
  void doesNotRecreateABranchThatWasRemoved() {
    given(avro(2), 2);
    t.onBranch("audit").append(t.rows(2, 3, "audit"));
    Compactor.Work work = sinter(REWRITE_ALL, "branch=audit").start();
    t.table().manageSnapshots().removeBranch("audit").commit();

    assertPlansAgain(work, "branch");

    assertThat(t.table().refs()).containsOnlyKeys("main");
  }

  @ParameterizedTest
  @CsvSource({"2," + REWRITE_ALL, "3," + DELETES_ONLY})
  void makesADeleteInFlightFailRatherThanGetLost(int version, String option) {
    given(avro(version), 3);
    t.deleteByEquality(0);
    TestTable.Prepared delete = t.positionDelta(t.find(idIn(1)));

    compact(option);

    assertThatThrownBy(delete.update()::commit)
        .isInstanceOf(ValidationException.class)
        .hasMessageMatching(".*(missing data files|concurrently added DV).*");
    assertIds(1, 2);
  }

  @Test
  void letsADeleteInFlightCommitAfterAMerge() {
    given(avro(2), 4);
    t.deleteByPosition(idIn(0));
    t.deleteByPosition(idIn(1));
    TestTable.Prepared delete = t.positionDelta(t.find(idIn(2)));

    compact(DELETES_ONLY);
    delete.update().commit();

    assertIds(3);
  }
}
