package io.sinter.commit.loop;

import io.sinter.catalog.TableView;
import io.sinter.snapshot.IndexedFile;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.ManifestIndex;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.ManifestFile;
import org.jspecify.annotations.Nullable;

/**
 * The entries in which some manifests differ from the ones that replace them. Nearly all entries
 * are copied as they were, and those are matched by their fingerprints, without being loaded.
 */
record RewrittenManifests(
    List<ManifestIndex> old,
    List<ManifestIndex> fresh,
    ManifestCache.Entries before,
    ManifestCache.Entries after) {

  /** Returns the earlier result if it was for the same manifests. */
  static RewrittenManifests compare(
      TableView table,
      List<ManifestFile> replaced,
      List<ManifestFile> replacing,
      ManifestCache manifests,
      @Nullable RewrittenManifests earlier) {
    List<ManifestIndex> old = manifests.index(table, ManifestCache.withLiveFiles(replaced));
    List<ManifestIndex> fresh = manifests.index(table, replacing);
    if (earlier != null && earlier.old.equals(old) && earlier.fresh.equals(fresh)) {
      return earlier;
    }
    Set<Long> unmatched = unmatched(fingerprints(old), fingerprints(fresh));
    Predicate<IndexedFile> differs = file -> unmatched.contains(file.fingerprint());
    return new RewrittenManifests(
        old,
        fresh,
        manifests.read(table, replaced, differs),
        manifests.read(table, replacing, differs));
  }

  private static long[] fingerprints(List<ManifestIndex> manifests) {
    return manifests.stream()
        .flatMap(manifest -> manifest.files().stream())
        .mapToLong(IndexedFile::fingerprint)
        .sorted()
        .toArray();
  }

  /** The values that one sorted array has more often than the other. */
  private static Set<Long> unmatched(long[] left, long[] right) {
    Set<Long> unmatched = new HashSet<>();
    int i = 0;
    int j = 0;
    while (i < left.length || j < right.length) {
      if (j == right.length || (i < left.length && left[i] < right[j])) {
        unmatched.add(left[i++]);
      } else if (i == left.length || right[j] < left[i]) {
        unmatched.add(right[j++]);
      } else {
        i++;
        j++;
      }
    }
    return unmatched;
  }
}
