package io.sinter.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** Runs a range of seeds, and prints the steps of each that fails. */
public final class Seeds {
  private Seeds() {}

  /** The first line of the first failure among the seeds from 1, or null. */
  public static String firstFailure(long last) {
    try {
      LongStream.rangeClosed(1, last).forEach(seed -> new Simulation(seed).run());
      return null;
    } catch (AssertionError failure) {
      return failure.getMessage().lines().findFirst().orElseThrow();
    }
  }

  /** Takes the first seed and the last. A single seed prints its steps. */
  public static void main(String[] arguments) {
    long first = Long.parseLong(arguments[0]);
    long last = Long.parseLong(arguments[arguments.length - 1]);
    long start = System.nanoTime();
    Map<String, Long> counts = new TreeMap<>();
    List<Long> failed = new ArrayList<>();
    for (long seed = first; seed <= last; seed++) {
      try {
        Simulation passed = new Simulation(seed).run();
        passed.counts().forEach((event, count) -> counts.merge(event, count, Long::sum));
        if (first == last) {
          passed.log().forEach(System.out::println);
        }
      } catch (AssertionError failure) {
        failure.printStackTrace(System.out);
        failed.add(seed);
      }
      if (seed % 100 == 0) {
        System.err.printf("Seed %d is done; %d have failed%n", seed, failed.size());
      }
    }
    counts.forEach((event, count) -> System.out.printf("%9d  %s%n", count, event));
    System.out.printf(
        "Seeds %d to %d in %.0f s: %s%n",
        first,
        last,
        (System.nanoTime() - start) / 1e9,
        failed.isEmpty() ? "all passed" : failed + " failed");
    if (!failed.isEmpty()) {
      throw new AssertionError(failed.size() + " seeds failed");
    }
  }
}
