package io.sinter.verify.read;

import io.sinter.format.parquet.read.ChunkPages;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesUtils;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.format.Encoding;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageHeader;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageType;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Decodes plain and dictionary pages many values at a time. Parquet's own reader, at one value a
 * call, would cost more than the whole rewrite.
 */
final class BulkEntryReader implements EntryReader {
  private static final Set<Encoding> ENCODINGS =
      EnumSet.of(
          Encoding.PLAIN,
          Encoding.PLAIN_DICTIONARY,
          Encoding.RLE_DICTIONARY,
          Encoding.RLE,
          Encoding.BIT_PACKED);

  private final ColumnDescriptor column;
  private final ChunkPages pages;
  private final ColumnEntries entries;
  private @Nullable DecodedValues dictionary;
  private @Nullable RleRuns reps;
  private @Nullable RleRuns defs;

  /** Dictionary ids, or booleans. */
  private @Nullable RleRuns runs;

  private ByteBuffer values = ByteBuffer.allocate(0);
  private int booleansRead;
  private int leftInPage;

  BulkEntryReader(ColumnDescriptor column, ChunkPages pages) {
    this.column = column;
    this.pages = pages;
    this.entries = new ColumnEntries(column, pages.metadata().num_values);
  }

  /** Writers name the old packing of levels also for levels that a column does not have. */
  static boolean canRead(ColumnDescriptor column, List<Encoding> encodings) {
    boolean oldLevels =
        encodings.contains(Encoding.BIT_PACKED)
            && column.getMaxDefinitionLevel() > 0
            && (column.getMaxRepetitionLevel() > 0 || !encodings.contains(Encoding.RLE));
    return !oldLevels && !encodings.isEmpty() && ENCODINGS.containsAll(encodings);
  }

  @Override
  public @Nullable ColumnEntries read() throws IOException {
    while (leftInPage == 0) {
      if (!pages.hasNext()) {
        return null;
      }
      open(pages.next());
    }
    int count = Math.min(leftInPage, entries.capacity());
    leftInPage -= count;
    entries.count = count;
    entries.present = count;
    entries.endsPage = leftInPage == 0;
    if (reps != null) {
      reps.read(entries.reps, count);
    }
    int max = column.getMaxDefinitionLevel();
    if (defs != null && !defs.skip(max, count)) {
      defs.read(entries.defs, count);
      int missing = 0;
      for (int i = 0; i < count; i++) {
        missing += entries.defs[i] < max ? 1 : 0;
      }
      entries.present -= missing;
    }
    if (runs == null) {
      readPlain(entries.plain, entries.present);
    } else {
      runs.read(entries.ids, entries.present);
    }
    return entries;
  }

  private void open(PageHeader header) {
    values = ByteBuffer.wrap(pages.bytes(), 0, header.uncompressed_page_size);
    values.order(ByteOrder.LITTLE_ENDIAN);
    leftInPage = ChunkPages.entries(header);
    int maxRep = column.getMaxRepetitionLevel();
    int maxDef = column.getMaxDefinitionLevel();
    if (header.type == PageType.DICTIONARY_PAGE) {
      int size = header.dictionary_page_header.num_values;
      dictionary = new DecodedValues(column.getPrimitiveType(), size);
      readPlain(dictionary, size);
    } else if (header.type == PageType.DATA_PAGE) {
      reps = maxRep == 0 ? null : take(values.getInt(), maxRep);
      defs = maxDef == 0 ? null : take(values.getInt(), maxDef);
      openValues(header.data_page_header.encoding);
    } else {
      RleRuns first = take(header.data_page_header_v2.repetition_levels_byte_length, maxRep);
      RleRuns second = take(header.data_page_header_v2.definition_levels_byte_length, maxDef);
      reps = maxRep == 0 ? null : first;
      defs = maxDef == 0 ? null : second;
      openValues(header.data_page_header_v2.encoding);
    }
  }

  private RleRuns take(int length, int largest) {
    ByteBuffer own = values.duplicate().limit(values.position() + length);
    values.position(own.limit());
    return new RleRuns(own, BytesUtils.getWidthFromMaxInt(largest));
  }

  private void openValues(Encoding encoding) {
    runs = null;
    entries.dictionary = null;
    booleansRead = 0;
    if (!values.hasRemaining() || encoding == Encoding.PLAIN) {
      return;
    }
    if (encoding == Encoding.RLE) {
      runs = take(values.getInt(), 1);
      DecodedValues booleans = new DecodedValues(column.getPrimitiveType(), 2);
      booleans.add(0);
      booleans.add(1);
      entries.dictionary = booleans;
    } else if (encoding == Encoding.PLAIN_DICTIONARY || encoding == Encoding.RLE_DICTIONARY) {
      int width = values.get();
      runs = new RleRuns(values, width);
      entries.dictionary = dictionary;
    } else {
      throw new ParquetDecodingException("a page is in " + encoding + ", unlike its footer");
    }
  }

  private void readPlain(DecodedValues out, int count) {
    out.count = count;
    long[] numbers = out.numbers;
    switch (column.getPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> {
        for (int i = 0; i < count; i++, booleansRead++) {
          numbers[i] = (values.get(values.position() + booleansRead / 8) >> (booleansRead % 8)) & 1;
        }
      }
      case INT32, FLOAT -> readInts(numbers, count);
      case INT64, DOUBLE -> {
        values.asLongBuffer().get(numbers, 0, count);
        values.position(values.position() + count * Long.BYTES);
        boolean isDouble =
            column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.DOUBLE;
        for (int i = 0; isDouble && i < count; i++) {
          numbers[i] = Double.doubleToLongBits(Double.longBitsToDouble(numbers[i]));
        }
      }
      case BINARY -> readRanges(out, count, -1);
      case INT96 -> readRanges(out, count, 12);
      case FIXED_LEN_BYTE_ARRAY ->
          readRanges(out, count, column.getPrimitiveType().getTypeLength());
    }
  }

  private void readInts(long[] numbers, int count) {
    int[] ints = count <= entries.capacity() ? entries.ids : new int[count];
    values.asIntBuffer().get(ints, 0, count);
    values.position(values.position() + count * Integer.BYTES);
    if (column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.FLOAT) {
      for (int i = 0; i < count; i++) {
        numbers[i] = Double.doubleToLongBits(Float.intBitsToFloat(ints[i]));
      }
    } else {
      for (int i = 0; i < count; i++) {
        numbers[i] = ints[i];
      }
    }
  }

  /** Without a fixed length, each value follows its own. */
  private void readRanges(DecodedValues out, int count, int fixedLength) {
    byte[] page = pages.bytes();
    int at = values.position();
    for (int i = 0; i < count; i++) {
      int length = fixedLength;
      if (fixedLength < 0) {
        length =
            (page[at] & 0xFF)
                | (page[at + 1] & 0xFF) << 8
                | (page[at + 2] & 0xFF) << 16
                | page[at + 3] << 24;
        at += Integer.BYTES;
      }
      out.starts[i] = at;
      at += length;
      out.ends[i] = at;
    }
    out.bytes = page;
    values.position(at);
  }
}
