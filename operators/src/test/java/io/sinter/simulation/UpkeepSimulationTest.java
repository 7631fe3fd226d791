package io.sinter.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** The simulation, with Sinter's own vacuum, restore and checkpoint beside its compactions. */
class UpkeepSimulationTest {
  private static final int SEEDS = Integer.getInteger("sinter.upkeep-seeds", 12);

  @Test
  void noRetainedSnapshotLosesAFileOrARow() {
    Set<String> events = new TreeSet<>();
    for (long seed = 1; seed <= SEEDS; seed++) {
      events.addAll(new Simulation(seed).withUpkeep().run().counts().keySet());
    }

    assertThat(events)
        .contains("commits", "files vacuumed", "orphans vacuumed", "restores", "checkpoints");
  }
}
