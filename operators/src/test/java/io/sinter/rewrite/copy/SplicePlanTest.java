package io.sinter.rewrite.copy;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.format.parquet.splice.SpliceSource.Admitted;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

/** A row is one byte, a good row group has at least 50, and an output's end may move by 30. */
class SplicePlanTest {
  private final Map<DataFile, RoaringBitmap> inputs = new LinkedHashMap<>();
  private final Map<DataFile, List<Admitted>> admitted = new HashMap<>();

  @Test
  void aGroupAfterTooFewRowsIsEncodedWithThem() {
    file(100, 100, 10);
    file(100, 100);
    file(20);
    file(30);
    file(100);

    assertThat(spliced(plan(560))).containsExactly("0@0", "0@100", "1@100", "4@0");
  }

  @Test
  void aGroupWithADeadRowIsEncodedAndOneWithNoLiveRowLeavesNoGap() {
    RoaringBitmap dead = file(100, 100, 100, 100, 100);
    dead.add(0L, 100L);
    dead.add(299);
    dead.add(400);

    SplicePlan plan = plan(398);

    assertThat(spliced(plan)).containsExactly("0@100", "0@300");
    assertThat(plan.rowsUntilSplice(100)).isEqualTo(99);
  }

  @Test
  void anOutputEndsAtTheNearerEdgeOfAGroup() {
    file(100, 100, 100, 100, 100, 100);

    SplicePlan plan = plan(230, 240, 130);

    assertThat(plan.rowsPerFile()).containsExactly(200L, 300L, 100L);
    assertThat(spliced(plan)).hasSize(6);
  }

  @Test
  void aGroupIsCutRatherThanMoveAnEndFar() {
    file(100, 100, 100, 100);

    SplicePlan plan = plan(160, 240);

    assertThat(plan.rowsPerFile()).containsExactly(160L, 240L);
    assertThat(spliced(plan)).containsExactly("0@0", "0@300");
  }

  @Test
  void noOutputBecomesEmpty() {
    file(100);

    assertThat(plan(20, 80).rowsPerFile()).containsExactly(20L, 80L);
    assertThat(plan(80, 20).rowsPerFile()).containsExactly(80L, 20L);
    assertThat(spliced(plan(80, 20))).isEmpty();
  }

  private RoaringBitmap file(long... groupRows) {
    List<Admitted> good = new ArrayList<>();
    long rows = 0;
    for (long count : groupRows) {
      if (count >= 50) {
        good.add(new Admitted(rows, count, count));
      }
      rows += count;
    }
    DataFile file =
        DataFiles.builder(PartitionSpec.unpartitioned())
            .withPath(inputs.size() + ".parquet")
            .withRecordCount(rows)
            .withFileSizeInBytes(rows)
            .build();
    admitted.put(file, good);
    return inputs.computeIfAbsent(file, each -> new RoaringBitmap());
  }

  private SplicePlan plan(long... rowsPerFile) {
    return new SplicePlan(LongStream.of(rowsPerFile).boxed().toList(), inputs, admitted, 50, 30);
  }

  /** Each as its file's number and its position there. */
  private List<String> spliced(SplicePlan plan) {
    return inputs.keySet().stream()
        .flatMap(
            file ->
                plan.splicedOf(file).stream()
                    .map(group -> file.location().replace(".parquet", "@") + group.position()))
        .toList();
  }
}
