package io.sinter.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** The simulation, on Delta tables. */
class DeltaSimulationTest {
  private static final int SEEDS = 20;

  @Test
  void everyVersionHasTheModelsRows() {
    Set<String> events = new TreeSet<>();
    for (long seed = Seeds.DELTA + 1; seed <= Seeds.DELTA + SEEDS; seed++) {
      events.addAll(new DeltaSimulation(seed).run().counts().keySet());
    }
    assertThat(events)
        .contains(
            "rebased rows",
            "sorts",
            "lost replies",
            "crashes in a commit",
            "restores",
            "checkpoints");
  }
}
