package io.sinter.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EntrySorterTest {
  private record Entry(int hash, long value, String key) {
    static Entry at(Entries entries) {
      String key =
          HexFormat.of().formatHex(entries.bytes, entries.start, entries.start + entries.length);
      return new Entry(entries.hash, entries.value, key);
    }
  }

  @TempDir Path dir;

  /** Some hashes fill many blocks, and some keys are longer than a block or the memory. */
  private static List<Entry> fill(EntrySorter sorter, Random random) {
    int[] frequent = {Integer.MIN_VALUE, -1, 0, Integer.MAX_VALUE};
    List<Entry> added = new ArrayList<>();
    for (long value = 0; value < 2000; value++) {
      int hash = random.nextInt(4) == 0 ? frequent[random.nextInt(4)] : random.nextInt();
      byte[] key = new byte[random.nextInt(200) == 0 ? 9000 : random.nextInt(12)];
      random.nextBytes(key);
      sorter.add(hash, value, key, 0, key.length);
      added.add(new Entry(hash, value, HexFormat.of().formatHex(key)));
    }
    return added;
  }

  @ParameterizedTest(name = "seed {0} in {1} bytes")
  @CsvSource({"1,0", "2,4096", "3,40000", "4,10000000"})
  void returnsEachEntryInOrderAndLeavesNoFile(long seed, int memory) throws IOException {
    try (EntrySorter sorter = new EntrySorter(dir, memory, EntryOrder.BY_HASH)) {
      List<Entry> added = fill(sorter, new Random(seed));
      List<Entry> sorted = new ArrayList<>();
      for (Entries entries = sorter.sorted(); entries.next(); ) {
        sorted.add(Entry.at(entries));
      }

      assertThat(sorted).isSortedAccordingTo(Comparator.comparingInt(Entry::hash));
      sorted.sort(Comparator.comparingLong(Entry::value));
      assertThat(sorted).isEqualTo(added);
    }
    assertThat(dir).isEmptyDirectory();
  }

  @ParameterizedTest(name = "seed {0}, one hash in {1}")
  @CsvSource({"1,1", "2,7", "3,300"})
  void aCursorSkipsToEveryEntryOfAHash(long seed, int oneIn) throws IOException {
    Random random = new Random(seed);
    try (EntrySorter sorter = new EntrySorter(dir, 4096, EntryOrder.BY_HASH);
        BlockFile.Writer file = BlockFile.temporary(dir)) {
      List<Entry> added = fill(sorter, random);
      List<Integer> wanted =
          added.stream()
              .filter(entry -> random.nextInt(oneIn) == 0)
              .map(entry -> random.nextInt(5) == 0 ? random.nextInt() : entry.hash())
              .distinct()
              .sorted()
              .toList();
      SortedRun.Cursor cursor = SortedRun.write(sorter.sorted(), file, 128).cursor(file.read());
      List<Entry> found = new ArrayList<>();
      for (int hash : wanted) {
        for (boolean more = cursor.skipTo(hash);
            more && cursor.hash == hash;
            more = cursor.next()) {
          found.add(Entry.at(cursor));
        }
      }

      found.sort(Comparator.comparingLong(Entry::value));
      assertThat(found)
          .isNotEmpty()
          .isEqualTo(added.stream().filter(entry -> wanted.contains(entry.hash())).toList());
    }
  }

  @Test
  void aDiskThatFailsIsReportedInPlaceOfAnyEntry() {
    try (EntrySorter sorter = new EntrySorter(dir.resolve("missing"), 4096, EntryOrder.BY_HASH)) {
      fill(sorter, new Random(1));

      assertThatThrownBy(sorter::sorted)
          .isInstanceOf(NoSuchFileException.class)
          .hasMessageContaining("missing");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {4096, 1 << 24})
  void sortsByPrefixAndKeepsTheOrderOfTies(int memory) throws IOException {
    Random random = new Random(7);
    List<String> expected = new ArrayList<>();
    List<String> actual = new ArrayList<>();
    try (EntrySorter sorter = new EntrySorter(dir, memory, EntryOrder.BY_PREFIX)) {
      for (int i = 0; i < 20_000; i++) {
        // Prefixes that begin alike and have either sign, each ended by a byte that only ends.
        byte[] entry = new byte[2 + random.nextInt(14)];
        for (int at = entry.length / 2; at < entry.length; at++) {
          entry[at] = (byte) (random.nextInt(3) - 1);
        }
        entry[entry.length - 2] = 7;
        sorter.add(entry.length - 1, i, entry, 0, entry.length);
        expected.add(HexFormat.of().formatHex(entry, 0, entry.length - 1) + " %05d".formatted(i));
      }
      for (Entries each = sorter.sorted(); each.next(); ) {
        actual.add(
            HexFormat.of().formatHex(each.bytes, each.start, each.start + each.hash)
                + " %05d".formatted(each.value));
      }
    }
    expected.sort(null);
    assertThat(Arrays.mismatch(actual.toArray(), expected.toArray())).as("seed 7").isEqualTo(-1);
  }
}
