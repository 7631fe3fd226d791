package io.sinter.format.parquet.read;

import io.sinter.format.column.ColumnValues;
import io.sinter.format.column.GrowingBuffer;
import io.sinter.format.column.Leaf;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.iceberg.shaded.org.apache.parquet.CorruptDeltaByteArrays;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesUtils;
import org.apache.iceberg.shaded.org.apache.parquet.column.Encoding;
import org.apache.iceberg.shaded.org.apache.parquet.column.values.ValuesReader;
import org.apache.iceberg.shaded.org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesReader;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/**
 * Decodes byte strings whose lengths are delta-encoded. Parquet's library reads the numbers, once
 * they are known to be sane: it allocates whatever a header or a prefix claims.
 */
final class DeltaBytesDecoder {
  /** Writers use 128 to 2,048. */
  private static final int MAX_BLOCK_VALUES = 1 << 16;

  private final Leaf leaf;
  private final boolean linksPages;
  private final GrowingBuffer previous = new GrowingBuffer();
  private ByteBufferInputStream suffixes = ByteBufferInputStream.wrap(ByteBuffer.allocate(0));
  private ValuesReader suffixLengths = new DeltaBinaryPackingValuesReader();
  private @Nullable ValuesReader prefixLengths;

  DeltaBytesDecoder(Leaf leaf, @Nullable String writer) {
    if (!leaf.isBytes()) {
      throw new ParquetDecodingException("a page holds " + leaf.kind() + " values as strings");
    }
    this.leaf = leaf;
    // Before Parquet 1.8, a page's first string could share a prefix with the page before.
    this.linksPages =
        CorruptDeltaByteArrays.requiresSequentialReads(writer, Encoding.DELTA_BYTE_ARRAY);
  }

  /** Takes at most so many delta-encoded numbers off the start of the stream. */
  static ValuesReader numbers(ByteBufferInputStream in, int entries) throws IOException {
    in.mark(0);
    int block = BytesUtils.readUnsignedVarInt(in);
    int miniBlocks = BytesUtils.readUnsignedVarInt(in);
    int count = BytesUtils.readUnsignedVarInt(in);
    if (block > MAX_BLOCK_VALUES
        || miniBlocks <= 0
        || miniBlocks > block
        || count < 0
        || count > entries
        || count / block > in.available()) {
      throw new ParquetDecodingException("a page has a delta header that cannot be");
    }
    in.reset();
    ValuesReader reader = new DeltaBinaryPackingValuesReader();
    reader.initFromPage(entries, in);
    return reader;
  }

  void setPage(ByteBufferInputStream in, int entries, boolean hasPrefixes) throws IOException {
    prefixLengths = hasPrefixes ? numbers(in, entries) : null;
    suffixLengths = numbers(in, entries);
    suffixes = in;
    previous.size = linksPages ? previous.size : 0;
  }

  void read(ColumnValues out, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      int prefix = prefixLengths == null ? 0 : prefixLengths.readInteger();
      int suffix = suffixLengths.readInteger();
      if (prefix < 0 || prefix > previous.size || suffix < 0 || suffix > suffixes.available()) {
        throw new ParquetDecodingException("a page holds a string whose length cannot be");
      }
      previous.size = prefix;
      previous.reserve(suffix);
      previous.size += suffixes.readNBytes(previous.bytes, prefix, suffix);
      out.add(leaf, previous.bytes, 0, previous.size);
    }
  }
}
