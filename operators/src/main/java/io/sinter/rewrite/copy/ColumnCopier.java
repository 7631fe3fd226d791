package io.sinter.rewrite.copy;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.format.FileFormats;
import io.sinter.format.OutputFiles;
import io.sinter.format.column.BatchWriter;
import io.sinter.format.column.Batches;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.parquet.splice.SpliceSource;
import io.sinter.format.parquet.write.ColumnarWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Copies live rows, in order, a column at a time, from files of any format into that of the table.
 * It splices the row groups that its plan names.
 */
@Internal
public final class ColumnCopier implements Closeable {
  private record Output(String location, DataFile sibling, BatchWriter writer) {}

  private final OutputFiles outputs;
  private final TableView table;
  private final SchemaLeaves columns;
  private final SplicePlan plan;
  private final @Nullable SortOrder order;
  private final List<Long> rowsPerFile;
  private final List<DataFile> written = new ArrayList<>();
  private final boolean[] live = new boolean[Batches.MAX_ROWS];
  private @Nullable Output output;
  private long rowsInFile;
  private long rowsCopied;

  /** Each file is recorded as being in the order, unless that is null. */
  ColumnCopier(OutputFiles outputs, SplicePlan plan, @Nullable SortOrder order) {
    this.order = order;
    this.outputs = outputs;
    this.table = outputs.table();
    this.columns = outputs.columns();
    this.plan = plan;
    this.rowsPerFile = plan.rowsPerFile();
  }

  /** Writes as many rows as the files are to hold, in the partition of a sibling. */
  public static List<DataFile> copy(
      OutputFiles outputs,
      DataFile sibling,
      Batches rows,
      List<Long> rowsPerFile,
      @Nullable SortOrder order) {
    try (ColumnCopier copier = new ColumnCopier(outputs, new SplicePlan(rowsPerFile), order)) {
      long count = rowsPerFile.stream().mapToLong(Long::longValue).sum();
      copier.copy(sibling, rows, count, new RoaringBitmap());
      return copier.written;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<DataFile> written() {
    return written;
  }

  /** Copies a file of which the plan splices some row groups. */
  void copy(DataFile source, SpliceSource groups, RoaringBitmap dead) throws IOException {
    long position = 0;
    for (SpliceSource.Admitted group : plan.splicedOf(source)) {
      encode(source, groups, position, group.position(), dead);
      Output current = output == null ? open(source) : output;
      groups.spliceInto((ColumnarWriter) current.writer());
      count(current, group.rows());
      position = group.position() + group.rows();
    }
    encode(source, groups, position, source.recordCount(), dead);
  }

  private void encode(
      DataFile source, SpliceSource groups, long from, long to, RoaringBitmap dead) {
    if (from < to) {
      RoaringBitmap within = RoaringBitmap.addOffset(dead.selectRange(from, to), -from);
      copy(source, groups.read(to - from), to - from, within);
    }
  }

  void copy(DataFile source, Batches batches, long count, RoaringBitmap dead) {
    PeekableIntIterator deadRows = dead.getIntIterator();
    long liveLeft = count - dead.getLongCardinality();
    int position = 0;
    try {
      while (liveLeft > 0) {
        Output current = output == null ? open(source) : output;
        long wanted = rowsPerFile.get(written.size()) - rowsInFile;
        long untilSplice = plan.rowsUntilSplice(rowsCopied);
        if (untilSplice < wanted) {
          ((ColumnarWriter) current.writer()).expectSpliceAfter(untilSplice);
        }
        int rows = batches.next(limit(dead, position, current.writer().room(), wanted));
        if (rows == 0) {
          throw new IllegalStateException("The rows ended at " + position + " of " + count);
        }
        int kept = markLive(deadRows, position, rows);
        current.writer().write(batches, rows, live);
        position += rows;
        liveLeft -= kept;
        count(current, kept);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    batches.drain(columns.size());
  }

  private void count(Output current, long rows) throws IOException {
    rowsCopied += rows;
    rowsInFile += rows;
    if (rowsInFile == rowsPerFile.get(written.size())) {
      finish(current);
    }
  }

  /** The most rows from a position, up to {@code room}, of which no more than wanted are live. */
  private static int limit(RoaringBitmap dead, int position, int room, long wanted) {
    if (wanted >= room) {
      return room;
    }
    int rows = 0;
    for (long taken = 0; rows < room && taken < wanted; rows++) {
      taken += dead.contains(position + rows) ? 0 : 1;
    }
    return rows;
  }

  private int markLive(PeekableIntIterator deadRows, int position, int rows) {
    Arrays.fill(live, 0, rows, true);
    int kept = rows;
    while (deadRows.hasNext() && deadRows.peekNext() - position < rows) {
      live[deadRows.next() - position] = false;
      kept--;
    }
    return kept;
  }

  private Output open(DataFile source) throws IOException {
    OutputFile file = outputs.beside(source, outputs.dataFormat());
    BatchWriter writer = FileFormats.write(outputs.dataFormat(), file, columns, table.properties());
    output = new Output(file.location(), source, writer);
    return output;
  }

  /** In the sibling's spec, which need not be the table's current one. */
  private void finish(Output current) throws IOException {
    BatchWriter.Written file = current.writer().finish(MetricsConfig.forTable(table.table()));
    close();
    written.add(
        DataFiles.builder(table.spec(current.sibling()))
            .withFormat(outputs.dataFormat())
            .withPath(current.location())
            .withPartition(current.sibling().partition())
            .withFileSizeInBytes(file.length())
            .withMetrics(file.metrics())
            .withSplitOffsets(file.splitOffsets())
            .withSortOrder(order)
            .build());
  }

  @Override
  public void close() throws IOException {
    Output current = output;
    output = null;
    rowsInFile = 0;
    if (current != null) {
      current.writer().close();
    }
  }
}
