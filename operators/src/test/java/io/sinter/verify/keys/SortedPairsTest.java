package io.sinter.verify.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.disk.EntrySorter;
import io.sinter.disk.KeySpace;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class SortedPairsTest {
  @Test
  void rejectsASorterThatReturnsOtherPairsThanItWasGiven() throws IOException {
    EntrySorter sorter = KeySpace.of(1 << 20).newSorter();
    try (SortedPairs pairs = new SortedPairs(sorter)) {
      pairs.add(-5, 1);
      sorter.add(7, 1, new byte[4], 0, 4);

      assertThat(pairs.next()).isTrue();
      assertThat(pairs.fingerprint).isEqualTo(-5);
      assertThat(pairs.next()).isTrue();
      assertThatThrownBy(pairs::next).hasMessageContaining("the sorter lost, changed or misplaced");
    }
  }
}
