package io.sinter.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.roaringbitmap.RoaringBitmap.bitmapOf;

import io.sinter.io.IoParallelism;
import io.sinter.snapshot.ManifestCache;
import io.sinter.task.Candidate;
import io.sinter.task.FileGroup;
import io.sinter.task.PositionBitmaps;
import io.sinter.task.PositionMap;
import io.sinter.task.RowOrdering;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import io.sinter.task.VerifiedCandidate;
import io.sinter.testing.Tasks;
import io.sinter.testing.TestTable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** Hands the gate sorts and moves that are wrong in one way each. */
class SortedRowsTest {
  private static final long MEMORY = 1 << 20;

  @TempDir Path dir;
  private TestTable t;
  private Task task;

  @BeforeEach
  void create() {
    t = TestTable.builder().format(FileFormat.AVRO).at(dir);
    t.append(t.rows(0, 4, "v"));
    t.deleteByPosition(TestTable.idIn(1));
    t.table().replaceSortOrder().desc("id").commit();
    task = Tasks.forAllFiles(t, TaskKind.REWRITE, new RowOrdering(t.table().sortOrder(), false));
  }

  private void share(int number, int count, FileGroup group) {
    task =
        new Task(
            task.plan(),
            number,
            group,
            new Task.KeyRange(number, count),
            0,
            count,
            Long.MAX_VALUE,
            Long.MAX_VALUE);
  }

  private List<DataFile> files(long... ids) {
    return t.files()
        .data(Arrays.stream(ids).mapToObj(id -> t.rows(id, id + 1, "v").get(0)).toList());
  }

  private VerifiedCandidate check(List<DataFile> files, RoaringBitmap taken, int... places) {
    PositionMap map =
        PositionMap.write(List.of(taken), Arrays.stream(places).iterator()::nextInt, null);
    PositionBitmaps dropped = PositionBitmaps.of(List.of(bitmapOf(1)), null);
    Candidate candidate =
        Candidate.ofSorted(t.table().schema().schemaId(), files, dropped, List.of(map));
    var entries = new ManifestCache(IoParallelism.NONE).read(t.view(), t.snapshot());
    return Gate.check(t.view(), entries, task, candidate, MEMORY);
  }

  @Test
  void everyLiveRowMustBeWhereTheMapSays() {
    assertThat(check(files(3, 2, 0), bitmapOf(0, 2, 3), 2, 1, 0).liveRows()).isEqualTo(3);

    assertThatThrownBy(() -> check(files(3, 2, 0), bitmapOf(0, 2, 3), 1, 2, 0))
        .hasMessageContaining("have digest");
    assertThatThrownBy(() -> check(files(3, 3, 0), bitmapOf(0, 2, 3), 2, 1, 0))
        .hasMessageContaining("have digest");
    assertThatThrownBy(() -> check(files(3, 2), bitmapOf(2, 3), 1, 0))
        .hasMessageContaining("left out live rows");
    assertThatThrownBy(() -> check(files(3, 2, 1, 0), bitmapOf(0, 1, 2, 3), 3, 2, 1, 0))
        .hasMessageContaining("would come back");
  }

  @Test
  void noValueMayPassToAnotherRow() {
    List<DataFile> swapped =
        t.files().data(List.of(t.row(3L, "eu", "v"), t.row(2L, "us", "v"), t.row(0L, "eu", "v")));

    assertThatThrownBy(() -> check(swapped, bitmapOf(0, 2, 3), 2, 1, 0))
        .hasMessageContaining("have digest");
  }

  @Test
  void keyRangesMustHaveEachLiveRowOnce() {
    share(0, 2, task.group());
    VerifiedCandidate first = check(files(3), bitmapOf(3), 0);
    share(1, 2, task.group());

    assertThat(
            Gate.join(List.of(first, check(files(2, 0), bitmapOf(0, 2), 1, 0)))
                .orElseThrow()
                .liveRows())
        .isEqualTo(3);
    assertThat(Gate.join(List.of(first, check(files(2), bitmapOf(2), 0)))).isEmpty();
    assertThat(Gate.join(List.of(first, check(files(3, 2), bitmapOf(2, 3), 1, 0)))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMovedRowMustBeInItsOwnPartition(boolean byIdentity) {
    t.table()
        .updateSpec()
        .addField(byIdentity ? Expressions.ref("region") : Expressions.truncate("id", 3))
        .commit();
    PartitionSpec spec = t.table().spec();
    share(0, 1, task.group().with(null, spec.specId()));
    List<DataFile> right = List.of(files(0, 2).get(0), files(3).get(0));
    assertThat(check(right, bitmapOf(0, 2, 3), 0, 1, 2).liveRows()).isEqualTo(3);

    DataFile misplaced = t.files().data(spec, right.get(0).partition(), t.rows(3, 4, "v"));
    assertThatThrownBy(() -> check(List.of(right.get(0), misplaced), bitmapOf(0, 2, 3), 0, 1, 2))
        .hasMessageContaining("has a row of another partition");
  }
}
