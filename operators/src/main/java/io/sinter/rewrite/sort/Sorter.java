package io.sinter.rewrite.sort;

import io.sinter.Internal;
import java.util.stream.Stream;

/** Sorts more rows than memory holds, by keys that compare as unsigned bytes. */
@Internal
public interface Sorter extends AutoCloseable {
  /** Opens sorters. */
  interface Factory {
    Sorter open(long memoryBytes);
  }

  void add(byte[] key, byte[] row);

  /** Ends the input, and returns the rows. */
  Stream<byte[]> sorted();

  /** Frees the memory, and deletes whatever was spilled. */
  @Override
  void close();
}
