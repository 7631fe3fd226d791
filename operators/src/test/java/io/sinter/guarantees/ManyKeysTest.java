package io.sinter.guarantees;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.TestTable;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ManyKeysTest extends Scenario {
  /** From 65,536 keys on they are looked up in batches, of which the last is not full. */
  @Test
  void everyOneOfManyDeletedKeysKillsItsRow() {
    given(TestTable.builder(), 140_007);
    t.deleteByEquality(LongStream.range(0, 70_004).map(key -> 2 * key).toArray());

    compactUnchecked(REWRITE_ALL);

    assertThat(t.deleteFiles()).isEmpty();
    assertIds(LongStream.range(0, 70_003).map(key -> 2 * key + 1).toArray());
  }
}
