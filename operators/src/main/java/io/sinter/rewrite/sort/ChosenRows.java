package io.sinter.rewrite.sort;

import io.sinter.format.FileScan;
import io.sinter.format.column.Batches;
import io.sinter.format.column.LiveEntries;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.row.EncodedRows;
import java.util.Arrays;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Reads some rows of some files. The others are dropped while they are still columns. */
final class ChosenRows {
  /** Takes each row, which is valid until it returns. */
  interface Consumer {
    void accept(DataFile file, int position, EncodedRows row);
  }

  private ChosenRows() {}

  /** The scan must be of these files, and is closed. */
  static void read(FileScan scan, Map<DataFile, RoaringBitmap> chosen, Consumer consumer) {
    try (scan) {
      EncodedRows rows = new EncodedRows(scan.columns());
      chosen.forEach(
          (file, positions) -> {
            IntIterator given = positions.getIntIterator();
            scan.next(
                batches ->
                    read(
                        batches,
                        scan.columns(),
                        rows,
                        positions,
                        (n, row) -> consumer.accept(file, given.next(), row)));
          });
    }
  }

  private static void read(
      Batches file,
      SchemaLeaves columns,
      EncodedRows rows,
      RoaringBitmap positions,
      EncodedRows.RowConsumer consumer) {
    PeekableIntIterator wanted = positions.getIntIterator();
    boolean[] marks = new boolean[Batches.MAX_ROWS];
    int first = 0;
    for (int count = file.next(marks.length); count > 0; count = file.next(marks.length)) {
      boolean all = mark(wanted, first, count, marks) == count;
      rows.readBatch(
          file,
          0,
          (slice, leaf) -> {
            if (!all) {
              LiveEntries.keep(columns.leaf(leaf), slice, marks);
            }
          },
          consumer);
      first += count;
    }
  }

  private static int mark(PeekableIntIterator wanted, int first, int count, boolean[] marks) {
    Arrays.fill(marks, 0, count, false);
    int marked = 0;
    for (; wanted.hasNext() && wanted.peekNext() - first < count; marked++) {
      marks[wanted.next() - first] = true;
    }
    return marked;
  }
}
