package io.sinter.plan;

import static io.sinter.plan.PlannerInputBuilder.MB;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.plan.Plan.Cause;
import io.sinter.plan.Plan.Deferral;
import io.sinter.task.PartitionPath;
import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PlannerTest {
  private final PlannerInputBuilder table = new PlannerInputBuilder();

  private static long[] times(int count, long size) {
    return LongStream.range(0, count).map(i -> size).toArray();
  }

  @Test
  void smallFilesAreDueAtTheThreshold() {
    assertThat(table.data("eu", times(4, MB)).tasks()).isEmpty();
    assertThat(table.data("eu", MB).tasks()).containsExactly("rewrite eu 5 5");
  }

  @Test
  void aLargeFileIsNotCopiedBecauseSmallOnesArrived() {
    assertThat(table.data("eu", 200 * MB).data("eu", times(5, MB)).tasks())
        .containsExactly("rewrite eu 5 5");
    assertThat(table.data("eu", times(5, 30 * MB)).tasks()).containsExactly("rewrite eu 11 355");
  }

  @Test
  void aGroupThatWouldGiveAsManyFilesIsLeft() {
    assertThat(table.data("eu", times(2, 350 * MB)).tasks()).isEmpty();
  }

  @Test
  void groupsKeepToTheirSize() {
    assertThat(table.data("eu", times(25, 100 * MB)).tasks())
        .containsExactly("rewrite eu 10 1000", "rewrite eu 10 1000", "rewrite eu 5 500");
  }

  @Test
  void onlyAFileFarAboveTheTargetIsSplit() {
    assertThat(table.data("eu", 600 * MB).tasks()).isEmpty();
    assertThat(table.data("us", 1000 * MB).tasks()).containsExactly("rewrite us 1 1000");
  }

  @Test
  void anUpsertTableGetsBothKindsOfWork() {
    table.data("eu", 500 * MB).data("eu", times(5, MB)).equalities("eu", 19, 100);
    assertThat(table.tasks()).containsExactly("rewrite eu 5 5");
    assertThat(table.equalities("eu", 1, 100).tasks())
        .containsExactly("rewrite eu 5 5", "convert eu 1 500");
  }

  @Test
  void aFileWithManyDeadRowsIsRewrittenRatherThanConverted() {
    assertThat(table.data("eu", 500 * MB).equalities("eu", 20, 100_000).tasks())
        .containsExactly("rewrite eu 1 500");
  }

  @Test
  void theDeleteRatioCountsAFilesOwnDeletes() {
    table.data("eu", 500 * MB).ownPositions(0.29).data("us", 400 * MB).ownPositions(0.31);
    assertThat(table.tasks()).containsExactly("rewrite us 1 400");
  }

  @Test
  void oneEqualityDeleteIsDueByAge() {
    table.data("eu", 500 * MB).equalities("eu", 1, 1);
    assertThat(table.plan().nextChange()).isEqualTo(table.now.plus(Duration.ofMinutes(30)));
    table.now = table.plan().nextChange();
    assertThat(table.tasks()).containsExactly("convert eu 1 500");
  }

  @Test
  void conversionWaitsForItsPaceButPackingDoesNot() {
    table.data("eu", 500 * MB).data("eu", times(5, MB)).equalities("eu", 30, 1);
    table.convertFrom = table.now.plusSeconds(60);

    assertThat(table.tasks()).containsExactly("rewrite eu 5 5");
    assertThat(table.plan().deferred())
        .extracting(Deferral::cause)
        .containsExactly(Cause.CONVERSION_PACE);
    assertThat(table.plan().nextChange()).isEqualTo(table.convertFrom);
  }

  @Test
  void aGlobalDeleteIsConvertedInEveryPartitionAtOnce() {
    table.data("eu", 500 * MB).equalities(null, 19, 1).data("us", 500 * MB).equalities(null, 1, 1);
    assertThat(table.tasks()).containsExactlyInAnyOrder("convert eu 1 500", "convert us 1 500");
  }

  @Test
  void positionFilesAreMergedAtTheThresholdAndOnePerFileIsTidy() {
    for (int i = 0; i < 12; i++) {
      table.data("eu", 500 * MB).ownPositions(0.01);
    }
    assertThat(table.data("us", 500 * MB).sharedPositions("us", 9).tasks()).isEmpty();
    assertThat(table.sharedPositions("us", 1).tasks()).containsExactly("merge us 1 500");
  }

  @Test
  void theStrategyLimitsTheKindsOfWork() {
    table.data("eu", 500 * MB).data("eu", times(5, MB)).equalities("eu", 20, 1);
    table.options.put("strategy", "rewrite-deletes");
    assertThat(table.tasks()).containsExactly("convert eu 6 505");
    table.options.put("strategy", "rewrite-data");
    assertThat(table.tasks()).containsExactly("rewrite eu 6 505");
  }

  @Test
  void danglingDeletesNeedNoFiles() {
    assertThat(table.equalities("eu", 10, 1).data("eu", 500 * MB).tasks())
        .containsExactly("retire  0 0");
  }

  @Test
  void aSmallHotPartitionGoesBeforeALargeColdOneUntilThatHasWaited() {
    table.data("cold", times(40, MB)).data("hot", times(5, 2 * MB));
    assertThat(table.tasks()).first().isEqualTo("rewrite cold 40 40");

    table.reads.put("hot", 1000.0);
    assertThat(table.tasks()).first().isEqualTo("rewrite hot 5 10");

    table.waitingSince.put(
        new PartitionPath(1, "region=cold"), table.now.minus(Duration.ofHours(12)));
    assertThat(table.tasks()).first().isEqualTo("rewrite cold 40 40");
  }

  @Test
  void jobOrderBeatsTheScore() {
    table
        .data("a", times(6, 9 * MB))
        .data("b", times(9, MB))
        .options
        .put("rewrite-job-order", "bytes-desc");
    assertThat(table.tasks()).containsExactly("rewrite a 6 54", "rewrite b 9 9");
    table.options.put("rewrite-job-order", "files-desc");
    assertThat(table.tasks()).containsExactly("rewrite b 9 9", "rewrite a 6 54");
  }

  @Test
  void groupsShrinkToFitTheBudget() {
    table.data("eu", times(10, 100 * MB)).budget = 768 * MB;
    assertThat(table.tasks()).containsExactly("rewrite eu 6 600");
    assertThat(table.plan().expectedBytes()).isLessThanOrEqualTo(768 * MB);

    table.budget = 150 * MB;
    assertThat(table.plan().isOverBudget()).isTrue();
    assertThat(table.plan().nextChange())
        .isEqualTo(PlannerInputBuilder.START.plus(Duration.ofDays(1)));
  }

  @Test
  void aBusyPartitionIsLeftAlone() {
    table.data("eu", times(5, MB)).now = table.now.plusSeconds(100);
    table.data("us", times(5, MB)).options.put("partition-quiet-time", "1min");

    assertThat(table.tasks()).containsExactly("rewrite eu 5 5");
    assertThat(table.plan().nextChange()).isEqualTo(table.now.plusSeconds(60));
  }

  @Test
  void aPlanIsCappedUnlessItMustCommitWhole() {
    table.data("eu", times(300, 100 * MB));
    assertThat(table.tasks()).hasSize(21);
    assertThat(table.plan().deferred()).extracting(Deferral::cause).containsOnly(Cause.PLAN_FULL);
    table.options.put("partial-progress.enabled", "false");
    assertThat(table.tasks()).hasSize(30);
  }
}
