package io.sinter.format.column;

import io.sinter.Internal;
import java.util.Arrays;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Non-null values of one leaf: numbers, or ranges of one byte array. */
@Internal
public final class ColumnValues {
  private static final long[] NO_NUMBERS = {};
  private static final int[] NO_RANGES = {};
  private static final byte[] NO_BYTES = {};

  public int count;
  public long[] numbers = NO_NUMBERS;
  public byte[] bytes = NO_BYTES;
  public int[] starts = NO_RANGES;
  public int[] lengths = NO_RANGES;

  /** No byte string is longer than this. */
  public int longest;

  /** Holds the byte strings that were added, rather than pointed at, in Parquet's plain layout. */
  private final GrowingBuffer owned = new GrowingBuffer();

  public static ColumnValues of(long... numbers) {
    ColumnValues values = new ColumnValues();
    values.numbers = numbers;
    values.count = numbers.length;
    return values;
  }

  public void clear() {
    count = 0;
    longest = 0;
    owned.size = 0;
  }

  public void reserve(Leaf leaf, int more) {
    int needed = count + more;
    if (!leaf.isBytes() && needed > numbers.length) {
      numbers = Arrays.copyOf(numbers, Math.max(needed, 2 * count));
    } else if (leaf.isBytes() && needed > starts.length) {
      starts = Arrays.copyOf(starts, Math.max(needed, 2 * count));
      lengths = Arrays.copyOf(lengths, starts.length);
    }
  }

  public void add(Leaf leaf, long number) {
    reserve(leaf, 1);
    numbers[count++] = number;
  }

  public void add(Leaf leaf, byte[] source, int start, int length) {
    reserve(leaf, 1);
    if (leaf.kind() == PrimitiveTypeName.BINARY) {
      owned.putInt(length);
    } else if (length != leaf.width()) {
      throw new IllegalArgumentException("Cannot store " + length + " bytes as " + leaf.type());
    }
    starts[count] = owned.size;
    lengths[count++] = length;
    owned.put(source, start, length);
    bytes = owned.bytes;
    longest = Math.max(longest, length);
  }

  /** Adds the values of another set that {@code ids[from..to)} name. */
  public void addAll(Leaf leaf, ColumnValues source, int[] ids, int from, int to) {
    reserve(leaf, to - from);
    if (leaf.isBytes()) {
      for (int i = from; i < to; i++) {
        add(leaf, source.bytes, source.starts[ids[i]], source.lengths[ids[i]]);
      }
    } else {
      long[] origin = source.numbers;
      int shift = count - from;
      for (int i = from; i < to; i++) {
        numbers[shift + i] = origin[ids[i]];
      }
      count += to - from;
    }
  }

  /** The size of the added values in the plain encoding, or more. */
  public long plainSize(Leaf leaf) {
    return leaf.isBytes() ? owned.size : (long) count * leaf.width();
  }

  /** Writes the added values in the plain encoding. */
  public void writePlain(Leaf leaf, GrowingBuffer out) {
    if (leaf.isBytes()) {
      out.put(owned.bytes, 0, owned.size);
    } else if (leaf.kind() == PrimitiveTypeName.BOOLEAN) {
      writeBits(out);
    } else {
      // A narrow value is written wide, and the next one covers the excess.
      int width = leaf.width();
      out.reserve(count * width + Long.BYTES);
      for (int i = 0; i < count; i++) {
        LittleEndian.putLong(out.bytes, out.size + i * width, numbers[i]);
      }
      out.size += count * width;
    }
  }

  private void writeBits(GrowingBuffer out) {
    for (int first = 0; first < count; first += Byte.SIZE) {
      int bits = 0;
      for (int i = first; i < Math.min(count, first + Byte.SIZE); i++) {
        bits |= (int) numbers[i] << (i - first);
      }
      out.putByte(bits);
    }
  }
}
