package io.sinter.format.deletes;

import io.sinter.Internal;
import io.sinter.format.bind.ConstantColumn;
import io.sinter.format.column.Batches;
import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.ColumnValues;
import io.sinter.format.column.SchemaLeaves;
import java.nio.charset.StandardCharsets;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** The rows of a position delete file: a data file's path, and a position in it. */
@Internal
public final class PositionRows {
  private static final int PATH = 0;
  private static final int POSITION = 1;

  private PositionRows() {}

  public static SchemaLeaves columns() {
    return new SchemaLeaves(DeleteSchemaUtil.pathPosSchema());
  }

  /** Gives each position to the consumer that {@code byPath} has for its path. */
  public static void read(Batches file, Function<String, LongConsumer> byPath) {
    LongConsumer[] targets = {};
    for (int rows = file.next(Batches.MAX_ROWS); rows > 0; rows = file.next(Batches.MAX_ROWS)) {
      targets = targets.length < rows ? new LongConsumer[rows] : targets;
      for (ColumnSlice slice = file.read(PATH); slice != null; slice = file.read(PATH)) {
        findTargets(slice, byPath, targets);
      }
      for (ColumnSlice slice = file.read(POSITION); slice != null; slice = file.read(POSITION)) {
        for (int i = 0; i < slice.entries; i++) {
          targets[slice.rowsBefore + i].accept(slice.values.numbers[slice.ids[i]]);
        }
      }
    }
  }

  private static void findTargets(
      ColumnSlice paths, Function<String, LongConsumer> byPath, LongConsumer[] targets) {
    ColumnValues values = paths.values;
    for (int i = 0; i < paths.entries; i++) {
      int id = paths.ids[i];
      int row = paths.rowsBefore + i;
      if (i > 0 && id == paths.ids[i - 1]) {
        targets[row] = targets[row - 1];
      } else {
        targets[row] =
            byPath.apply(
                new String(
                    values.bytes, values.starts[id], values.lengths[id], StandardCharsets.UTF_8));
      }
    }
  }

  /** The rows that delete these positions from one data file, in ascending order. */
  public static Batches of(SchemaLeaves columns, String path, RoaringBitmap positions) {
    ConstantColumn paths = new ConstantColumn(columns.leaf(PATH), path, 0);
    IntIterator remaining = positions.getIntIterator();
    int capacity = Math.max(1, Math.min(Batches.MAX_ROWS, positions.getCardinality()));
    return new Batches() {
      private final ColumnSlice pathSlice = new ColumnSlice(capacity);
      private final ColumnSlice numbers = new ColumnSlice(capacity);
      private boolean unread;

      @Override
      public int next(int maxRows) {
        numbers.scratch.clear();
        while (numbers.scratch.count < maxRows && remaining.hasNext()) {
          numbers.scratch.add(columns.leaf(POSITION), remaining.next());
        }
        numbers.entries = numbers.scratch.count;
        numbers.present = numbers.entries;
        numbers.useScratch();
        paths.begin(0, numbers.entries);
        unread = true;
        return numbers.entries;
      }

      @Override
      public @Nullable ColumnSlice read(int leaf) {
        if (leaf == PATH) {
          return paths.fill(pathSlice) ? pathSlice : null;
        }
        boolean first = unread;
        unread = false;
        return first ? numbers : null;
      }
    };
  }
}
