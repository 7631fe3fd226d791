package io.sinter.plan.layout;

import io.sinter.Internal;
import io.sinter.task.FileSizeLimits;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;

/** Picks files or runs of similar size, so that a large one is not copied for a few small ones. */
@Internal
public final class SizeTiers {
  /**
   * One joins only if it is at most this many times the size of all smaller ones together. Each
   * rewrite thus grows it by two thirds or more, so a row is copied a logarithmic number of times.
   */
  private static final double MAX_RATIO = 1.5;

  /** Below this, opening a file costs more than copying it, so sizes make no difference. */
  private static final long MAX_FLOOR_BYTES = 128 * 1024;

  private SizeTiers() {}

  public static long floorBytes(FileSizeLimits sizes) {
    return Math.min(MAX_FLOOR_BYTES, sizes.targetBytes() / 64);
  }

  /**
   * The smallest, as many as the rule allows.
   *
   * @param smaller the weight of others that count as smaller than all of these
   */
  public static <T> List<T> lowest(
      Collection<T> candidates, ToLongFunction<T> bytes, FileSizeLimits sizes, long smaller) {
    List<T> ascending = candidates.stream().sorted(Comparator.comparingLong(bytes)).toList();
    long sum = smaller;
    int count = 0;
    for (int i = 0; i < ascending.size(); i++) {
      long weight = weight(bytes.applyAsLong(ascending.get(i)), sizes);
      if (sum > 0 && weight <= MAX_RATIO * sum) {
        count = i + 1;
      }
      sum += weight;
    }
    return ascending.subList(0, count);
  }

  static long weight(long bytes, FileSizeLimits sizes) {
    return Math.max(floorBytes(sizes), bytes);
  }
}
