package io.sinter.guarantees;

import static io.sinter.testing.TestTable.idIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.disk.KeyCache;
import io.sinter.io.IoParallelism;
import io.sinter.snapshot.ManifestCache;
import io.sinter.task.Candidate;
import io.sinter.task.PositionDeleteTiers;
import io.sinter.task.TaskKind;
import io.sinter.testing.Position;
import io.sinter.testing.SingleTask;
import io.sinter.testing.Tasks;
import io.sinter.verify.Gate;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A data file with a long list of dead rows, to which a conversion adds a few. */
class TieredDeletesTest extends Scenario {
  private static final int ROWS = 6500;
  private static final int DEAD = 5000;

  private DataFile data;
  private List<DeleteFile> large;

  @BeforeEach
  void givenALargeDeleteFile() {
    given(avro(2), ROWS);
    data = t.dataFiles().get(0);
    large =
        t.deletePositions(
            LongStream.range(0, DEAD).mapToObj(row -> new Position(data, row)).toList());
  }

  private SingleTask convert() {
    return SingleTask.convert(t, KeyCache.NONE);
  }

  private List<Long> listedRows() {
    return t.deleteFiles().stream().map(DeleteFile::recordCount).sorted().toList();
  }

  private void assertLeftFrom(long id) {
    assertThat(t.head().ids()).isEqualTo(LongStream.range(id, ROWS).boxed().toList());
  }

  @Test
  void theLargeFileStaysUnreadUntilTheSmallOneNearsItsSize() {
    t.deleteByEquality(DEAD);
    t.deletePositions(List.of(new Position(data, DEAD + 1)));
    t.partitionDelta(List.of(new Position(data, DEAD + 2))).update().commit();
    assertThat(convert().commit().reads(large)).isZero();
    assertThat(listedRows()).containsExactly(3L, 5000L);

    t.deleteByEquality(0, DEAD + 3);
    assertThat(convert().commit().reads(large)).isZero();
    assertThat(listedRows()).containsExactly(5L, 5000L);
    assertThat(PositionDeleteTiers.surplus(t.deleteFiles())).isZero();

    t.deleteByEquality(DEAD + 3, ROWS);
    assertThat(convert().commit().result().candidate().deletes()).isEmpty();
    assertThat(listedRows()).containsExactly(5L, 5000L);
    assertLeftFrom(DEAD + 4);

    t.deleteByEquality(LongStream.range(DEAD, DEAD + 1300).toArray());
    convert().commit();
    assertThat(listedRows()).containsExactly(6300L);
    assertLeftFrom(DEAD + 1300);
  }

  @ParameterizedTest
  @CsvSource({
    "format-version,3",
    "sinter.position-delete-file-threshold,1",
    "sinter.delete-file-threshold,5"
  })
  void thereIsOneFileWhereTwoWouldBeWrongOrDueAtOnce(String property, String value) {
    t.table().updateProperties().set(property, value).commit();
    t.deleteByEquality(DEAD);

    convert().commit();

    assertThat(listedRows()).containsExactly(5001L);
  }

  @Test
  void compactMergesTheTiersOnce() {
    t.deleteByEquality(DEAD);
    convert().commit();

    compactUnchecked(DELETES_ONLY);

    assertThat(listedRows()).containsExactly(5001L);
    assertThat(sinter(DELETES_ONLY).run().commits()).isZero();
  }

  @Test
  void aKeptFileThatIsTakenBackMeanwhileLeavesOnlyTheNewRowsDead() {
    t.deleteByEquality(DEAD);
    SingleTask task = convert();
    t.table().newRowDelta().removeDeletes(large.get(0)).commit();

    task.commit();

    assertThat(t.head().ids()).hasSize(ROWS - 1).doesNotContain((long) DEAD);
  }

  @Test
  void theGateLetsOnlyAFilesOwnDeletesBeKeptAndNoneBesideAVector() {
    DeleteFile shared = t.deleteByPositionPerPartition(idIn(DEAD)).get(0);
    assertCannotKeep(large.get(0), shared);
    t.table().newRowDelta().removeDeletes(shared).commit();
    upgradeTo(3);
    assertCannotKeep(large.get(0));
  }

  private void assertCannotKeep(DeleteFile... files) {
    Set<String> kept = Set.copyOf(List.of(files).stream().map(DeleteFile::location).toList());
    assertThatThrownBy(
            () ->
                Gate.check(
                    t.view(),
                    new ManifestCache(IoParallelism.NONE).read(t.view(), t.snapshot()),
                    Tasks.forAllFiles(t, TaskKind.CONVERT, null),
                    Candidate.ofDeletes(0, List.of(), Set.of(), kept),
                    1 << 20))
        .hasMessageContaining("a delete file that would not stay in force");
  }
}
