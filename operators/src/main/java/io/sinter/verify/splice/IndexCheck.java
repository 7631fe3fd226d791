package io.sinter.verify.splice;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.iceberg.shaded.org.apache.parquet.format.BloomFilterHeader;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnChunk;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnIndex;
import org.apache.iceberg.shaded.org.apache.parquet.format.OffsetIndex;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageLocation;
import org.apache.iceberg.shaded.org.apache.parquet.format.RowGroup;
import org.apache.iceberg.shaded.org.apache.parquet.shaded.org.apache.thrift.TBase;

/** Readers skip pages and row groups on the word of indexes and Bloom filters. */
final class IndexCheck {
  private static final int BLOOM_HEADER_BYTES = 256;

  private IndexCheck() {}

  /**
   * Requires that whatever the copy has of them is the original's.
   *
   * @return for each column, where the original says that its data pages are
   */
  static List<List<PageLocation>> requireSame(GroupPair pair) {
    List<ColumnIndex> bounds = columnIndexes(pair.input(), pair.original());
    List<ColumnIndex> copiedBounds = columnIndexes(pair.output(), pair.copy());
    List<OffsetIndex> places = offsetIndexes(pair.input(), pair.original());
    List<OffsetIndex> copiedPlaces = offsetIndexes(pair.output(), pair.copy());
    List<List<PageLocation>> pages = new ArrayList<>();
    for (int i = 0; i < pair.columns(); i++) {
      pair.require(saysNoMore(copiedBounds.get(i), bounds.get(i)), "column index", i);
      List<PageLocation> own = places.get(i).page_locations;
      pair.require(
          own != null && moved(own, pair.shift()).equals(copiedPlaces.get(i).page_locations),
          "offset index",
          i);
      pages.add(own);
      long filter = pair.original().columns.get(i).meta_data.bloom_filter_offset;
      long copiedFilter = pair.copy().columns.get(i).meta_data.bloom_filter_offset;
      pair.require(
          copiedFilter == 0
              || (filter != 0
                  && bloomFilter(pair.input(), filter)
                      .equals(bloomFilter(pair.output(), copiedFilter))),
          "Bloom filter",
          i);
    }
    return pages;
  }

  /** Parquet may write an empty histogram of levels where there was none. */
  private static boolean saysNoMore(ColumnIndex copy, ColumnIndex original) {
    for (ColumnIndex._Fields field : ColumnIndex._Fields.values()) {
      Object claimed = copy.getFieldValue(field);
      Object known = Objects.requireNonNullElse(original.getFieldValue(field), List.of());
      if (claimed != null && !claimed.equals(known)) {
        return false;
      }
    }
    return true;
  }

  private static List<PageLocation> moved(List<PageLocation> pages, long shift) {
    return pages.stream().map(page -> page.deepCopy().setOffset(page.offset + shift)).toList();
  }

  private static List<ColumnIndex> columnIndexes(OpenFile file, RowGroup group) {
    return read(
        file, group, ColumnIndex::new, c -> c.column_index_offset, c -> c.column_index_length);
  }

  private static List<OffsetIndex> offsetIndexes(OpenFile file, RowGroup group) {
    return read(
        file, group, OffsetIndex::new, c -> c.offset_index_offset, c -> c.offset_index_length);
  }

  /** In one request. A chunk without an index gets an empty one. */
  private static <T extends TBase<?, ?>> List<T> read(
      OpenFile file,
      RowGroup group,
      Supplier<T> empty,
      ToLongFunction<ColumnChunk> offset,
      ToIntFunction<ColumnChunk> length) {
    long from = file.bytes().length();
    long to = 0;
    for (ColumnChunk chunk : group.columns) {
      long at = offset.applyAsLong(chunk);
      from = at == 0 ? from : Math.min(from, at);
      to = Math.max(to, at + length.applyAsInt(chunk));
    }
    ByteBuffer all = file.read(from, Math.max(0, to - from));
    List<T> indexes = new ArrayList<>();
    for (ColumnChunk chunk : group.columns) {
      T index = empty.get();
      int at = (int) (offset.applyAsLong(chunk) - from);
      if (offset.applyAsLong(chunk) != 0) {
        OpenFile.reading(
            file.entry(),
            () ->
                OpenFile.parse(
                    index, ByteBufferInputStream.wrap(all.slice(at, length.applyAsInt(chunk)))));
      }
      indexes.add(index);
    }
    return indexes;
  }

  private record StoredFilter(BloomFilterHeader header, ByteBuffer bits) {}

  private static StoredFilter bloomFilter(OpenFile file, long offset) {
    ByteBufferInputStream in =
        ByteBufferInputStream.wrap(
            file.read(offset, Math.min(BLOOM_HEADER_BYTES, file.bytes().length() - offset)));
    BloomFilterHeader header =
        OpenFile.reading(file.entry(), () -> OpenFile.parse(new BloomFilterHeader(), in));
    return new StoredFilter(header, file.read(offset + in.position(), header.numBytes));
  }
}
