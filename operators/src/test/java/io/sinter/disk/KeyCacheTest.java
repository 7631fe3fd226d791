package io.sinter.disk;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which indexes are kept. */
class KeyCacheTest {
  private static final int MB = 1 << 20;

  @TempDir Path dir;
  private Instant now = Instant.EPOCH;
  private KeyCache cache;

  @BeforeEach
  void open() {
    cache = new KeyCache(dir, 3L * MB, () -> now);
  }

  @AfterEach
  void close() {
    cache.close();
  }

  private static DataFile file(String name, long rows) {
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath(name + ".parquet")
        .withFileSizeInBytes(1)
        .withRecordCount(rows)
        .build();
  }

  private void add(String index, int bytes, DataFile... files) {
    cache.add(
        "basis",
        List.of(files),
        bytes,
        out -> {
          out.append(new byte[bytes], bytes);
          return index;
        });
  }

  private List<String> find(boolean willFill, DataFile... files) {
    return cache.find(String.class, "basis", List.of(files), willFill).stream()
        .map(KeyCache.Cached::index)
        .toList();
  }

  private long megabytesOnDisk() {
    return FileUtils.sizeOfDirectory(dir.toFile()) / MB;
  }

  @Test
  void evictsOnlyWhatHasLongBeenUnused() {
    DataFile[] files = {file("a", 1), file("b", 1), file("c", 1)};
    add("a", MB, files[0]);
    add("b", MB, files[1]);
    assertThat(cache.hasRoom(MB, List.of(files[2]))).isFalse();
    add("c", MB, files[2]);
    assertThat(find(false, files)).containsExactly("a", "b");

    now = now.plus(Duration.ofHours(2));
    find(false, files[0]);
    add("c", MB, files[2]);

    assertThat(find(false, files)).containsExactly("a", "c");
    assertThat(megabytesOnDisk()).isEqualTo(2);
  }

  @Test
  void aWriteThatFailsLeavesNoFileAndTakesNoRoom() {
    cache.add(
        "basis",
        List.of(file("a", 1)),
        2L * MB,
        out -> {
          out.append(new byte[MB], MB);
          throw new IOException("No space left on device");
        });

    assertThat(find(false, file("a", 1))).isEmpty();
    assertThat(megabytesOnDisk()).isZero();
    assertThat(cache.hasRoom(2L * MB, List.of())).isTrue();
  }

  @Test
  void anIndexGoesOnceMostOfItsRowsHaveLeft() {
    add("all", MB, file("a", 10), file("b", 10), file("c", 80));

    cache.release(List.of(file("a", 10)));
    assertThat(find(false, file("b", 10))).containsExactly("all");
    cache.release(List.of(file("c", 80)));

    assertThat(find(false, file("b", 10))).isEmpty();
    assertThat(megabytesOnDisk()).isZero();
  }

  @Test
  void givesUpManySmallIndexesToATaskThatWillMergeThem() {
    DataFile[] files =
        IntStream.range(0, 7)
            .mapToObj(i -> file("f" + i, i == 0 ? 1000 : 10))
            .toArray(DataFile[]::new);
    IntStream.range(0, 6).forEach(i -> add("i" + i, 1, files[i]));
    assertThat(find(true, files)).hasSize(6);
    add("i6", 1, files[6]);

    assertThat(find(false, files)).hasSize(7);
    assertThat(find(true, files)).containsExactly("i0");
  }

  @Test
  void removesItsOwnDirectoryAndThatOfADeadProcessButNoOther() throws IOException {
    Path dead = Files.createDirectory(dir.resolve("sinter-key-cache-1"));
    Files.createFile(dead.resolve("lock"));
    add("a", MB, file("a", 1));
    assertThat(dead).doesNotExist();

    try (KeyCache other = new KeyCache(dir, MB, () -> now)) {
      other.add("basis", List.of(file("b", 1)), 0, out -> "b");
      assertThat(dir.toFile().list()).hasSize(2);
    }
    assertThat(megabytesOnDisk()).isOne();
    cache.close();
    add("late", 1, file("c", 1));

    assertThat(dir).isEmptyDirectory();
  }
}
