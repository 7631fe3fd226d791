package io.sinter.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HeapBudgetTest {
  private final HeapBudget heap = new HeapBudget(100);

  private static List<Boolean> waiting(HeapBudget.Claim... claims) {
    return Stream.of(claims).map(HeapBudget.Claim::isWaiting).toList();
  }

  @Test
  void claimsThatDoNotFitWaitInOrder() {
    var first = heap.claim(50);
    var second = heap.claim(50);
    var third = heap.claim(50);
    var fourth = heap.claim(50);
    assertThat(waiting(first, second, third, fourth)).containsExactly(false, false, true, true);

    second.release();
    second.release();

    assertThat(waiting(third, fourth)).containsExactly(false, true);
  }

  @Test
  void aClaimLargerThanTheBudgetRunsAlone() {
    var small = heap.claim(1);
    var huge = heap.claim(1000);
    assertThat(huge.isWaiting()).isTrue();

    small.release();

    assertThat(waiting(huge, heap.claim(1))).containsExactly(false, true);
  }

  @Test
  void smallClaimsPassALargeOneOnlyWhileOlderOnesHoldItUp() {
    var hanging = heap.claim(30);
    var large = heap.claim(90);
    var passing = heap.claim(20);
    assertThat(waiting(large, passing)).containsExactly(true, false);

    hanging.release();
    var late = heap.claim(20);
    assertThat(waiting(large, late)).containsExactly(true, true);

    passing.release();
    assertThat(waiting(large, late)).containsExactly(false, true);
  }

  @Test
  void aClaimThatLeavesTheQueueLetsTheNextIn() {
    var first = heap.claim(30);
    var large = heap.claim(90);
    heap.claim(20);
    first.release();
    var late = heap.claim(20);

    large.release();

    assertThat(late.isWaiting()).isFalse();
  }
}
