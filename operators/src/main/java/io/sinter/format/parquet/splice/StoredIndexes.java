package io.sinter.format.parquet.splice;

import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.fetch.SizeLimit;
import io.sinter.format.parquet.read.ThriftReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.iceberg.shaded.org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.iceberg.shaded.org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.iceberg.shaded.org.apache.parquet.format.BloomFilterHeader;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnChunk;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnIndex;
import org.apache.iceberg.shaded.org.apache.parquet.format.OffsetIndex;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageHeader;
import org.apache.iceberg.shaded.org.apache.parquet.format.RowGroup;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.apache.iceberg.shaded.org.apache.parquet.shaded.org.apache.thrift.TBase;
import org.jspecify.annotations.Nullable;

/** Fetches and parses what a file stores beside the pages of a row group. */
final class StoredIndexes {
  /** Enough for the header of a page or of a Bloom filter. */
  private static final int HEADER_BYTES = 16 << 10;

  private final FetchedFile file;
  private final RowGroup group;

  StoredIndexes(FetchedFile file, RowGroup group) {
    this.file = file;
    this.group = group;
  }

  List<@Nullable ColumnIndex> columnIndexes() throws IOException {
    return all(ColumnIndex::new, c -> c.column_index_offset, c -> c.column_index_length);
  }

  /** Only for a row group in which each chunk names one. */
  List<OffsetIndex> offsetIndexes() throws IOException {
    List<OffsetIndex> indexes = new ArrayList<>();
    for (OffsetIndex index :
        all(OffsetIndex::new, c -> c.offset_index_offset, c -> c.offset_index_length)) {
      if (index == null) {
        throw new ParquetDecodingException("an offset index is empty");
      }
      indexes.add(index);
    }
    return indexes;
  }

  /** One index for each chunk. Those of a kind lie together, so one request fetches them. */
  private <T extends TBase<?, ?>> List<@Nullable T> all(
      Supplier<T> empty, ToLongFunction<ColumnChunk> offset, ToIntFunction<ColumnChunk> length)
      throws IOException {
    List<ColumnChunk> indexed =
        group.columns.stream().filter(chunk -> offset.applyAsLong(chunk) != 0).toList();
    long start = indexed.stream().mapToLong(offset).min().orElse(file.length());
    long end =
        indexed.stream()
            .mapToLong(chunk -> offset.applyAsLong(chunk) + length.applyAsInt(chunk))
            .max()
            .orElse(start);
    int size = SizeLimit.affordable((int) Math.min(end - start, Integer.MAX_VALUE), "page index");
    ByteBuffer bytes = file.read(start, size).slice();
    List<@Nullable T> indexes = new ArrayList<>();
    for (ColumnChunk chunk : group.columns) {
      long at = offset.applyAsLong(chunk);
      if (at != 0 && length.applyAsInt(chunk) <= 0) {
        throw new ParquetDecodingException("a page index has no length");
      }
      indexes.add(
          at == 0
              ? null
              : parse(
                  empty.get(), stream(bytes.slice((int) (at - start), length.applyAsInt(chunk)))));
    }
    return indexes;
  }

  PageHeader pageHeader(long offset) throws IOException {
    return parse(new PageHeader(), header(offset));
  }

  BloomFilter bloomFilter(long offset) throws IOException {
    ByteBufferInputStream in = header(offset);
    BloomFilterHeader header = parse(new BloomFilterHeader(), in);
    if (!header.algorithm.isSetBLOCK()
        || !header.hash.isSetXXHASH()
        || !header.compression.isSetUNCOMPRESSED()) {
      throw new ParquetDecodingException("a Bloom filter is of an unknown kind");
    }
    ByteBuffer stored =
        file.read(offset + in.position(), SizeLimit.affordable(header.numBytes, "Bloom filter"));
    byte[] bits = new byte[stored.remaining()];
    stored.get(bits);
    return new BlockSplitBloomFilter(bits);
  }

  private ByteBufferInputStream header(long offset) throws IOException {
    return stream(file.read(offset, (int) Math.min(HEADER_BYTES, file.length() - offset)));
  }

  private static ByteBufferInputStream stream(ByteBuffer bytes) {
    return ByteBufferInputStream.wrap(bytes.slice());
  }

  private static <T extends TBase<?, ?>> T parse(T empty, ByteBufferInputStream in) {
    return ThriftReader.read(empty, in, in.available());
  }
}
