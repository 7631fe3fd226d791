package io.sinter.verify.keys;

import io.sinter.disk.Entries;
import io.sinter.disk.EntrySorter;
import io.sinter.error.GateRejection;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Sorts pairs of a fingerprint and a value, by the fingerprint's high half. The resolver uses the
 * same sorter, so it is not taken at its word: what comes out must be in order, and must add up to
 * what went in. That is known only once {@link #next} has returned false.
 */
final class SortedPairs implements AutoCloseable {
  private final EntrySorter sorter;
  private final byte[] lowHalf = new byte[Integer.BYTES];
  private final ByteBuffer lowHalfView = ByteBuffer.wrap(lowHalf);
  private @Nullable Entries sorted;
  private long count;
  private long balance;

  // The current pair.
  long fingerprint = Long.MIN_VALUE;
  long value;

  SortedPairs(EntrySorter sorter) {
    this.sorter = sorter;
  }

  static int highHalf(long fingerprint) {
    return (int) (fingerprint >> Integer.SIZE);
  }

  void add(long newFingerprint, long newValue) {
    lowHalfView.putInt(0, (int) newFingerprint);
    sorter.add(highHalf(newFingerprint), newValue, lowHalf, 0, lowHalf.length);
    balance += weight(newFingerprint, newValue);
    count++;
  }

  /** A product, so that values cannot change places unnoticed. */
  private static long weight(long fingerprint, long value) {
    return (fingerprint ^ 0x9E3779B97F4A7C15L) * (2 * value + 1);
  }

  long count() {
    return count;
  }

  /** Moves to the next pair, and says whether there is one. The first call ends the input. */
  boolean next() throws IOException {
    if (sorted == null) {
      sorted = sorter.sorted();
    }
    boolean more = sorted.next();
    if (more ? sorted.hash < highHalf(fingerprint) : balance != 0) {
      throw GateRejection.of("the sorter lost, changed or misplaced a key");
    } else if (more) {
      fingerprint = sorted.hash;
      for (int i = 0; i < Integer.BYTES; i++) {
        fingerprint = (fingerprint << Byte.SIZE) | (sorted.bytes[sorted.start + i] & 0xFF);
      }
      value = sorted.value;
      balance -= weight(fingerprint, value);
    }
    return more;
  }

  @Override
  public void close() {
    sorter.close();
  }
}
