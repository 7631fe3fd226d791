package io.sinter.verify.keys;

import io.sinter.verify.read.HashedRows;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import org.apache.iceberg.util.ByteBuffers;

/** What the deleted keys hold in each of their columns, for ruling out row groups. */
final class DeletedValues implements HashedRows.ValueWatcher {
  // Beyond either of these, only a column's extremes are kept.
  private static final int MAX_VALUES = 4096;
  private static final int MAX_BYTES = 256 << 10;

  private static final class Seen {
    final TreeSet<Object> values = new TreeSet<>(DeletedValues::compare);
    long bytes;
    boolean onlyExtremes;
    boolean nulls;
    boolean incomplete;
  }

  private final Map<Integer, Seen> byField = new HashMap<>();

  private Seen of(int fieldId) {
    return byField.computeIfAbsent(fieldId, id -> new Seen());
  }

  private static int compare(Object first, Object second) {
    if (first instanceof Long number) {
      return number.compareTo((Long) second);
    }
    ByteBuffer left = (ByteBuffer) first;
    ByteBuffer right = (ByteBuffer) second;
    int at = left.mismatch(right);
    return at < 0 || at == Math.min(left.remaining(), right.remaining())
        ? left.remaining() - right.remaining()
        : Byte.compareUnsigned(left.get(at), right.get(at));
  }

  @Override
  public void sawValue(int fieldId, Object value) {
    Seen seen = of(fieldId);
    TreeSet<Object> values = seen.values;
    if (seen.onlyExtremes
        && compare(value, values.first()) >= 0
        && compare(value, values.last()) <= 0) {
      return;
    }
    if (value instanceof ByteBuffer bytes) {
      seen.bytes += values.add(ByteBuffers.copy(bytes)) ? bytes.remaining() : 0;
    } else {
      values.add(value);
    }
    seen.onlyExtremes |= values.size() > MAX_VALUES || seen.bytes > MAX_BYTES;
    while (seen.onlyExtremes && values.size() > 2) {
      values.remove(values.higher(values.first()));
    }
  }

  @Override
  public void sawNull(int fieldId) {
    of(fieldId).nulls = true;
  }

  @Override
  public void missed(int fieldId) {
    of(fieldId).incomplete = true;
  }

  /** Leaves out the row groups in which no deleted key can be. */
  HashedRows.Pruning pruning(boolean partsOfFiles) {
    return new HashedRows.Pruning() {
      @Override
      public boolean excludes(int fieldId, Object min, Object max, boolean noNulls) {
        Seen seen = of(fieldId);
        return !seen.incomplete
            && (noNulls || !seen.nulls)
            && compare(min, max) <= 0
            && !mayHaveWithin(seen, min, max);
      }

      @Override
      public boolean skipsPartsOfFiles() {
        return partsOfFiles;
      }
    };
  }

  private static boolean mayHaveWithin(Seen seen, Object min, Object max) {
    if (seen.values.isEmpty() || compare(seen.values.last(), min) < 0) {
      return false;
    }
    Object lowest = seen.onlyExtremes ? seen.values.first() : seen.values.tailSet(min).first();
    // A writer may have cut the bound short without rounding it up.
    return compare(lowest, max) <= 0
        || (lowest instanceof ByteBuffer bytes
            && bytes.mismatch((ByteBuffer) max) == ((ByteBuffer) max).remaining());
  }
}
