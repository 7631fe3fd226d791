package io.sinter.verify.read;

import io.sinter.Internal;
import io.sinter.format.parquet.read.ChunkPages;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.shaded.org.apache.parquet.schema.ColumnOrder;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** What some entries of one stored column add up to: their counts, and their extreme values. */
@Internal
public final class ColumnTally {
  /** Going through a larger dictionary of numbers for each page costs more than it saves. */
  private static final int SMALL_DICTIONARY = 4096;

  private final PrimitiveType type;

  /** Of the values that are not NaN. */
  private final Statistics<?> extremes;

  private long entries;
  private long nulls;
  private long nans;

  // A dictionary's entries are compared once, however often they are used.
  private @Nullable DecodedValues dictionary;
  private boolean[] used = {};

  public ColumnTally(PrimitiveType type) {
    this.type = type;
    this.extremes = Statistics.createStats(type);
  }

  /** Adds a column chunk by decoding it. */
  public void addDecoded(ColumnDescriptor column, ChunkPages pages, @Nullable String writer)
      throws IOException {
    EntryReader reader =
        BulkEntryReader.canRead(column, pages.metadata().encodings)
            ? new BulkEntryReader(column, pages)
            : new LibraryEntryReader(column, pages, writer);
    for (ColumnEntries run = reader.read(); run != null; run = reader.read()) {
      add(run);
    }
    settle();
  }

  /** Adds entries that have no NaN, on a footer's word. Only nulls need no bounds. */
  public void addClaimed(long count, long nullCount, byte @Nullable [] min, byte @Nullable [] max) {
    entries += count;
    nulls += nullCount;
    extremes.mergeStatistics(
        Statistics.getBuilderForReading(type).withMin(min).withMax(max).withNumNulls(0).build());
  }

  /** Whether the order of the type's values is one that a tally follows. */
  static boolean canOrder(PrimitiveType type) {
    LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
    return type.columnOrder().equals(ColumnOrder.typeDefined())
        && !(meaning instanceof Float16LogicalTypeAnnotation)
        && !(meaning instanceof DecimalLogicalTypeAnnotation
            && type.getPrimitiveTypeName() == PrimitiveTypeName.BINARY);
  }

  long entries() {
    return entries;
  }

  public long nulls() {
    return nulls;
  }

  long nans() {
    return nans;
  }

  Statistics<?> extremes() {
    settle();
    return extremes;
  }

  public void add(ColumnTally other) {
    entries += other.entries;
    nulls += other.nulls;
    nans += other.nans;
    extremes.mergeStatistics(other.extremes());
  }

  @SuppressWarnings("ReferenceEquality") // A dictionary never changes, so identity tells.
  void add(ColumnEntries run) {
    entries += run.count;
    nulls += run.count - run.present;
    DecodedValues coded = run.dictionary;
    if (run.present == 0) {
      return;
    } else if (coded == null && run.plain.isBytes) {
      addBytes(run.plain, null);
    } else if (coded == null) {
      addNumbers(run.plain.numbers, run.present);
    } else if (!coded.isBytes && (coded.count > SMALL_DICTIONARY || isFloating())) {
      addNumbers(gather(coded.numbers, run.ids, run.present, run.plain.numbers), run.present);
    } else {
      if (dictionary != coded) {
        settle();
        dictionary = coded;
        used = new boolean[coded.count];
      }
      mark(used, run.ids, run.present);
    }
  }

  private static long[] gather(long[] dictionary, int[] ids, int count, long[] out) {
    for (int i = 0; i < count; i++) {
      out[i] = dictionary[ids[i]];
    }
    return out;
  }

  private static void mark(boolean[] used, int[] ids, int count) {
    for (int i = 0; i < count; i++) {
      used[ids[i]] = true;
    }
  }

  private void settle() {
    if (dictionary != null && dictionary.isBytes) {
      addBytes(dictionary, used);
    } else if (dictionary != null) {
      long[] numbers = new long[used.length];
      int count = 0;
      for (int id = 0; id < used.length; id++) {
        numbers[count] = dictionary.numbers[id];
        count += used[id] ? 1 : 0;
      }
      addNumbers(numbers, count);
    }
    dictionary = null;
  }

  private boolean isFloating() {
    PrimitiveTypeName kind = type.getPrimitiveTypeName();
    return kind == PrimitiveTypeName.FLOAT || kind == PrimitiveTypeName.DOUBLE;
  }

  private void addNumbers(long[] numbers, int count) {
    if (isFloating()) {
      addFloating(numbers, count);
      return;
    }
    long flip =
        type.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation each && !each.isSigned()
            ? Long.MIN_VALUE
            : 0;
    long low = numbers[0] ^ flip;
    long high = low;
    for (int i = 1; i < count; i++) {
      long key = numbers[i] ^ flip;
      if (key < low) {
        low = key;
      } else if (key > high) {
        high = key;
      }
    }
    for (long extreme : new long[] {low ^ flip, high ^ flip}) {
      switch (type.getPrimitiveTypeName()) {
        case BOOLEAN -> extremes.updateStats(extreme == 1);
        case INT32 -> extremes.updateStats((int) extreme);
        default -> extremes.updateStats(extreme);
      }
    }
  }

  /** With a negative number's other bits inverted, doubles order as longs, and NaN comes last. */
  private void addFloating(long[] numbers, int count) {
    long nan = Double.doubleToLongBits(Double.NaN);
    long low = Long.MAX_VALUE;
    long high = Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      long key = numbers[i] ^ (numbers[i] >> 63 >>> 1);
      if (key == nan) {
        nans++;
      } else {
        low = key < low ? key : low;
        high = key > high ? key : high;
      }
    }
    for (long key : low > high ? new long[0] : new long[] {low, high}) {
      double extreme = Double.longBitsToDouble(key ^ (key >> 63 >>> 1));
      if (type.getPrimitiveTypeName() == PrimitiveTypeName.FLOAT) {
        extremes.updateStats((float) extreme);
      } else {
        extremes.updateStats(extreme);
      }
    }
  }

  private void addBytes(DecodedValues values, boolean @Nullable [] chosen) {
    int signBit = type.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation ? 128 : 0;
    int low = -1;
    int high = -1;
    for (int i = 0; i < values.count; i++) {
      if (chosen != null && !chosen[i]) {
        continue;
      }
      if (low < 0) {
        low = i;
        high = i;
      } else if (precedes(values, high, i, signBit)) {
        high = i;
      } else if (precedes(values, i, low, signBit)) {
        low = i;
      }
    }
    for (int index : new int[] {low, high}) {
      extremes.updateStats(
          Binary.fromReusedByteArray(
              values.bytes, values.starts[index], values.ends[index] - values.starts[index]));
    }
  }

  /** Most pairs differ in their first byte. */
  private static boolean precedes(DecodedValues values, int first, int second, int signBit) {
    byte[] bytes = values.bytes;
    int left = values.starts[first];
    int right = values.starts[second];
    int leftEnd = values.ends[first];
    int rightEnd = values.ends[second];
    if (left < leftEnd && right < rightEnd && bytes[left] != bytes[right]) {
      return ((bytes[left] & 0xFF) ^ signBit) < ((bytes[right] & 0xFF) ^ signBit);
    }
    return Arrays.compareUnsigned(bytes, left, leftEnd, bytes, right, rightEnd) < 0;
  }

  /**
   * Whether the values lie within bounds that are encoded as in a footer.
   *
   * @param tight whether bounds that are whole numbers must also be among the values
   */
  boolean isWithin(byte[] min, byte[] max, boolean tight) {
    Statistics<?> claimed = Statistics.getBuilderForReading(type).withMin(min).withMax(max).build();
    // The library discards bounds that are NaN, as every reader must.
    if (!claimed.hasNonNullValue() || !extremes().hasNonNullValue()) {
      return !tight;
    }
    Comparator<Object> order = type.comparator();
    int below = order.compare(claimed.genericGetMin(), extremes.genericGetMin());
    int above = order.compare(claimed.genericGetMax(), extremes.genericGetMax());
    Object any = extremes.genericGetMin();
    boolean exact = tight && (any instanceof Integer || any instanceof Long);
    return exact ? (below == 0 && above == 0) : (below <= 0 && above >= 0);
  }
}
