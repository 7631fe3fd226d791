package io.sinter.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** The quick set of seeds. {@code src/it/simulation/run} runs any others. */
class SimulationTest {
  private static final int SEEDS = 40;

  /**
   * Focused races, since the others meet too few faults of the catalog to meet each kind; a run in
   * which a delete dangles in a partition that has failed; and one that sets a sound file aside.
   */
  private static final long[] FURTHER = {-6, -144, 109, 5613};

  @TestFactory
  Stream<DynamicTest> noRowEverChanges() {
    Map<String, Long> counts = new TreeMap<>();
    return Stream.concat(
        LongStream.concat(LongStream.rangeClosed(1, SEEDS), LongStream.of(FURTHER))
            .mapToObj(
                seed ->
                    DynamicTest.dynamicTest(
                        "seed " + seed,
                        () ->
                            new Simulation(seed)
                                .run()
                                .counts()
                                .forEach((event, count) -> counts.merge(event, count, Long::sum)))),
        Stream.of(DynamicTest.dynamicTest("the seeds are not idle", () -> checkBusy(counts))));
  }

  private static void checkBusy(Map<String, Long> counts) {
    assertThat(counts)
        .containsKeys("REWRITE tasks", "MERGE tasks", "CONVERT tasks", "RETIRE tasks")
        .containsKeys("rebased rows", "lost races", "tasks planned again", "CRASH at READ")
        .containsKeys("plans beside another", "conversions beside cached keys", "spliced files")
        .containsKeys(
            Stream.of(Faults.CommitFault.values()).map(Enum::name).toArray(String[]::new));
    assertThat(counts.get("commits")).isGreaterThan(2L * SEEDS);
  }

  @Test
  void aSeedAlwaysTakesTheSameSteps() {
    for (long seed : List.of(1L, 2L)) {
      assertThat(new Simulation(seed).run().log()).isEqualTo(new Simulation(seed).run().log());
    }
  }
}
