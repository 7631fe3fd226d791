package io.sinter.snapshot;

import io.sinter.Internal;
import java.util.Arrays;
import java.util.stream.Stream;

/** Many entries, at 8 bytes each. */
@Internal
public final class FingerprintSet {
  private final long[] sorted;

  private FingerprintSet(long[] sorted) {
    this.sorted = sorted;
  }

  public static FingerprintSet of(Stream<IndexedFile> files) {
    return new FingerprintSet(files.mapToLong(IndexedFile::fingerprint).sorted().toArray());
  }

  public boolean has(IndexedFile file) {
    return Arrays.binarySearch(sorted, file.fingerprint()) >= 0;
  }

  /** An entry that was given twice counts twice. */
  public int size() {
    return sorted.length;
  }
}
