package io.sinter.simulation;

import java.util.List;
import java.util.Map;

/** One seed of a simulation. */
interface Played {
  /** Throws an error that names the seed, if it fails. */
  Played run();

  /** How often each kind of event happened. */
  Map<String, Long> counts();

  List<String> log();
}
