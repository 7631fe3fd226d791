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

  /** Of the {@link IndexedFile#hash} of each data file's location. */
  public static FingerprintSet ofDataFiles(SnapshotIndex index) {
    return new FingerprintSet(
        index
            .files()
            .filter(IndexedFile::isData)
            .mapToLong(IndexedFile::dataFile)
            .sorted()
            .toArray());
  }

  public boolean has(IndexedFile file) {
    return has(file.fingerprint());
  }

  public boolean has(long fingerprint) {
    return Arrays.binarySearch(sorted, fingerprint) >= 0;
  }

  /** An entry that was given twice counts twice. */
  public int size() {
    return sorted.length;
  }
}
