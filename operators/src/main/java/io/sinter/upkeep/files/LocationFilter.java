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
  private final Set<Store> stores = new HashSet<>();

  private record Store(String scheme, String authority) implements Serializable {
    static Store of(NormalizedLocation file) {
      return new Store(file.scheme(), file.authority());
    }

    boolean mayHold(NormalizedLocation file) {
      return new NormalizedLocation(scheme, authority, "/").mayShareStoreWith(file);
    }

    long fingerprint(NormalizedLocation file) {
      return Fingerprints.of(scheme + "://" + authority + file.path());
    }
  }

  /** Some locations, as a filter takes them. */
  @SuppressWarnings("ArrayRecordComponent") // Boxed, they would take three times the memory.
  record Batch(long[] locations, long[] names, Set<Store> stores) implements Serializable {}

  static final class BatchBuilder {
    private final LongStream.Builder locations = LongStream.builder();
    private final LongStream.Builder names = LongStream.builder();
    private final Set<Store> stores = new HashSet<>();

    void add(String location) {
      NormalizedLocation file = NormalizedLocation.of(location);
      locations.add(Store.of(file).fingerprint(file));
      names.add(Fingerprints.of(Spellings.name(location)));
      stores.add(Store.of(file));
    }

    Batch build() {
      return new Batch(locations.build().toArray(), names.build().toArray(), stores);
    }
  }

  void add(Batch batch) {
    Arrays.stream(batch.locations()).forEach(locations::add);
    Arrays.stream(batch.names()).forEach(names::add);
    stores.addAll(batch.stores());
  }

  void add(String location) {
    NormalizedLocation file = NormalizedLocation.of(location);
    names.add(Fingerprints.of(Spellings.name(location)));
    stores.add(Store.of(file));
    locations.add(Store.of(file).fingerprint(file));
  }

  /** Whether the set has this very path, on a store that may be the same. */
  boolean contains(String location) {
    NormalizedLocation file = NormalizedLocation.of(location);
    for (Store store : stores) {
      if (store.mayHold(file) && locations.contains(store.fingerprint(file))) {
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
