package io.sinter.format.parquet.splice;

import io.sinter.format.column.Leaf;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.parquet.write.SplicedChunk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.apache.iceberg.shaded.org.apache.parquet.column.ParquetProperties;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnChunk;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnIndex;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.OffsetIndex;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageLocation;
import org.apache.iceberg.shaded.org.apache.parquet.format.RowGroup;
import org.apache.iceberg.shaded.org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** One row group of a file that has the table's schema, as its footer and indexes describe it. */
final class StoredGroup {
  private static final ParquetMetadataConverter CONVERTER = new ParquetMetadataConverter();

  private final RowGroup group;
  private final SchemaLeaves columns;
  private final StoredIndexes indexes;

  StoredGroup(FetchedFile file, RowGroup group, SchemaLeaves columns) {
    this.group = group;
    this.columns = columns;
    this.indexes = new StoredIndexes(file, group);
  }

  ColumnChunk chunk(int leaf) {
    return group.columns.get(leaf);
  }

  long start() {
    return start(chunk(0).meta_data);
  }

  private static long start(ColumnMetaData meta) {
    return meta.dictionary_page_offset == 0 ? meta.data_page_offset : meta.dictionary_page_offset;
  }

  long bytes() {
    return group.columns.stream().mapToLong(chunk -> chunk.meta_data.total_compressed_size).sum();
  }

  /** Whether the chunks are in this file, each right after the one before. */
  boolean isContiguous() {
    if (group.columns.stream().anyMatch(each -> each.meta_data == null || each.isSetFile_path())) {
      return false;
    }
    long end = start();
    for (ColumnChunk chunk : group.columns) {
      ColumnMetaData meta = chunk.meta_data;
      if (start(meta) != end || meta.dictionary_page_offset >= meta.data_page_offset) {
        return false;
      }
      end += meta.total_compressed_size;
    }
    return true;
  }

  /** A writer gives checksums to all pages or to none. */
  boolean hasChecksums() throws IOException {
    return indexes.pageHeader(start()).isSetCrc();
  }

  /**
   * Whether the indexes and the footer tell the same story. Neither has a checksum, so this is how
   * damage to one of them shows.
   */
  boolean indexesAgree() throws IOException {
    List<@Nullable ColumnIndex> columnIndexes = indexes.columnIndexes();
    List<OffsetIndex> offsetIndexes = indexes.offsetIndexes();
    for (int i = 0; i < columns.size(); i++) {
      ColumnMetaData meta = chunk(i).meta_data;
      List<PageLocation> pages = offsetIndexes.get(i).page_locations;
      ColumnIndex bounds = columnIndexes.get(i);
      if (!covers(pages, meta) || (bounds != null && !addsUp(bounds, pages.size(), i))) {
        return false;
      }
    }
    return true;
  }

  private boolean covers(List<PageLocation> pages, ColumnMetaData meta) {
    long offset = meta.data_page_offset;
    long row = -1;
    for (PageLocation page : pages) {
      if (page.offset != offset
          || (row < 0 ? page.first_row_index != 0 : page.first_row_index <= row)) {
        return false;
      }
      offset += page.compressed_page_size;
      row = page.first_row_index;
    }
    return offset == start(meta) + meta.total_compressed_size && row < group.num_rows;
  }

  private boolean addsUp(ColumnIndex index, int pages, int leaf) {
    if (index.null_counts == null
        || List.of(index.null_pages, index.null_counts, index.min_values, index.max_values).stream()
            .anyMatch(list -> list.size() != pages)) {
      return false;
    }
    Leaf column = columns.leaf(leaf);
    Statistics<?> ofPages = Statistics.createStats(column.type());
    for (int page = 0; page < pages; page++) {
      ofPages.incrementNumNulls(index.null_counts.get(page));
      if (!index.null_pages.get(page)) {
        ofPages.mergeStatistics(
            bounded(
                column,
                ByteBuffers.toByteArray(index.min_values.get(page)),
                ByteBuffers.toByteArray(index.max_values.get(page))));
      }
    }
    Statistics<?> ofChunk = statistics(leaf);
    // The manifest's bounds of floating-point numbers come from their values.
    return ofPages.getNumNulls() == ofChunk.getNumNulls()
        && ofPages.hasNonNullValue() == ofChunk.hasNonNullValue()
        && (column.isFloating()
            || !ofChunk.hasNonNullValue()
            || (isBound(ofChunk.getMinBytes(), ofPages.getMinBytes())
                && isBound(ofChunk.getMaxBytes(), ofPages.getMaxBytes())));
  }

  private static boolean isBound(byte[] ofChunk, byte[] ofPage) {
    return Arrays.equals(ofChunk, ofPage)
        || ofChunk.length > ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH;
  }

  /** As they are stored. Parquet's own conversion would drop a NaN, and change the sign of 0. */
  private Statistics<?> statistics(int leaf) {
    var stored = chunk(leaf).meta_data.statistics;
    if (stored == null) {
      return Statistics.getBuilderForReading(columns.leaf(leaf).type()).build();
    }
    Statistics<?> statistics =
        stored.isSetMin_value()
            ? bounded(columns.leaf(leaf), stored.getMin_value(), stored.getMax_value())
            : Statistics.createStats(columns.leaf(leaf).type());
    statistics.incrementNumNulls(stored.null_count);
    return statistics;
  }

  @SuppressWarnings("deprecation") // Its replacement is the conversion that changes bounds.
  private static Statistics<?> bounded(Leaf leaf, byte[] min, byte[] max) {
    Statistics<?> statistics = Statistics.createStats(leaf.type());
    statistics.setMinMaxFromBytes(min, max);
    return statistics;
  }

  /** For the writer. A Bloom filter that is no longer wanted stays behind. */
  List<SplicedChunk> chunks(IntPredicate wantsBloomFilter) throws IOException {
    List<@Nullable ColumnIndex> columnIndexes = indexes.columnIndexes();
    List<OffsetIndex> offsetIndexes = indexes.offsetIndexes();
    List<SplicedChunk> chunks = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      ColumnMetaData meta = chunk(i).meta_data;
      ColumnIndex bounds = columnIndexes.get(i);
      chunks.add(
          new SplicedChunk(
              metadata(i),
              bounds == null
                  ? null
                  : ParquetMetadataConverter.fromParquetColumnIndex(columns.leaf(i).type(), bounds),
              ParquetMetadataConverter.fromParquetOffsetIndex(offsetIndexes.get(i)),
              wantsBloomFilter.test(i) && meta.isSetBloom_filter_offset()
                  ? indexes.bloomFilter(meta.bloom_filter_offset)
                  : null));
    }
    return chunks;
  }

  private ColumnChunkMetaData metadata(int index) {
    Leaf leaf = columns.leaf(index);
    ColumnMetaData meta = chunk(index).meta_data;
    return ColumnChunkMetaData.get(
        ColumnPath.get(leaf.descriptor().getPath()),
        leaf.type(),
        CompressionCodecName.fromParquet(meta.codec),
        CONVERTER.convertEncodingStats(meta.encoding_stats),
        meta.encodings.stream().map(CONVERTER::getEncoding).collect(Collectors.toSet()),
        statistics(index),
        meta.data_page_offset,
        meta.dictionary_page_offset,
        meta.num_values,
        meta.total_compressed_size,
        meta.total_uncompressed_size);
  }
}
