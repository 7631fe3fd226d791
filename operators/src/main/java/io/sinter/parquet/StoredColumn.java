package io.sinter.parquet;

import java.io.IOException;
import java.util.zip.CRC32;
import org.apache.iceberg.shaded.org.apache.parquet.column.Encoding;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.CompressionCodec;
import org.apache.iceberg.shaded.org.apache.parquet.format.DataPageHeader;
import org.apache.iceberg.shaded.org.apache.parquet.format.DataPageHeaderV2;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageHeader;
import org.apache.iceberg.shaded.org.apache.parquet.format.Util;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/** Reads the pages of a column chunk. */
final class StoredColumn implements Column {
  private static final int REPS_AHEAD = 1024;
  private static final RleDecoder NO_LEVELS =
      new RleDecoder(new byte[RleDecoder.SLACK], 0, 0, 0, 0);

  private final Leaf stored;
  private final int @Nullable [] defMap;
  private final ChunkStream chunk;
  private final CompressionCodec codec;
  private final Decompressor decompressor;
  private final ValueDecoder values;

  private byte[] page = {};
  private RleDecoder reps = NO_LEVELS;
  private RleDecoder defs = NO_LEVELS;
  private long leftInChunk;
  private int leftInPage;
  private int rowsWanted;
  private int rowsBegun;

  // Only the next entry's repetition level tells that a row has ended, so they are decoded early.
  private final int[] repsAhead;
  private int repsAt;
  private int repsEnd;

  StoredColumn(
      Binding.Stored source, ColumnMetaData meta, ChunkStream chunk, Decompressor decompressor) {
    this.stored = source.leaf();
    this.defMap = source.defMap();
    this.chunk = chunk;
    this.codec = meta.codec;
    this.decompressor = decompressor;
    this.values = new ValueDecoder(stored);
    this.leftInChunk = meta.num_values;
    this.repsAhead = new int[stored.maxRep() == 0 ? 0 : REPS_AHEAD];
  }

  @Override
  public void begin(long position, int rows) {
    rowsWanted = rows;
    rowsBegun = 0;
  }

  @Override
  public boolean isExhausted() {
    return leftInChunk == 0;
  }

  @Override
  public boolean fill(Slice slice) throws IOException {
    boolean flat = stored.maxRep() == 0;
    if (rowsBegun == rowsWanted && (flat || leftInChunk == 0)) {
      return false;
    }
    if (leftInChunk <= 0) {
      throw new ParquetDecodingException("a column holds fewer rows than its row group");
    }
    while (leftInPage == 0) {
      nextPage();
    }
    slice.rowsBefore = rowsBegun;
    if (flat) {
      slice.entries = Math.min(Math.min(rowsWanted - rowsBegun, leftInPage), slice.capacity());
      rowsBegun += slice.entries;
    } else {
      readReps(slice);
    }
    if (slice.entries == 0) {
      return false;
    }
    leftInPage -= slice.entries;
    leftInChunk -= slice.entries;
    readDefs(slice);
    values.read(slice);
    return true;
  }

  private void readReps(Slice slice) {
    if (repsAt == repsEnd) {
      repsAt = 0;
      repsEnd = Math.min(leftInPage, repsAhead.length);
      reps.read(repsAhead, repsEnd);
    }
    int count = 0;
    while (repsAt < repsEnd && count < slice.capacity()) {
      int rep = repsAhead[repsAt];
      if (rep == 0 && rowsBegun == rowsWanted) {
        break;
      }
      rowsBegun += rep == 0 ? 1 : 0;
      if (rowsBegun == 0) {
        throw new ParquetDecodingException("a column begins in the middle of a row");
      }
      slice.reps[count++] = rep;
      repsAt++;
    }
    slice.entries = count;
  }

  private void readDefs(Slice slice) {
    int max = stored.maxDef();
    slice.present = slice.entries;
    if (max == 0 || defs.skipRepeats(max, slice.entries)) {
      return;
    }
    int[] levels = slice.defs;
    defs.read(levels, slice.entries);
    int present = 0;

    for (int i = 0; i < slice.entries; i++) {
      present += levels[i] == max ? 1 : 0;
    }

    slice.present = present;
    for (int i = 0; defMap != null && i < slice.entries; i++) {
      levels[i] = defMap[levels[i]];
    }
  }

  private void nextPage() throws IOException {
    PageHeader header = Util.readPageHeader(chunk);
    int start = chunk.take(header.compressed_page_size);
    if (header.isSetCrc()) {
      CRC32 crc = new CRC32();
      crc.update(chunk.taken, start, header.compressed_page_size);
      if ((int) crc.getValue() != header.crc) {
        throw new ParquetDecodingException("a page does not match its checksum");
      }
    }
    switch (header.type) {
      case DICTIONARY_PAGE -> {
        inflate(header, start, 0, codec);
        int count = header.dictionary_page_header.num_values;
        values.setDictionary(page, header.uncompressed_page_size, count);
        page = new byte[0];
      }
      case DATA_PAGE -> openV1(header, start);
      case DATA_PAGE_V2 -> openV2(header, start);
      case INDEX_PAGE -> {}
    }
    if (leftInPage < 0 || leftInPage > leftInChunk) {
      throw new ParquetDecodingException("a page holds more values than its column");
    }
  }

  private void openV1(PageHeader header, int start) throws IOException {
    DataPageHeader data = header.data_page_header;
    inflate(header, start, 0, codec);
    int size = header.uncompressed_page_size;
    int at = 0;
    if (stored.maxRep() > 0) {
      int end = Integer.BYTES + LittleEndian.getInt(page, 0);
      reps = levels(data.repetition_level_encoding.name(), Integer.BYTES, end, stored.maxRep());
      at = end;
    }
    if (stored.maxDef() > 0) {
      int end = at + Integer.BYTES + LittleEndian.getInt(page, at);
      defs =
          levels(data.definition_level_encoding.name(), at + Integer.BYTES, end, stored.maxDef());
      at = end;
    }
    leftInPage = data.num_values;
    values.setPage(Encoding.valueOf(data.encoding.name()), page, at, size, leftInPage);
  }

  private void openV2(PageHeader header, int start) throws IOException {
    DataPageHeaderV2 data = header.data_page_header_v2;
    int repsSize = data.repetition_levels_byte_length;
    int levelsSize = repsSize + data.definition_levels_byte_length;
    inflate(header, start, levelsSize, data.is_compressed ? codec : CompressionCodec.UNCOMPRESSED);
    reps = levels("RLE", 0, repsSize, stored.maxRep());
    defs = levels("RLE", repsSize, levelsSize, stored.maxDef());
    leftInPage = data.num_values;
    Encoding encoding = Encoding.valueOf(data.encoding.name());
    values.setPage(encoding, page, levelsSize, header.uncompressed_page_size, leftInPage);
  }

  private RleDecoder levels(String encoding, int start, int end, int maxLevel) {
    if (!encoding.equals("RLE")) {
      throw new ParquetDecodingException("a page has " + encoding + " levels, unlike its footer");
    }
    return new RleDecoder(page, start, end, RleDecoder.widthOf(maxLevel), maxLevel);
  }

  /** Puts the page, of which the first {@code raw} bytes are never compressed, into the buffer. */
  private void inflate(PageHeader header, int start, int raw, CompressionCodec with)
      throws IOException {
    int size = header.uncompressed_page_size;
    if (page.length - RleDecoder.SLACK < size) {
      page = new byte[Math.max(Math.addExact(size, RleDecoder.SLACK), page.length * 5 / 4)];
    }
    System.arraycopy(chunk.taken, start, page, 0, raw);
    decompressor.decompress(
        with, chunk.taken, start + raw, header.compressed_page_size - raw, page, raw, size - raw);
  }
}
