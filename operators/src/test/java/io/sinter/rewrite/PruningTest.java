package io.sinter.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.disk.KeyCache;
import io.sinter.testing.SingleTask;
import io.sinter.testing.TestTable;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.LongBinaryOperator;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a conversion reads of files whose bounds do, or do not, exclude the deleted keys. */
class PruningTest {
  private static final int FILES = 8;
  private static final int ROWS = 300;

  @TempDir Path dir;
  @TempDir Path disk;
  private TestTable t;

  /** Files of about 300 KB in three row groups, with ids by file and position. */
  private List<DataFile> given(LongBinaryOperator ids) {
    t =
        TestTable.builder()
            .property(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "1")
            .property(TableProperties.PARQUET_COMPRESSION, "uncompressed")
            .at(dir);
    Random random = new Random(1);
    byte[] padding = new byte[500];
    List<DataFile> files = new ArrayList<>();
    for (int file = 0; file < FILES; file++) {
      List<Record> rows = new ArrayList<>();
      for (int position = 0; position < ROWS; position++) {
        random.nextBytes(padding);
        long id = ids.applyAsLong(file, position);
        rows.add(t.row(id, "key %05d".formatted(id), HexFormat.of().formatHex(padding)));
      }
      files.addAll(t.files().data(rows));
    }
    t.commit(files, List.of());
    assertThat(files.get(0).splitOffsets()).hasSize(3);
    return t.dataFiles();
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "region"})
  void onlyTheFootersOfExcludedFilesAndRowGroupsAreRead(String key) {
    List<DataFile> data = given((file, position) -> file * ROWS + position);
    // The ends of two row groups, far apart.
    List<Long> deleted = List.of(3L * ROWS + 100, 7L * ROWS + 199);
    t.deleteByEquality(
        deleted.stream().map(id -> t.row(id, "key %05d".formatted(id))).toList(), key);

    SingleTask task = SingleTask.convert(t, KeyCache.NONE).commit();

    assertThat(task.reads(data)).as("one a file and one a key, twice").isEqualTo(2 * (FILES + 2));
    assertThat(task.result().usage().bytesRead()).isLessThan(5 * data.get(0).fileSizeInBytes());
    assertThat(t.head().ids()).hasSize(FILES * ROWS - 2).doesNotContainAnyElementsOf(deleted);
  }

  @Test
  void filesThatAllOverlapTheKeysCostOneRequestEach() {
    List<DataFile> data = given((file, position) -> position * FILES + file);
    t.deleteByEquality(500, 1200);

    SingleTask task = SingleTask.convert(t, KeyCache.NONE);

    assertThat(task.deadRows()).isEqualTo(2);
    assertThat(task.reads(data)).isEqualTo(2 * FILES);
  }

  @Test
  void tooManyKeysToListPruneByTheirExtremes() {
    List<DataFile> data = given((file, position) -> 100 * (file * ROWS + position));
    long from = 100 * (4 * ROWS + 99);
    t.deleteByEquality(
        LongStream.concat(
                LongStream.range(from + 1, from + 10_101), LongStream.of(from, from + 10_200 - 100))
            .toArray());

    SingleTask task = SingleTask.convert(t, KeyCache.NONE);

    assertThat(task.deadRows()).isEqualTo(102);
    assertThat(task.reads(data)).isEqualTo(2 * (FILES + 3));
  }

  @Test
  void theCacheTakesWholeFilesAndNoneThatWasExcluded() {
    List<DataFile> data = given((file, position) -> file * ROWS + position);
    try (KeyCache cache = new KeyCache(disk, 1 << 24, InstantSource.system())) {
      t.deleteByEquality(3 * ROWS);
      SingleTask.convert(t, cache).commit();
      t.deleteByEquality(3 * ROWS + 250, 5 * ROWS + 1);

      SingleTask task = SingleTask.convert(t, cache);

      assertThat(task.deadRows()).isEqualTo(3);
      assertThat(task.reads(data.subList(3, 4))).isZero();
    }
  }
}
