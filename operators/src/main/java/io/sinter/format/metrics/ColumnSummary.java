package io.sinter.format.metrics;

import io.sinter.Internal;
import io.sinter.format.column.ColumnValues;
import io.sinter.format.column.Leaf;
import java.util.Arrays;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** What the pages of one leaf add up to, through a whole file: bounds, NaNs and Bloom filters. */
@Internal
public final class ColumnSummary {
  private final Leaf leaf;
  private final boolean signedBytes;
  private final boolean isUuid;

  private final boolean isString;
  private long entries;
  private long nulls;
  private long nans;
  private double lowest = Double.NaN;
  private double highest = Double.NaN;

  /** Of a UUID column, one bit for each pair of signs that the halves of a value have had. */
  private int uuidSigns;

  /** Whether a string that is not UTF-8 has been the bound of a page. */
  private boolean hasInvalidBound;

  public ColumnSummary(Leaf leaf) {
    this.leaf = leaf;
    this.signedBytes =
        leaf.type().getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation;
    this.isString = leaf.type().getLogicalTypeAnnotation() instanceof StringLogicalTypeAnnotation;
    this.isUuid = leaf.type().getLogicalTypeAnnotation() instanceof UUIDLogicalTypeAnnotation;
  }

  /** The statistics of a page whose values are {@code values[ids[0..count)]}. */
  public Statistics<?> addPage(ColumnValues values, int[] ids, int count, int pageNulls) {
    Statistics<?> statistics = Statistics.createStats(leaf.type());
    statistics.incrementNumNulls(pageNulls);
    entries += count + pageNulls;
    nulls += pageNulls;
    if (count == 0) {
      return statistics;
    }
    if (isUuid) {
      noteSigns(values, ids, count);
    }
    if (leaf.isBytes()) {
      boundBytes(values, ids, count, statistics);
    } else if (leaf.isFloating()) {
      boundFloats(values.numbers, ids, count, statistics);
    } else {
      boundIntegers(values.numbers, ids, count, statistics);
    }
    return statistics;
  }

  /**
   * Whether {@link #ownMetrics} needs to see every value. If not, {@link #addChunk} may stand for
   * the pages of a chunk.
   */
  public boolean needsValues() {
    return isUuid || leaf.isFloating();
  }

  /** Adds a column chunk by what its footer says. */
  public void addChunk(long chunkEntries, Statistics<?> statistics) {
    entries += chunkEntries;
    nulls += statistics.getNumNulls();
    hasInvalidBound |=
        isString
            && statistics.hasNonNullValue()
            && !(isUtf8((Binary) statistics.genericGetMin())
                && isUtf8((Binary) statistics.genericGetMax()));
  }

  /**
   * For the manifest, where the footer's statistics will not do; or else null.
   *
   * <p>They do not count NaNs, and let them spoil the bounds. And they order UUIDs as bytes, while
   * Iceberg's Java readers order them as two signed longs: where those orders may differ, bounds
   * would make a query skip the file, and an equality delete miss it. Iceberg also passes a string
   * bound through text, which changes it if it is not UTF-8.
   */
  @Nullable FieldMetrics<?> ownMetrics() {
    if (Integer.bitCount(uuidSigns) > 1 || hasInvalidBound) {
      return new FieldMetrics<>(leaf.fieldId(), entries, nulls);
    }
    if (!leaf.isFloating()) {
      return null;
    }
    if (Double.isNaN(lowest)) {
      return new FieldMetrics<>(leaf.fieldId(), entries, nulls, nans);
    }
    return leaf.kind() == PrimitiveTypeName.FLOAT
        ? new FieldMetrics<>(leaf.fieldId(), entries, nulls, nans, (float) lowest, (float) highest)
        : new FieldMetrics<>(leaf.fieldId(), entries, nulls, nans, lowest, highest);
  }

  public void addTo(BloomFilter filter, ColumnValues values) {
    for (int i = 0; i < values.count; i++) {
      // Parquet hashes a value's plain bytes, so a float hashes as the integer with its bits.
      filter.insertHash(
          switch (leaf.kind()) {
            case INT32, FLOAT -> filter.hash((int) values.numbers[i]);
            case INT64, DOUBLE -> filter.hash(values.numbers[i]);
            default -> filter.hash(binary(values, i));
          });
    }
  }

  private void noteSigns(ColumnValues values, int[] ids, int count) {
    for (int i = 0; i < count; i++) {
      int start = values.starts[ids[i]];
      int high = values.bytes[start] >>> 31;
      int low = values.bytes[start + Long.BYTES] >>> 31;
      uuidSigns |= 1 << (2 * high + low);
    }
  }

  private void boundIntegers(long[] numbers, int[] ids, int count, Statistics<?> statistics) {
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      min = Math.min(min, numbers[ids[i]]);
      max = Math.max(max, numbers[ids[i]]);
    }
    for (long bound : new long[] {min, max}) {
      switch (leaf.kind()) {
        case BOOLEAN -> statistics.updateStats(bound != 0);
        case INT32 -> statistics.updateStats((int) bound);
        default -> statistics.updateStats(bound);
      }
    }
  }

  private void boundFloats(long[] numbers, int[] ids, int count, Statistics<?> statistics) {
    boolean single = leaf.kind() == PrimitiveTypeName.FLOAT;
    double min = Double.POSITIVE_INFINITY;
    double max = Double.NEGATIVE_INFINITY;
    int pageNans = 0;
    for (int i = 0; i < count; i++) {
      long bits = numbers[ids[i]];
      double value = single ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
      if (Double.isNaN(value)) {
        pageNans++;
      } else {
        min = Math.min(min, value);
        max = Math.max(max, value);
      }
    }
    nans += pageNans;
    if (pageNans < count) {
      lowest = Double.isNaN(lowest) ? min : Math.min(lowest, min);
      highest = Double.isNaN(highest) ? max : Math.max(highest, max);
      update(statistics, min);
      update(statistics, max);
    }
    // A NaN among the bounds tells readers not to skip the page by them.
    if (pageNans > 0) {
      update(statistics, Double.NaN);
    }
  }

  private void update(Statistics<?> statistics, double value) {
    if (leaf.kind() == PrimitiveTypeName.FLOAT) {
      statistics.updateStats((float) value);
    } else {
      statistics.updateStats(value);
    }
  }

  private void boundBytes(ColumnValues values, int[] ids, int count, Statistics<?> statistics) {
    // A small dictionary's entries are compared once for a page, however often it uses them.
    boolean[] seen = new boolean[values.count];
    int min = ids[0];
    int max = ids[0];
    for (int i = 1; i < count; i++) {
      int id = ids[i];
      if (!seen[id]) {
        seen[id] = true;
        if (compare(values, id, min) < 0) {
          min = id;
        } else if (compare(values, id, max) > 0) {
          max = id;
        }
      }
    }
    hasInvalidBound |= isString && !(isUtf8(binary(values, min)) && isUtf8(binary(values, max)));
    statistics.updateStats(binary(values, min).copy());
    statistics.updateStats(binary(values, max).copy());
  }

  private static boolean isUtf8(Binary value) {
    return Binary.fromString(value.toStringUsingUTF8()).equals(value);
  }

  private int compare(ColumnValues values, int first, int second) {
    byte[] bytes = values.bytes;
    int left = values.starts[first];
    int right = values.starts[second];
    int leftLength = values.lengths[first];
    int rightLength = values.lengths[second];
    if (leftLength > 0 && rightLength > 0 && bytes[left] != bytes[right]) {
      return signedBytes
          ? bytes[left] - bytes[right]
          : (bytes[left] & 0xFF) - (bytes[right] & 0xFF);
    }
    return Arrays.compareUnsigned(
        bytes, left, left + leftLength, bytes, right, right + rightLength);
  }

  private static Binary binary(ColumnValues values, int index) {
    return Binary.fromReusedByteArray(values.bytes, values.starts[index], values.lengths[index]);
  }
}
