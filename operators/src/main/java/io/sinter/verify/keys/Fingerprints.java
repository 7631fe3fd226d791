package io.sinter.verify.keys;

import java.util.Arrays;

/** Fingerprint to sequence number. An equality delete's number is positive, so 0 is empty. */
final class Fingerprints {
  /** A pair, and its place in {@link #sorted}. */
  private static final int SLOT_BYTES = 3 * Long.BYTES;

  private static final int MIN_SLOTS = 64;
  private static final int MAX_SLOTS = 1 << 28;

  private final long[] pairs;
  private final int slots;
  private int size;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the loads.
  private long warmed;

  /** For so many keys, or as many as the memory holds. */
  Fingerprints(long keys, long memoryBytes) {
    long affordable = Math.min(MAX_SLOTS, memoryBytes / SLOT_BYTES);
    this.slots = (int) Math.max(MIN_SLOTS, Math.min(affordable, 2 * keys));
    this.pairs = new long[2 * slots];
  }

  boolean isEmpty() {
    return size == 0;
  }

  boolean isFull() {
    return size > 0.8 * slots;
  }

  void clear() {
    Arrays.fill(pairs, 0);
    size = 0;
  }

  void raise(long fingerprint, long sequence) {
    int at = find(fingerprint);
    size += pairs[at + 1] == 0 ? 1 : 0;
    pairs[at] = fingerprint;
    pairs[at + 1] = Math.max(pairs[at + 1], sequence);
  }

  long get(long fingerprint) {
    return pairs[find(fingerprint) + 1];
  }

  long[] sorted() {
    long[] all = new long[size];
    int count = 0;
    for (int at = 0; at < pairs.length; at += 2) {
      if (pairs[at + 1] != 0) {
        all[count++] = pairs[at];
      }
    }
    Arrays.sort(all);
    return all;
  }

  /** Loads the slots of many fingerprints at once, so that their cache misses overlap. */
  void warm(long[] fingerprints, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += pairs[home(fingerprints[i])];
    }
    warmed = sum;
  }

  private int home(long fingerprint) {
    return 2 * (int) (((fingerprint & 0xFFFFFFFFL) * slots) >>> 32);
  }

  private int find(long fingerprint) {
    int at = home(fingerprint);
    while (pairs[at + 1] != 0 && pairs[at] != fingerprint) {
      at = at + 2 == pairs.length ? 0 : at + 2;
    }
    return at;
  }
}
