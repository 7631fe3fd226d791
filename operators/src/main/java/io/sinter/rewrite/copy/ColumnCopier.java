package io.sinter.rewrite.copy;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.format.FileFormats;
import io.sinter.format.FileScan;
import io.sinter.format.OutputFiles;
import io.sinter.format.column.BatchWriter;
import io.sinter.format.column.Batches;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.options.TablePolicy;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Copies live rows, in order, a column at a time, from files of any format into that of the table.
 */
@Internal
public final class ColumnCopier implements Closeable {
  private record Output(String location, DataFile sibling, BatchWriter writer) {}

  private final OutputFiles outputs;
  private final TableView table;
  private final SchemaLeaves columns;
  private final List<Long> rowsPerFile;
  private final List<DataFile> written = new ArrayList<>();
  private final boolean[] live = new boolean[Batches.MAX_ROWS];
  private @Nullable Output output;
  private long rowsInFile;

  private ColumnCopier(OutputFiles outputs, List<Long> rowsPerFile) {
    this.outputs = outputs;
    this.table = outputs.table();
    this.columns = new SchemaLeaves(table.rowSchema());
    this.rowsPerFile = rowsPerFile;
  }

  public static List<DataFile> copy(
      OutputFiles outputs,
      Map<DataFile, RoaringBitmap> inputs,
      TablePolicy policy,
      List<Long> rowsPerFile) {
    try (ColumnCopier copier = new ColumnCopier(outputs, rowsPerFile);
        FileScan scan =
            FileScan.ofWholeRows(outputs.table(), List.copyOf(inputs.keySet()), policy)) {
      inputs.forEach(
          (file, dead) ->
              scan.next(batches -> copier.copy(file, batches, file.recordCount(), dead)));
      return copier.written;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes as many rows as the files are to hold, in the partition of a sibling. */
  public static List<DataFile> copy(
      OutputFiles outputs, DataFile sibling, Batches rows, List<Long> rowsPerFile) {
    try (ColumnCopier copier = new ColumnCopier(outputs, rowsPerFile)) {
      long count = rowsPerFile.stream().mapToLong(Long::longValue).sum();
      copier.copy(sibling, rows, count, new RoaringBitmap());
      return copier.written;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void copy(DataFile source, Batches batches, long count, RoaringBitmap dead) {
    PeekableIntIterator deadRows = dead.getIntIterator();
    long liveLeft = count - dead.getLongCardinality();
    int position = 0;
    try {
      while (liveLeft > 0) {
        Output current = output == null ? open(source) : output;
        long wanted = rowsPerFile.get(written.size()) - rowsInFile;
        int rows = batches.next(limit(dead, position, current.writer().room(), wanted));
        if (rows == 0) {
          throw new IllegalStateException("The rows ended at " + position + " of " + count);
        }
        int kept = markLive(deadRows, position, rows);
        current.writer().write(batches, rows, live);
        position += rows;
        liveLeft -= kept;
        rowsInFile += kept;
        if (kept == wanted) {
          finish(current);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    batches.drain(columns.size());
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

  /** In the source's spec: under another, equality deletes yet to come would miss these rows. */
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
