package io.sinter.format.parquet.read;

import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.ColumnValues;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.LittleEndian;
import io.sinter.format.parquet.RleDecoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.iceberg.shaded.org.apache.parquet.column.ValuesType;
import org.apache.iceberg.shaded.org.apache.parquet.column.values.ValuesReader;
import org.apache.iceberg.shaded.org.apache.parquet.format.DictionaryPageHeader;
import org.apache.iceberg.shaded.org.apache.parquet.format.Encoding;
import org.apache.iceberg.shaded.org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Decodes the values of one column chunk's pages. */
final class ValueDecoder {
  /** With this as its dictionary, a boolean's bit is its id. */
  private static final ColumnValues BOOLEANS = ColumnValues.of(0, 1);

  private final Leaf leaf;
  private @Nullable ColumnValues dictionary;

  private byte[] page = {};
  private int at;
  private int end;
  private @Nullable RleDecoder ids;
  private @Nullable RleDecoder bits;

  /** Parquet's own decoder, for the delta and byte-split encodings of numbers. */
  private @Nullable ValuesReader library;

  private final @Nullable String writer;
  private @Nullable DeltaBytesDecoder deltaBytes;
  private boolean isDeltaBytes;

  ValueDecoder(Leaf leaf, @Nullable String writer) {
    this.leaf = leaf;
    this.writer = writer;
  }

  /** Keeps the array. */
  void setDictionary(byte[] bytes, int length, DictionaryPageHeader header) {
    int count = header.num_values;
    if (count < 0 || (long) count * leaf.width() > length) {
      throw RleDecoder.endsEarly();
    } else if (dictionary != null
        || (header.encoding != Encoding.PLAIN && header.encoding != Encoding.PLAIN_DICTIONARY)) {
      throw new ParquetDecodingException("a column has a second dictionary, or one not plain");
    }
    page = bytes;
    at = 0;
    end = length;
    dictionary = new ColumnValues();
    readPlain(dictionary, count);
  }

  void setPage(Encoding encoding, byte[] bytes, int start, int limit, int entries)
      throws IOException {
    page = bytes;
    at = start;
    end = limit;
    ids = null;
    bits = null;
    library = null;
    isDeltaBytes = false;
    boolean isBoolean = leaf.kind() == PrimitiveTypeName.BOOLEAN;
    if (start == limit || (encoding == Encoding.PLAIN && !isBoolean)) {
      return;
    }
    switch (encoding) {
      case PLAIN_DICTIONARY, RLE_DICTIONARY -> {
        int size = dictionary == null ? 0 : dictionary.count;
        ids = new RleDecoder(bytes, start + 1, limit, bytes[start], size - 1);
      }
      case DELTA_BYTE_ARRAY, DELTA_LENGTH_BYTE_ARRAY -> {
        deltaBytes = deltaBytes == null ? new DeltaBytesDecoder(leaf, writer) : deltaBytes;
        deltaBytes.setPage(rest(), entries, encoding == Encoding.DELTA_BYTE_ARRAY);
        isDeltaBytes = true;
      }
      case DELTA_BINARY_PACKED -> library = DeltaBytesDecoder.numbers(rest(), entries);
      case RLE, PLAIN -> bits = booleans(encoding);
      default -> {
        library =
            new ParquetMetadataConverter()
                .getEncoding(encoding)
                .getValuesReader(leaf.descriptor(), ValuesType.VALUES);
        library.initFromPage(entries, rest());
      }
    }
  }

  private RleDecoder booleans(Encoding encoding) {
    if (leaf.kind() != PrimitiveTypeName.BOOLEAN) {
      throw new ParquetDecodingException("a page holds " + leaf.kind() + " values as runs");
    } else if (encoding == Encoding.PLAIN) {
      return RleDecoder.ofBits(page, at, end);
    }
    int start = at + Integer.BYTES;
    int length = LittleEndian.getInt(page, at);
    if (length < 0 || length > end - start) {
      throw RleDecoder.endsEarly();
    }
    return new RleDecoder(page, start, start + length, 1, 1);
  }

  private ByteBufferInputStream rest() {
    return ByteBufferInputStream.wrap(ByteBuffer.wrap(page, at, end - at).slice());
  }

  /** Decodes as many values as the slice says are present. */
  void read(ColumnSlice slice) throws IOException {
    if (ids != null && slice.present > 0) {
      if (dictionary == null) {
        throw new ParquetDecodingException("a page refers to a dictionary that is missing");
      }
      ids.read(slice.ids, slice.present);

      slice.useDictionary(dictionary);
      return;
    }
    if (bits != null) {
      bits.read(slice.ids, slice.present);
      slice.useDictionary(BOOLEANS);
      return;
    }
    slice.scratch.clear();
    if (isDeltaBytes && deltaBytes != null) {
      deltaBytes.read(slice.scratch, slice.present);
    } else if (library == null) {
      readPlain(slice.scratch, slice.present);
    } else {
      readWith(library, slice.scratch, slice.present);
    }
    slice.useScratch();
  }

  private void readPlain(ColumnValues out, int count) {
    if ((long) count * leaf.width() > end - at) {
      throw RleDecoder.endsEarly();
    }
    out.reserve(leaf, count);
    out.count = count;
    out.bytes = page;
    switch (leaf.kind()) {
      case INT32, FLOAT -> readInts(out.numbers, count);
      case INT64, DOUBLE -> readLongs(out.numbers, count);
      case BINARY -> readPrefixed(out, count);
      case FIXED_LEN_BYTE_ARRAY, INT96 -> readFixed(out, count);
      case BOOLEAN -> {
        if (count > 0) {
          throw new ParquetDecodingException("a dictionary holds values of type " + leaf.kind());
        }
      }
    }
  }

  private void readInts(long[] out, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = LittleEndian.getInt(page, at + i * Integer.BYTES);
    }
    at += count * Integer.BYTES;
  }

  private void readLongs(long[] out, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = LittleEndian.getLong(page, at + i * Long.BYTES);
    }
    at += count * Long.BYTES;
  }

  private void readPrefixed(ColumnValues out, int count) {
    int next = at;
    int longest = 0;
    for (int i = 0; i < count; i++) {
      int length = LittleEndian.getInt(page, next);
      next += Integer.BYTES;
      if (length < 0 || length > end - next) {
        throw RleDecoder.endsEarly();
      }
      out.starts[i] = next;
      out.lengths[i] = length;
      longest = Math.max(longest, length);
      next += length;
    }
    out.longest = longest;
    at = next;
  }

  private void readFixed(ColumnValues out, int count) {
    for (int i = 0; i < count; i++) {
      out.starts[i] = at + i * leaf.width();
      out.lengths[i] = leaf.width();
    }
    out.longest = leaf.width();
    at += count * leaf.width();
  }

  private void readWith(ValuesReader reader, ColumnValues out, int count) {
    for (int i = 0; i < count; i++) {
      switch (leaf.kind()) {
        case BOOLEAN -> out.add(leaf, reader.readBoolean() ? 1 : 0);
        case INT32 -> out.add(leaf, reader.readInteger());
        case INT64 -> out.add(leaf, reader.readLong());
        case FLOAT -> out.add(leaf, Float.floatToRawIntBits(reader.readFloat()));
        case DOUBLE -> out.add(leaf, Double.doubleToRawLongBits(reader.readDouble()));
        case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> {
          byte[] value = reader.readBytes().getBytesUnsafe();
          out.add(leaf, value, 0, value.length);
        }
      }
    }
  }
}
