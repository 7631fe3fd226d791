package io.sinter.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.iceberg.shaded.org.apache.parquet.column.Encoding;
import org.apache.iceberg.shaded.org.apache.parquet.column.ValuesType;
import org.apache.iceberg.shaded.org.apache.parquet.column.values.ValuesReader;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Decodes the values of one column chunk's pages. */
final class ValueDecoder {
  private final Leaf leaf;
  private @Nullable Values dictionary;

  private byte[] page = {};
  private int at;
  private int end;
  private @Nullable RleDecoder ids;

  /** Parquet's own decoder, for booleans and the delta and byte-split encodings. */
  private @Nullable ValuesReader library;

  ValueDecoder(Leaf leaf) {
    this.leaf = leaf;
  }

  /** Keeps the array. */
  void setDictionary(byte[] bytes, int length, int count) {
    if (count < 0 || (long) count * leaf.width() > length) {
      throw RleDecoder.endsEarly();
    }
    page = bytes;
    at = 0;
    end = length;
    dictionary = new Values();
    readPlain(dictionary, count);
  }

  void setPage(Encoding encoding, byte[] bytes, int start, int limit, int entries)
      throws IOException {
    page = bytes;
    at = start;
    end = limit;
    ids = null;
    library = null;
    if (start == limit) {
      return;
    }
    if (encoding.usesDictionary()) {
      int size = dictionary == null ? 0 : dictionary.count;
      ids = new RleDecoder(bytes, start + 1, limit, bytes[start], size - 1);
    } else if (encoding != Encoding.PLAIN || leaf.kind() == PrimitiveTypeName.BOOLEAN) {
      library = encoding.getValuesReader(leaf.descriptor(), ValuesType.VALUES);
      library.initFromPage(
          entries,
          ByteBufferInputStream.wrap(ByteBuffer.wrap(bytes, start, limit - start).slice()));
    }
  }

  /** Decodes as many values as the slice says are present. */
  void read(Slice slice) {
    if (ids != null && slice.present > 0) {
      if (dictionary == null) {
        throw new ParquetDecodingException("a page refers to a dictionary that is missing");
      }
      ids.read(slice.ids, slice.present);

      slice.useDictionary(dictionary);
      return;
    }
    slice.scratch.clear();
    if (library == null) {
      readPlain(slice.scratch, slice.present);
    } else {
      readWith(library, slice.scratch, slice.present);
    }
    slice.useScratch();
  }

  private void readPlain(Values out, int count) {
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
      case FIXED_LEN_BYTE_ARRAY -> readFixed(out, count);
      case BOOLEAN, INT96 -> {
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

  private void readPrefixed(Values out, int count) {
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

  private void readFixed(Values out, int count) {
    for (int i = 0; i < count; i++) {
      out.starts[i] = at + i * leaf.width();
      out.lengths[i] = leaf.width();
    }
    out.longest = leaf.width();
    at += count * leaf.width();
  }

  private void readWith(ValuesReader reader, Values out, int count) {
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
