package io.sinter.rewrite.resolve;

import io.sinter.format.bind.RowGroupFilter;
import io.sinter.format.column.Batches;
import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.ColumnValues;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.parquet.read.ChunkBounds;
import java.util.Arrays;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The values that deleted keys have in each key column: all of them while they are few, and then
 * the least and the greatest. A row group has no deleted row if one column has none of them.
 */
final class KeyBounds implements RowGroupFilter {
  /** For each column. It holds 4,096 numbers. */
  private static final int MAX_BYTES = 256 << 10;

  private static final int BYTES_PER_VALUE = 56;

  private final Column[] columns;

  KeyBounds(SchemaLeaves leaves) {
    this.columns =
        IntStream.range(0, leaves.size())
            .mapToObj(leaf -> new Column(leaves.leaf(leaf)))
            .toArray(Column[]::new);
  }

  /** The rows of a delete file, whose values are noted as they are read. */
  Batches noting(Batches deletes) {
    return new Batches() {
      @Override
      public int next(int maxRows) {
        return deletes.next(maxRows);
      }

      @Override
      public @Nullable ColumnSlice read(int leaf) {
        ColumnSlice slice = deletes.read(leaf);
        if (slice != null) {
          columns[leaf].add(slice);
        }
        return slice;
      }
    };
  }

  @Override
  public boolean excludes(int leaf, ChunkBounds bounds) {
    return columns[leaf].excludes(bounds);
  }

  private static final class Column {
    private final Leaf leaf;
    private final NavigableSet<byte[]> values = new TreeSet<>(Arrays::compareUnsigned);
    private long bytes;
    private boolean hasNull;

    Column(Leaf leaf) {
      this.leaf = leaf;
    }

    private boolean hasAll() {
      return bytes <= MAX_BYTES;
    }

    void add(ColumnSlice slice) {
      hasNull |= slice.hasNulls();
      int next = 0;
      while (next < slice.present && hasAll()) {
        byte[] value = valueAt(slice.values, slice.ids[next++]);
        bytes += values.add(value) ? BYTES_PER_VALUE + value.length : 0;
      }
      if (next < slice.present) {
        int least = slice.ids[next];
        int greatest = least;
        for (int i = next + 1; i < slice.present; i++) {
          if (precedes(slice.values, greatest, slice.ids[i])) {
            greatest = slice.ids[i];
          } else if (precedes(slice.values, slice.ids[i], least)) {
            least = slice.ids[i];
          }
        }
        values.add(valueAt(slice.values, least));
        values.add(valueAt(slice.values, greatest));
        values.subSet(values.first(), false, values.last(), false).clear();
      }
    }

    private byte[] valueAt(ColumnValues all, int id) {
      return leaf.isBytes()
          ? Arrays.copyOfRange(all.bytes, all.starts[id], all.starts[id] + all.lengths[id])
          : ChunkBounds.ofNumber(all.numbers[id]);
    }

    private boolean precedes(ColumnValues all, int first, int second) {
      if (!leaf.isBytes()) {
        return all.numbers[first] < all.numbers[second];
      }
      int left = all.starts[first];
      int right = all.starts[second];
      return Arrays.compareUnsigned(
              all.bytes,
              left,
              left + all.lengths[first],
              all.bytes,
              right,
              right + all.lengths[second])
          < 0;
    }

    boolean excludes(ChunkBounds bounds) {
      if (hasNull && bounds.mayHaveNulls()) {
        return false;
      }
      byte[] next = values.ceiling(bounds.min());
      return next == null || bounds.isBelow(hasAll() ? next : values.first());
    }
  }
}
