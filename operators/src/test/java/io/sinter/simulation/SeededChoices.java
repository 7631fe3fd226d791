package io.sinter.simulation;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Every choice of one run. */
final class SeededChoices {
  private final SplittableRandom random;

  SeededChoices(long seed) {
    this.random = new SplittableRandom(seed);
  }

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  /** From the least to the most, both included. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /**
   * The weights for one run: some are left out and some are raised. Runs that do a few things often
   * meet rare orders of them sooner than runs that do a little of everything.
   */
  <T> Map<T, Integer> skew(Map<T, Integer> weights) {
    Map<T, Integer> skewed = new LinkedHashMap<>();
    weights.forEach((choice, weight) -> skewed.put(choice, weight * pick(List.of(0, 0, 1, 1, 4))));
    return skewed.values().stream().anyMatch(weight -> weight > 0) ? skewed : weights;
  }

  <T> T weighted(Map<T, Integer> weights) {
    int roll = random.nextInt(weights.values().stream().mapToInt(Integer::intValue).sum());
    for (Map.Entry<T, Integer> choice : weights.entrySet()) {
      roll -= choice.getValue();
      if (roll < 0) {
        return choice.getKey();
      }
    }
    throw new IllegalStateException("The roll is below the sum of the weights");
  }
}
