package io.sinter.format.parquet.read;

import io.sinter.Internal;
import io.sinter.format.fetch.SizeLimit;
import io.sinter.format.parquet.RleDecoder;
import java.io.IOException;
import java.util.zip.CRC32;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.CompressionCodec;
import org.apache.iceberg.shaded.org.apache.parquet.format.DataPageHeaderV2;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageHeader;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageType;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;

/** The pages of one column chunk, checked against their checksums and decompressed. */
@Internal
public final class ChunkPages {
  private final ColumnMetaData meta;
  private final ChunkStream chunk;
  private final Decompressor decompressor;
  private byte[] bytes = {};
  private boolean givenAway;
  private long entriesLeft;

  ChunkPages(ColumnMetaData meta, ChunkStream chunk, Decompressor decompressor) {
    this.meta = meta;
    this.chunk = chunk;
    this.decompressor = decompressor;
    this.entriesLeft = meta.num_values;
  }

  public ColumnMetaData metadata() {
    return meta;
  }

  public boolean hasNext() {
    return entriesLeft > 0;
  }

  /** The next dictionary page, or data page with entries. */
  public PageHeader next() throws IOException {
    while (true) {
      PageHeader header = ThriftReader.read(new PageHeader(), chunk, meta.total_compressed_size);
      int stored = SizeLimit.affordable(header.compressed_page_size, "page");
      if (stored > meta.total_compressed_size) {
        throw new ParquetDecodingException("a page is larger than its column");
      }
      int start = chunk.take(stored);
      if (header.isSetCrc()) {
        CRC32 crc = new CRC32();
        crc.update(chunk.taken, start, stored);
        if ((int) crc.getValue() != header.crc) {
          throw new ParquetDecodingException("a page does not match its checksum");
        }
      }
      int entries = entries(header);
      if (entries < 0 || entries > entriesLeft) {
        throw new ParquetDecodingException("a page holds more values than its column");
      }
      entriesLeft -= entries;
      if (entries > 0 || header.type == PageType.DICTIONARY_PAGE) {
        inflate(header, start);
        return header;
      }
    }
  }

  /**
   * The last page, followed by {@link RleDecoder#SLACK} spare bytes. The next page overwrites it,
   * unless it is a dictionary.
   */
  public byte[] bytes() {
    return bytes;
  }

  /** The values, nulls and empty collections in a page. */
  public static int entries(PageHeader header) {
    if (header.type == PageType.DATA_PAGE && header.isSetData_page_header()) {
      return header.data_page_header.num_values;
    } else if (header.type == PageType.DATA_PAGE_V2 && header.isSetData_page_header_v2()) {
      return header.data_page_header_v2.num_values;
    } else if (header.type == PageType.INDEX_PAGE
        || (header.type == PageType.DICTIONARY_PAGE && header.isSetDictionary_page_header())) {
      return 0;
    }
    throw new ParquetDecodingException("a page lacks the header of its kind");
  }

  private void inflate(PageHeader header, int start) throws IOException {
    int size = SizeLimit.affordable(header.uncompressed_page_size, "page");
    int stored = header.compressed_page_size;
    CompressionCodec codec = meta.codec;
    // The levels of a version 2 page are never compressed.
    int raw = 0;
    if (header.type == PageType.DATA_PAGE_V2) {
      DataPageHeaderV2 data = header.data_page_header_v2;
      raw = data.repetition_levels_byte_length + data.definition_levels_byte_length;
      codec = data.is_compressed ? codec : CompressionCodec.UNCOMPRESSED;
      if ((data.repetition_levels_byte_length | data.definition_levels_byte_length | raw) < 0
          || raw > Math.min(size, stored)) {
        throw new ParquetDecodingException("a page's levels lie outside it");
      }
    }
    if (givenAway) {
      bytes = new byte[size + RleDecoder.SLACK];
    } else if (bytes.length - RleDecoder.SLACK < size) {
      bytes = new byte[Math.max(size + RleDecoder.SLACK, bytes.length / 4 * 5)];
    }
    givenAway = header.type == PageType.DICTIONARY_PAGE;
    System.arraycopy(chunk.taken, start, bytes, 0, raw);
    decompressor.decompress(codec, chunk.taken, start + raw, stored - raw, bytes, raw, size - raw);
  }
}
