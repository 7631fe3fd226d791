package io.sinter.guarantees;

import static io.sinter.testing.TestTable.idIn;
import static org.apache.iceberg.FileContent.EQUALITY_DELETES;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.Position;
import io.sinter.testing.TestTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.util.ContentFileUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of debt is cleared, deletes go when nothing needs them, and then Sinter stops. */
class ConvergenceTest extends Scenario {
  private String[] options = {};

  @AfterEach
  void aSecondRunCommitsAndWritesNothing() {
    Set<String> files = t.filesOnDisk();

    assertThat(sinter(options).run().commits()).isZero();

    assertThat(t.filesOnDisk()).isEqualTo(files);
  }

  private void settle(String... standingOptions) {
    options = standingOptions;
    compact(standingOptions);
  }

  @Test
  void anEmptyTableIsNothingToDo() {
    t = avro(2).at(dir);

    assertThat(sinter(REWRITE_ALL).run().problem()).isNull();
  }

  @ParameterizedTest
  @CsvSource({"2,auto", "3,auto", "2,rewrite-data", "2,rewrite-deletes", "3,rewrite-deletes"})
  void clearsTheEqualityDeletesOfAnUpsertTable(int version, String strategy) {
    given(avro(version).partitioned(spec -> spec.identity("region")), 40);
    for (int i = 0; i < 4; i++) {
      t.upsert(t.rows(3 * i, 3 * i + 5, "version " + i));
    }

    settle("strategy=" + strategy);

    assertThat(t.deleteFiles(EQUALITY_DELETES)).isEmpty();
    assertThat(t.head().tasks()).allMatch(task -> task.deletes().size() <= 1);
    assertThat(t.snapshot().summary())
        .noneSatisfy((key, value) -> assertThat(key).startsWith("flink."));
  }

  @ParameterizedTest
  @ValueSource(strings = {"strategy=rewrite-data", DELETES_ONLY})
  void aKeyThatWasDeletedAndInsertedAgainSurvives(String option) {
    given(avro(2), 3);
    t.deleteByEquality(0);
    t.append(t.rows(0, 1, "again"));
    t.deleteByEquality(1);

    settle(option);

    assertIds(0, 2);
    assertThat(t.deleteFiles(EQUALITY_DELETES)).isEmpty();
  }

  @Test
  void doesNotSkipAPartitionWithOneDataFile() {
    given(avro(2), 100);
    t.deleteByEquality(1);

    settle();

    assertThat(t.deleteFiles(EQUALITY_DELETES)).isEmpty();
  }

  @Test
  void leavesOneFileWithOneSmallPositionDeleteAlone() {
    given(avro(2), 100);
    t.deleteByPosition(idIn(1));

    assertThat(sinter().run().commits()).isZero();
  }

  @Test
  void retiresAnEqualityDeleteThatHitsNothingAsAReplace() {
    given(avro(2), 3);
    t.deleteByEquality(9);

    settle(DELETES_ONLY);

    assertThat(t.deleteFiles()).isEmpty();
    assertThat(t.snapshot().operation()).isEqualTo(DataOperations.REPLACE);
  }

  @Test
  void retiresDeletesThatAnotherEnginesRewriteLeftDangling() {
    given(avro(2), 3);
    t.deleteByPosition(idIn(0));
    t.deleteByEquality(1);
    t.deleteByEquality(2);
    t.append(t.rows(3, 4, "later"));
    t.deleteByPositionPerPartition(idIn(3));
    t.upsert(t.rows(4, 5, "later"));
    t.foreignRewrite(file -> true).commit();
    t.commit(
        List.of(),
        List.of(
            t.files()
                .positionDeletes(
                    List.of(new Position(t.files().data(t.rows(0, 1, "")).get(0), 0)))));
    assertThat(t.deleteFiles()).isNotEmpty();

    settle();

    assertThat(t.deleteFiles()).isEmpty();
  }

  @Test
  void retiresDanglingDeletesOfAnOldSpecOnABranch() {
    given(avro(2).partitioned(spec -> spec.identity("region")), 1);
    TestTable main = t;
    long mainHead = main.snapshot().snapshotId();
    t = main.onBranch("audit");
    t.deleteByEquality(1);
    t.table().updateSpec().removeField("region").commit();

    settle("branch=audit");

    assertThat(t.deleteFiles()).isEmpty();
    assertThat(main.snapshot().snapshotId()).isEqualTo(mainHead);
  }

  @ParameterizedTest
  @ValueSource(strings = {"strategy=rewrite-data", DELETES_ONLY})
  void appliesAGlobalDeleteToEverySpecBeforeRetiringIt(String option) {
    given(avro(2), 4);
    PartitionSpec unpartitioned = t.table().spec();
    t.table().updateSpec().addField("region").commit();
    t.append(t.rows(4, 10, "first"));
    List<Record> keys = List.of(t.row(0L), t.row(4L), t.row(5L));
    t.commit(List.of(), t.files().equalityDeletes(unpartitioned, keys, "id"));

    settle(option);

    assertIds(1, 2, 3, 6, 7, 8, 9);
    assertThat(t.deleteFiles(EQUALITY_DELETES)).isEmpty();
  }

  @Test
  void treatsASpecOfVoidFieldsAsGlobal() {
    given(avro(1).partitioned(spec -> spec.identity("region")), 4);
    t.table().updateSpec().removeField("region").commit();
    upgradeTo(2);
    t.deleteByEquality(0, 1);

    settle();

    assertIds(2, 3);
    assertThat(t.deleteFiles(EQUALITY_DELETES)).isEmpty();
  }

  @Test
  void keepsASharedDeleteWhenOneOfItsFilesIsRewrittenToNothing() {
    given(avro(2), 2);
    t.append(t.rows(2, 2000, "large"));
    t.deleteByPositionPerPartition(idIn(0, 1, 5));
    DataFile large = t.dataFiles().get(1);

    settle("target-file-size-bytes=" + large.fileSizeInBytes());

    assertThat(t.dataFiles()).extracting(DataFile::location).containsExactly(large.location());
    assertThat(t.head().ids()).hasSize(1997).doesNotContain(5L);
  }

  @Test
  void replacesSharedDeletesWithOneForEachFile() {
    given(avro(2), 10);
    t.append(t.rows(10, 20, "first"));
    t.deleteByPositionPerPartition(idIn(1, 11));
    t.deleteByPositionPerPartition(idIn(2));

    settle(DELETES_ONLY);

    assertThat(t.deleteFiles()).hasSize(2).allMatch(ContentFileUtil::isFileScoped);
  }

  @Test
  void turnsLeftoverPositionFilesIntoVectorsThatSurviveExpiry() {
    given(avro(2), 10);
    t.append(t.rows(10, 20, "first"));
    t.append(t.rows(20, 30, "first"));
    t.deleteByPositionPerPartition(idIn(1, 11));
    t.deleteByPosition(idIn(2, 21));
    upgradeTo(3);
    t.deleteByPosition(idIn(22));

    settle(DELETES_ONLY);

    assertThat(t.deleteFiles()).hasSize(3).allMatch(ContentFileUtil::isDV);
    assertThat(t.deleteFiles()).extracting(DeleteFile::location).doesNotHaveDuplicates();
    t.deleteByPosition(idIn(3));
    t.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    assertThat(t.head().ids()).hasSize(24);
  }

  @Test
  void ignoresPositionFilesThatAVectorHides() {
    given(avro(2), 3);
    t.deleteByPosition(idIn(0));
    upgradeTo(3);
    t.commit(List.of(), t.files().vectors(t.find(idIn(1))));

    compact(REWRITE_ALL);

    assertIds(0, 2);
    assertThat(t.deleteFiles()).isEmpty();
  }

  @Test
  void keepsAVectorWhosePuffinFileIsSharedWithARemovedOne() {
    given(avro(3), 2);
    t.append(t.rows(2, 2000, "large"));
    t.deleteByPosition(idIn(0, 5));

    settle("target-file-size-bytes=" + t.dataFiles().get(1).fileSizeInBytes());

    assertThat(t.deleteFiles()).hasSize(1);
  }

  @Test
  void keepsEveryRowOfAFileJustOverTheTargetSize() {
    given(
        TestTable.builder()
            .format(FileFormat.PARQUET)
            .property("write.parquet.row-group-size-bytes", "2000"),
        3000);
    String target = "target-file-size-bytes=" + (t.dataFiles().get(0).fileSizeInBytes() * 4 / 5);
    options = new String[] {target};

    compact(REWRITE_ALL, target);

    assertThat(t.head().ids()).hasSize(3000);
  }

  @Test
  void writesAReceiptAndNeverAnAppend() {
    given(avro(2), 3);
    t.deleteByEquality(1);
    Snapshot source = t.snapshot();

    compact(REWRITE_ALL);

    assertThat(t.snapshot().operation()).isEqualTo(DataOperations.REPLACE);
    assertThat(t.snapshot().summary())
        .containsAllEntriesOf(
            Map.of(
                "sinter.strategy", "rewrite",
                "sinter.source-snapshot-id", String.valueOf(source.snapshotId()),
                "sinter.rows", "2",
                "sinter.dead-rows", "1",
                "sinter.attempts", "1"));
    assertThat(t.dataFiles().get(0).dataSequenceNumber()).isEqualTo(source.sequenceNumber());
  }
}
