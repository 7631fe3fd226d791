package io.sinter.upkeep.files;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.sinter.Internal;
import io.sinter.io.NormalizedLocation;
import java.io.Serializable;

/**
 * A set of 64-bit hashes, at 11 to 22 bytes each. It can seem to hold what it does not, so use it
 * only where that keeps a file, or leads to a closer look.
 */
@Internal
public final class Fingerprints implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Hasher64 HASHER = Hashing.komihash5_0();

  /** Zero marks a free slot, so it is kept apart. */
  private long[] slots = new long[16];

  private boolean hasZero;
  private int taken;

  public static long of(String text) {
    return HASHER.hashCharsToLong(text);
  }

  /** The same however a location is escaped, and on whichever store. */
  public static long ofPath(String location) {
    return of(NormalizedLocation.of(NormalizedLocation.unescape(location)).path());
  }

  /** Returns whether it is new. */
  public boolean add(long fingerprint) {
    if (contains(fingerprint)) {
      return false;
    } else if (fingerprint == 0) {
      hasZero = true;
      return true;
    }
    if (++taken > slots.length / 4 * 3) {
      long[] old = slots;
      slots = new long[2 * old.length];
      for (long each : old) {
        if (each != 0) {
          slots[slot(each)] = each;
        }
      }
    }
    slots[slot(fingerprint)] = fingerprint;
    return true;
  }

  public boolean contains(long fingerprint) {
    return fingerprint == 0 ? hasZero : slots[slot(fingerprint)] != 0;
  }

  public boolean isEmpty() {
    return taken == 0 && !hasZero;
  }

  private int slot(long fingerprint) {
    int mask = slots.length - 1;
    int slot = (int) fingerprint & mask;
    while (slots[slot] != 0 && slots[slot] != fingerprint) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }
}
