package io.sinter.disk;

import io.sinter.Internal;
import java.nio.file.Path;

/**
 * Where one task may keep keys.
 *
 * @param memoryBytes for its index of deleted keys and its sorters together
 * @param fillsCache whether the files that it scans are worth caching
 */
@Internal
public record KeySpace(long memoryBytes, KeyCache cache, boolean fillsCache) {
  /** Larger runs sort more slowly than they merge. */
  private static final int MAX_SORTER_BYTES = 32 << 20;

  /** With no cache. It spills into the JVM's temporary directory. */
  public static KeySpace of(long memoryBytes) {
    return new KeySpace(memoryBytes, KeyCache.NONE, false);
  }

  /** The part of the memory that is for a sorter. */
  public int sorterBytes() {
    return (int) Math.min(MAX_SORTER_BYTES, memoryBytes / 4);
  }

  /** The rest. */
  public long indexBytes() {
    return memoryBytes - sorterBytes();
  }

  public EntrySorter newSorter() {
    return newSorter(EntryOrder.BY_HASH);
  }

  public EntrySorter newSorter(EntryOrder order) {
    return new EntrySorter(spillDirectory(), sorterBytes(), order);
  }

  public Path spillDirectory() {
    return cache.temporaryDirectory();
  }
}
