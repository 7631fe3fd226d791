package io.sinter.format.parquet.read;

import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.GrowingBuffer;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.LeafReader;
import io.sinter.format.parquet.RleDecoder;
import io.sinter.format.parquet.RleEncoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.iceberg.shaded.org.apache.parquet.format.DataPageHeader;
import org.apache.iceberg.shaded.org.apache.parquet.format.DataPageHeaderV2;
import org.apache.iceberg.shaded.org.apache.parquet.format.Encoding;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageHeader;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageType;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/** Reads the pages of a column chunk. */
final class StoredColumn implements LeafReader {
  private static final int REPS_AHEAD = 1024;
  private static final RleDecoder NO_LEVELS =
      new RleDecoder(new byte[RleDecoder.SLACK], 0, 0, 0, 0);

  private final Leaf stored;
  private final ChunkPages pages;
  private final ValueDecoder values;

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

  StoredColumn(Leaf stored, ChunkPages pages, @Nullable String writer) {
    this.stored = stored;
    this.pages = pages;
    this.values = new ValueDecoder(stored, writer);
    this.leftInChunk = pages.metadata().num_values;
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
  public boolean fill(ColumnSlice slice) throws IOException {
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

  private void readReps(ColumnSlice slice) {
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

  private void readDefs(ColumnSlice slice) {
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
  }

  private void nextPage() throws IOException {
    PageHeader header = pages.next();
    byte[] page = pages.bytes();
    int size = header.uncompressed_page_size;
    leftInPage = ChunkPages.entries(header);
    if (header.type == PageType.DICTIONARY_PAGE) {
      values.setDictionary(page, size, header.dictionary_page_header);
      return;
    }
    ByteBuffer rest = ByteBuffer.wrap(page, 0, size).order(ByteOrder.LITTLE_ENDIAN);
    Encoding encoding;
    if (header.type == PageType.DATA_PAGE) {
      DataPageHeader data = header.data_page_header;
      reps = levels(data.repetition_level_encoding, rest, stored.maxRep());
      defs = levels(data.definition_level_encoding, rest, stored.maxDef());
      encoding = data.encoding;
    } else {
      DataPageHeaderV2 data = header.data_page_header_v2;
      reps = runs(rest, data.repetition_levels_byte_length, stored.maxRep());
      defs = runs(rest, data.definition_levels_byte_length, stored.maxDef());
      encoding = data.encoding;
    }
    values.setPage(encoding, page, rest.position(), size, leftInPage);
  }

  /** Takes the levels off the start of a version 1 page. */
  private RleDecoder levels(Encoding encoding, ByteBuffer page, int max) {
    if (max == 0) {
      return NO_LEVELS;
    } else if (encoding == Encoding.BIT_PACKED) {
      return oldLevels(page, max);
    } else if (encoding != Encoding.RLE || page.remaining() < Integer.BYTES) {
      throw new ParquetDecodingException("a page has no " + encoding + " levels");
    }
    return runs(page, page.getInt(), max);
  }

  @SuppressWarnings("ByteBufferBackingArray") // It wraps the whole page.
  private static RleDecoder runs(ByteBuffer page, int length, int max) {
    if (length < 0 || length > page.remaining()) {
      throw new ParquetDecodingException("a page's levels lie outside it");
    }
    int start = page.position();
    page.position(start + length);
    return new RleDecoder(page.array(), start, start + length, RleDecoder.widthOf(max), max);
  }

  /** The first writers packed levels from the highest bit down. They are encoded afresh as runs. */
  private RleDecoder oldLevels(ByteBuffer page, int max) {
    int width = RleDecoder.widthOf(max);
    long bits = (long) leftInPage * width;
    if (bits > (long) page.remaining() * Byte.SIZE) {
      throw RleDecoder.endsEarly();
    }
    int[] levels = new int[leftInPage];
    int current = 0;
    for (long bit = 0; bit < bits; bit++) {
      current = bit % Byte.SIZE == 0 ? page.get() : current << 1;
      int index = (int) (bit / width);
      levels[index] = (levels[index] << 1) | ((current >> 7) & 1);
    }
    GrowingBuffer runs = new GrowingBuffer();
    RleEncoder.write(levels, levels.length, width, runs);
    runs.reserve(RleDecoder.SLACK);
    return new RleDecoder(runs.bytes, 0, runs.size, width, max);
  }
}
