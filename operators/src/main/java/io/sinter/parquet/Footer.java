package io.sinter.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.iceberg.shaded.org.apache.parquet.CorruptDeltaByteArrays;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnChunk;
import org.apache.iceberg.shaded.org.apache.parquet.format.Encoding;
import org.apache.iceberg.shaded.org.apache.parquet.format.FileMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.RowGroup;
import org.apache.iceberg.shaded.org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;

/** Finds a Parquet file's footer, and tells from it whether a column can be decoded here. */
final class Footer {
  private static final int MAGIC = 0x31524150;

  /** The length of the footer, and the magic. */
  private static final int TRAILER = 2 * Integer.BYTES;

  private Footer() {}

  /** A buffer over a whole array, positioned at the footer. */
  @SuppressWarnings("ByteBufferBackingArray") // Fetched's buffers wrap whole arrays.
  static ByteBuffer of(Fetched file) throws IOException {
    long end = file.length() - TRAILER;
    ByteBuffer trailer = end < 0 ? null : file.read(end, TRAILER);
    if (trailer == null || LittleEndian.getInt(trailer.array(), trailer.limit() - 4) != MAGIC) {
      throw new ParquetDecodingException("it does not end as a Parquet file does");
    }
    int size = LittleEndian.getInt(trailer.array(), trailer.position());
    return file.read(end - size, size);
  }

  static boolean canDecode(FileMetaData footer, Binding.Stored stored) {
    for (RowGroup group : footer.row_groups) {
      ColumnChunk chunk = group.columns.get(stored.column());
      if (chunk.isSetFile_path()
          || !chunk.isSetMeta_data()
          || hasOldLevels(stored.leaf(), chunk.meta_data.encodings)
          || hasLinkedPages(footer, chunk.meta_data.encodings)) {
        return false;
      }
    }
    return true;
  }

  /** A flat column lists this encoding for the repetition levels that it does not have. */
  private static boolean hasOldLevels(Leaf leaf, List<Encoding> encodings) {
    return leaf.maxDef() > 0
        && encodings.contains(Encoding.BIT_PACKED)
        && (leaf.maxRep() > 0 || !encodings.contains(Encoding.RLE));
  }

  /**
   * Before Parquet 1.8, a page's first string could share a prefix with the last of the page
   * before, whose bytes {@link StoredColumn} has overwritten by then.
   */
  private static boolean hasLinkedPages(FileMetaData footer, List<Encoding> encodings) {
    return encodings.contains(Encoding.DELTA_BYTE_ARRAY)
        && CorruptDeltaByteArrays.requiresSequentialReads(
            footer.created_by,
            new ParquetMetadataConverter().getEncoding(Encoding.DELTA_BYTE_ARRAY));
  }
}
