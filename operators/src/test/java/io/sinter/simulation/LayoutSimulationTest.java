package io.sinter.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** The simulation, with sorts, moves into another spec and rows that expire. */
class LayoutSimulationTest {
  private static final int SEEDS = 24;

  @Test
  void onlyOldRowsEverChange() {
    Set<String> events = new TreeSet<>();
    for (long seed = Seeds.LAYOUT + 1; seed <= Seeds.LAYOUT + SEEDS; seed++) {
      events.addAll(new Simulation(seed).withLayout().run().counts().keySet());
    }
    assertThat(events)
        .contains(
            "key ranges of a shared sort",
            "rows rebased over a sort",
            "rows that changed spec",
            "rows that expired");
  }
}
