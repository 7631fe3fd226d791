package io.sinter.upkeep.files;

import io.sinter.io.NormalizedLocation;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * Tells of nearly every location whether it is in a set, without holding the set. A collision can
 * only make a file seem to be in it.
 */
final class LocationFilter {
  private final Fingerprints locations = new Fingerprints();
  private final Fingerprints names = new Fingerprints();
  private final Set<NormalizedLocation> stores = new HashSet<>();

  /** Some locations, as a filter takes them. */
  @SuppressWarnings("ArrayRecordComponent") // Boxed, they would take three times the memory.
  record Batch(long[] locations, long[] names, Set<NormalizedLocation> stores)
      implements Serializable {}

  static final class BatchBuilder {
    private final LongStream.Builder locations = LongStream.builder();
    private final LongStream.Builder names = LongStream.builder();
    private final Set<NormalizedLocation> stores = new HashSet<>();

    void add(String location) {
      NormalizedLocation file = NormalizedLocation.of(location);
      locations.add(fingerprint(file, file.path()));
      names.add(Fingerprints.of(Spellings.name(location)));
      stores.add(store(file));
    }

    Batch build() {
      return new Batch(locations.build().toArray(), names.build().toArray(), stores);
    }
  }

  private static NormalizedLocation store(NormalizedLocation file) {
    return new NormalizedLocation(file.scheme(), file.authority(), "/");
  }

  private static long fingerprint(NormalizedLocation store, String path) {
    return Fingerprints.of(store.scheme() + "://" + store.authority() + path);
  }

  void add(Batch batch) {
    Arrays.stream(batch.locations()).forEach(locations::add);
    Arrays.stream(batch.names()).forEach(names::add);
    stores.addAll(batch.stores());
  }

  void add(String location) {
    NormalizedLocation file = NormalizedLocation.of(location);
    names.add(Fingerprints.of(Spellings.name(location)));
    stores.add(store(file));
    locations.add(fingerprint(file, file.path()));
  }

  /** Whether the set has this very path, on a store that may be the same. */
  boolean contains(String location) {
    NormalizedLocation file = NormalizedLocation.of(location);
    for (NormalizedLocation store : stores) {
      if (store.mayShareStoreWith(file) && locations.contains(fingerprint(store, file.path()))) {
        return true;
      }
    }
    return false;
  }

  /** If not, the set has the file under no spelling. */
  boolean containsName(String location) {
    return names.contains(Fingerprints.of(Spellings.name(location)));
  }
}
