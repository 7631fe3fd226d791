package io.sinter.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** The simulation, with a second branch that Sinter publishes to. */
class PublishingSimulationTest {
  private static final int SEEDS = 12;

  @Test
  void everyPublicationHasTheRowsOfItsSource() {
    Set<String> events = new TreeSet<>();
    for (long seed = Seeds.PUBLISHING + 1; seed <= Seeds.PUBLISHING + SEEDS; seed++) {
      events.addAll(new Simulation(seed).withPublishing().run().counts().keySet());
    }
    assertThat(events)
        .contains("targets that caught up", "publications by overwrite", "publications by replace");
  }
}
