package io.sinter.simulation;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.LongStream;

/** Runs a range of seeds, and prints the steps of each that fails. */
public final class Seeds {

  /** The seeds after this one also publish. */
  static final long PUBLISHING = 1_000_000;

  /** Those after this one also cluster, move old specs and let rows expire. Some publish. */
  static final long LAYOUT = 2_000_000;

  /** Those after this one play a Delta table. */
  static final long DELTA = 3_000_000;

  private Seeds() {}

  /** The first line of the first failure among the seeds, or null. */
  public static String firstFailure(long[] seeds) {
    Runs runs = new Runs(LongStream.of(seeds));
    try {
      LongStream.of(seeds).forEach(seed -> runs.next());
      return null;
    } catch (AssertionError failure) {
      return failure.getMessage().lines().findFirst().orElseThrow();
    } finally {
      runs.awaitRest();
    }
  }

  /** Takes the first seed and the last. A single seed prints its steps. */
  public static void main(String[] arguments) {
    long first = Long.parseLong(arguments[0]);
    long last = Long.parseLong(arguments[arguments.length - 1]);
    long start = System.nanoTime();
    Map<String, Long> counts = new TreeMap<>();
    List<Long> failed = new ArrayList<>();
    Runs runs = new Runs(LongStream.rangeClosed(first, last));
    for (long seed = first; seed <= last; seed++) {
      try {
        Played passed = runs.next();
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

  private static Played simulation(long seed) {
    if (seed > DELTA) {
      return new DeltaSimulation(seed);
    } else if (seed > LAYOUT) {
      return new Simulation(seed).withLayout();
    }
    return seed > PUBLISHING ? new Simulation(seed).withPublishing() : new Simulation(seed);
  }

  /** Yields seeds in order, while running a few ahead: Iceberg's commits spend much time asleep. */
  private static final class Runs {
    private static final int AHEAD = 3 * Runtime.getRuntime().availableProcessors();

    private final Queue<CompletableFuture<Played>> running = new ArrayDeque<>();
    private final PrimitiveIterator.OfLong unstarted;

    Runs(LongStream seeds) {
      this.unstarted = seeds.iterator();
    }

    void awaitRest() {
      running.forEach(run -> run.exceptionally(failure -> null).join());
    }

    Played next() {
      while (running.size() < AHEAD && unstarted.hasNext()) {
        long seed = unstarted.nextLong();
        running.add(
            CompletableFuture.supplyAsync(
                () -> simulation(seed).run(), task -> new Thread(task).start()));
      }
      try {
        return running.remove().join();
      } catch (CompletionException e) {
        throw e.getCause() instanceof AssertionError failure ? failure : new AssertionError(e);
      }
    }
  }
}
