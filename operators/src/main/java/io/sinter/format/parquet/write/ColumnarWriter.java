package io.sinter.format.parquet.write;

import io.sinter.Internal;
import io.sinter.format.column.BatchWriter;
import io.sinter.format.column.Batches;
import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.GrowingBuffer;
import io.sinter.format.column.LiveEntries;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.metrics.ColumnSummary;
import io.sinter.format.metrics.FileMetrics;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.iceberg.shaded.org.apache.parquet.column.ParquetProperties;
import org.apache.iceberg.shaded.org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.iceberg.shaded.org.apache.parquet.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/** Writes one Parquet file from batches. Parquet's library writes the indexes and the footer. */
@Internal
public final class ColumnarWriter implements BatchWriter {
  /** The rows of a row group's first batch, from which the size of a row is learnt. */
  private static final int PROBE_ROWS = 100;

  /**
   * The heap that a row group may take beyond its target size. One with hundreds of columns, or
   * many large dictionaries, ends early rather than take more.
   */
  public static final long MAX_OVERHEAD = 96 << 20;

  /** The footer's list of the row groups that were copied as bytes, numbered from 0. */
  private static final String SPLICED = "sinter.spliced-row-groups";

  private final SchemaLeaves columns;
  private final WriteSettings settings;
  private final int rowGroupBytes;
  private final List<ColumnSummary> summaries = new ArrayList<>();
  private final GrowingBuffer workspace = new GrowingBuffer();
  private final BytesInputCompressor compressor;
  private final OutputStream stream;
  private final StreamOutputFile file;
  private final ParquetFileWriter writer;

  private final List<ChunkWriter> chunks = new ArrayList<>();
  private @Nullable ColumnChunkPageWriteStore store;
  private long rowsInGroup;
  private int room = PROBE_ROWS;
  private int rowGroups;
  private final StringJoiner spliced = new StringJoiner(",");
  private long rowsBeforeSplice = Long.MAX_VALUE;
  private boolean finished;

  public ColumnarWriter(OutputFile output, SchemaLeaves columns, WriteSettings settings)
      throws IOException {
    this.columns = columns;
    this.settings = settings;
    this.rowGroupBytes = settings.rowGroupBytes();
    for (int i = 0; i < columns.size(); i++) {
      summaries.add(new ColumnSummary(columns.leaf(i)));
    }
    this.compressor = Compressor.of(settings);
    try {
      this.stream = output.create();
    } catch (RuntimeException e) {
      // Its memory is native, and nobody can close a writer that was never made.
      compressor.release();
      throw e;
    }
    this.file = new StreamOutputFile(stream);
    this.writer =
        new ParquetFileWriter(
            file,
            columns.footer().type(),
            ParquetFileWriter.Mode.CREATE,
            rowGroupBytes,
            0,
            ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH,
            ParquetProperties.DEFAULT_STATISTICS_TRUNCATE_LENGTH,
            ParquetProperties.DEFAULT_PAGE_WRITE_CHECKSUM_ENABLED);
    writer.start();
  }

  /** Few enough for the row group to end near its size. */
  @Override
  public int room() {
    return room;
  }

  @Override
  public void write(Batches batch, int rows, boolean[] live) throws IOException {
    int kept = LiveEntries.count(live, rows);
    if (store == null) {
      startRowGroup();
    }
    for (int leaf = 0; leaf < columns.size(); leaf++) {
      for (ColumnSlice slice = batch.read(leaf); slice != null; slice = batch.read(leaf)) {
        if (kept < rows) {
          LiveEntries.keep(columns.leaf(leaf), slice, live);
        }
        chunks.get(leaf).write(slice);
      }
    }
    rowsInGroup += kept;
    rowsBeforeSplice -= kept;
    long size = 0;
    long overhead = 0;
    for (ChunkWriter chunk : chunks) {
      size += chunk.size();
      overhead += chunk.overhead();
    }
    if (rowsInGroup == 0) {
      room = Batches.MAX_ROWS;
      return;
    }
    long full = fullSize(size);
    if (size >= full || size + overhead >= rowGroupBytes + MAX_OVERHEAD) {
      endRowGroup();
    } else {
      long fitting = (full - size) / (size / rowsInGroup + 1) + 1;
      room = (int) Math.min(Batches.MAX_ROWS, fitting);
    }
  }

  /** The last two row groups before a spliced one share their rows, rather than leave a sliver. */
  private long fullSize(long size) {
    double untilSplice = size + (double) size / rowsInGroup * rowsBeforeSplice;
    return untilSplice > rowGroupBytes && untilSplice < 1.5 * rowGroupBytes
        ? (long) (untilSplice / 2)
        : rowGroupBytes;
  }

  /** Announces that {@link #splice} will end the open row group after this many more rows. */
  public void expectSpliceAfter(long rows) {
    rowsBeforeSplice = rows;
  }

  /**
   * Ends the open row group, and adds one of another file as it is stored. The caller adds its
   * values to each leaf's {@link #summary}.
   *
   * @param pages the other file, which is read forwards through the chunks
   */
  public void splice(long rows, List<SplicedChunk> stored, SeekableInputStream pages)
      throws IOException {
    endRowGroup();
    writer.startBlock(rows);
    for (int i = 0; i < columns.size(); i++) {
      SplicedChunk chunk = stored.get(i);
      writer.appendColumnChunk(
          columns.leaf(i).descriptor(),
          pages,
          chunk.metadata(),
          chunk.bloomFilter(),
          chunk.columnIndex(),
          chunk.offsetIndex());
    }
    writer.endBlock();
    spliced.add(Integer.toString(rowGroups++));
    rowsBeforeSplice = Long.MAX_VALUE;
  }

  public ColumnSummary summary(int leaf) {
    return summaries.get(leaf);
  }

  @Override
  public Written finish(MetricsConfig metricsConfig) throws IOException {
    return finish(metricsConfig, Map.of());
  }

  /**
   * Completes the file.
   *
   * @param metadata for the footer, beside the schema
   */
  public Written finish(MetricsConfig metricsConfig, Map<String, String> metadata)
      throws IOException {
    endRowGroup();
    Map<String, String> all = new HashMap<>(metadata);
    all.putAll(columns.footer().metadata());
    if (spliced.length() > 0) {
      all.put(SPLICED, spliced.toString());
    }
    writer.end(all);
    finished = true;
    ParquetMetadata footer = writer.getFooter();
    Metrics metrics = FileMetrics.of(columns, footer.getBlocks(), summaries, metricsConfig);
    return new Written(file.length(), metrics, ParquetUtil.getSplitOffsets(footer));
  }

  private void startRowGroup() {
    store =
        new ColumnChunkPageWriteStore(
            compressor,
            columns.type(),
            HeapByteBufferAllocator.getInstance(),
            ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH,
            ParquetProperties.DEFAULT_PAGE_WRITE_CHECKSUM_ENABLED);
    for (int i = 0; i < columns.size(); i++) {
      chunks.add(
          new ChunkWriter(
              columns.leaf(i), columns.name(i), settings, summaries.get(i), store, workspace));
    }
  }

  private void endRowGroup() throws IOException {
    if (store != null && rowsInGroup > 0) {
      for (ChunkWriter chunk : chunks) {
        chunk.finish();
      }
      writer.startBlock(rowsInGroup);
      store.flushToFileWriter(writer);
      writer.endBlock();
      rowGroups++;
    }
    chunks.clear();
    store = null;
    rowsInGroup = 0;
    room = PROBE_ROWS;
  }

  @Override
  public void close() throws IOException {
    compressor.release();
    if (!finished) {
      stream.close();
    }
  }
}
