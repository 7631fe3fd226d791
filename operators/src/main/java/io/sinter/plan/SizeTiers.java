package io.sinter.plan;

import io.sinter.task.FileSizeLimits;
import java.util.Comparator;
import java.util.List;

/** Picks small files of similar size, so that a large file is not copied for a few small ones. */
final class SizeTiers {
  /**
   * A file joins only if it is at most this many times the size of all smaller ones together. Each
   * rewrite thus grows it by two thirds or more, so a row is copied a logarithmic number of times.
   */
  private static final double MAX_RATIO = 1.5;

  /** Below this, opening a file costs more than copying it, so sizes make no difference. */
  private static final long MAX_FLOOR_BYTES = 128 * 1024;

  private SizeTiers() {}

  static long floorBytes(FileSizeLimits sizes) {
    return Math.min(MAX_FLOOR_BYTES, sizes.targetBytes() / 64);
  }

  /** The smallest files, as many as the rule allows; none if they are too few to bother. */
  static List<FileDeleteStats> pick(
      List<FileDeleteStats> small, FileSizeLimits sizes, int minFiles) {
    List<FileDeleteStats> ascending =
        small.stream().sorted(Comparator.comparingLong(FileDeleteStats::liveBytes)).toList();
    long floor = floorBytes(sizes);
    long smaller = 0;
    int count = 0;
    for (int i = 0; i < ascending.size(); i++) {
      long weight = Math.max(floor, ascending.get(i).liveBytes());
      if (i > 0 && weight <= MAX_RATIO * smaller) {
        count = i + 1;
      }
      smaller += weight;
    }
    List<FileDeleteStats> tier = ascending.subList(0, count);
    long bytes = tier.stream().mapToLong(FileDeleteStats::liveBytes).sum();
    return count >= minFiles || bytes > sizes.targetBytes() ? tier : List.of();
  }
}
