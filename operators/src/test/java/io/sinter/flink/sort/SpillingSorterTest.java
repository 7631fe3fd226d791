package io.sinter.flink.sort;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.rewrite.sort.Sorter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class SpillingSorterTest {
  @TempDir Path dir;

  private Sorter open() {
    return SpillingSorter.in(List.of(dir.toString())).open(1 << 20);
  }

  @Test
  void sortsManyTimesItsMemoryAndLeavesNothingBehind() throws IOException {
    Random random = new Random(7);
    List<String> expected = new ArrayList<>();
    List<String> actual = new ArrayList<>();
    try (Sorter sorter = open()) {
      for (int i = 0; i < 100_000; i++) {
        // Keys that begin alike, end in zeros, or are the start of others.
        byte[] key = new byte[random.nextInt(30)];
        for (int at = key.length / 2; at < key.length; at++) {
          key[at] = (byte) (random.nextInt(3) - 1);
        }
        sorter.add(key, key);
        expected.add(HexFormat.of().formatHex(key));
      }
      sorter.sorted().forEach(row -> actual.add(HexFormat.of().formatHex(row)));
      try (Stream<Path> files = Files.walk(dir)) {
        assertThat(files.filter(Files::isRegularFile)).hasSizeGreaterThan(3);
      }
    }
    expected.sort(null);
    assertThat(Arrays.mismatch(actual.toArray(), expected.toArray())).isEqualTo(-1);
    assertThat(dir).isEmptyDirectory();
  }

  @Test
  void aCancelledSortCleansUpAndStaysCancelled() {
    try (Sorter sorter = open()) {
      for (int i = 0; i < 5_000; i++) {
        sorter.add(new byte[1], new byte[1000]);
      }
      Thread.currentThread().interrupt();
    }

    assertThat(Thread.interrupted()).isTrue();
    assertThat(dir).isEmptyDirectory();
  }

  @Test
  void failsRatherThanHangsWhenItCannotSpill() throws IOException {
    try (Sorter sorter = open()) {
      FileUtils.cleanDirectory(dir.toFile());
      assertThatThrownBy(
              () -> {
                for (int i = 0; i < 10_000; i++) {
                  sorter.add(new byte[1], new byte[1000]);
                }
              })
          .hasMessageContaining("Cannot sort rows with room in [" + dir);
    }
  }
}
