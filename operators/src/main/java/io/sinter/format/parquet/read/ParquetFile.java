package io.sinter.format.parquet.read;

import io.sinter.Internal;
import io.sinter.error.UnsupportedFileException;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.LittleEndian;
import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.fetch.SizeLimit;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnChunk;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnIndex;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.FileMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.RowGroup;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** A Parquet file's footer and pages, as they are stored. It decodes no value. */
@Internal
public final class ParquetFile {
  private static final int MAGIC = 0x31524150;
  private static final int ENCRYPTED_MAGIC = 0x45524150;

  /** The length of the footer, and the magic. */
  private static final int TRAILER = 2 * Integer.BYTES;

  private final FetchedFile file;
  private final ParquetOpener opener;
  private final FileMetaData footer;
  private final ParquetSchema schema;

  ParquetFile(FetchedFile file, ParquetOpener opener) throws IOException {
    this.file = file;
    this.opener = opener;
    this.footer = footer(file);
    this.schema = opener.schema(footer.schema);
    for (RowGroup group : footer.row_groups) {
      if (group.num_rows < 0
          || group.num_rows > Integer.MAX_VALUE
          || (group.num_rows > 0 && group.columns.size() != schema.leaves().size())) {
        throw new ParquetDecodingException(
            "a row group has %d rows in %d columns"
                .formatted(group.num_rows, group.columns.size()));
      }
    }
  }

  @SuppressWarnings("ByteBufferBackingArray") // Fetched's buffers wrap whole arrays.
  static FileMetaData footer(FetchedFile file) throws IOException {
    long end = file.length() - TRAILER;
    ByteBuffer trailer = end < 0 ? null : file.read(end, TRAILER);
    int magic = trailer == null ? 0 : LittleEndian.getInt(trailer.array(), trailer.limit() - 4);
    if (magic == ENCRYPTED_MAGIC) {
      throw encrypted();
    } else if (trailer == null || magic != MAGIC) {
      throw new ParquetDecodingException("it does not end as a Parquet file does");
    }
    int size =
        SizeLimit.affordable(LittleEndian.getInt(trailer.array(), trailer.position()), "footer");
    FileMetaData footer =
        ThriftReader.read(new FileMetaData(), ChunkStream.of(file.read(end - size, size)), size);
    if (footer.isSetEncryption_algorithm()) {
      throw encrypted();
    }
    return footer;
  }

  private static UnsupportedFileException encrypted() {
    return new UnsupportedFileException(
        "it is encrypted", "Compact it with an engine that holds its keys");
  }

  /** As it is stored. Callers must not change it. */
  public FileMetaData footer() {
    return footer;
  }

  /** The same object for consecutive files with the same schema. */
  public MessageType schema() {
    return schema.type();
  }

  public ColumnDescriptor column(int index) {
    return schema.leaves().get(index).descriptor();
  }

  Leaf leaf(int index) {
    return schema.leaves().get(index);
  }

  public @Nullable String createdBy() {
    return footer.created_by;
  }

  /** Whether the writer declares that the column's bounds follow the order of its type. */
  public boolean hasTypeOrder(int column) {
    return footer.getColumn_ordersSize() == schema.leaves().size()
        && footer.column_orders.get(column).isSetTYPE_ORDER();
  }

  /** Those that have rows. */
  public List<RowGroup> rowGroups() {
    return footer.row_groups.stream().filter(group -> group.num_rows > 0).toList();
  }

  /** Starts to fetch some chunks of a row group. A column may be named more than once. */
  public List<ChunkPages> pages(RowGroup group, List<Integer> columns) {
    List<ChunkStream.Extent> extents = new ArrayList<>(columns.size());
    for (int column : columns) {
      ColumnMetaData meta = metadata(group, column);
      long start = meta.data_page_offset;
      if (meta.dictionary_page_offset > 0 && meta.dictionary_page_offset < start) {
        start = meta.dictionary_page_offset;
      }
      extents.add(new ChunkStream.Extent(start, start + meta.total_compressed_size));
    }
    List<ChunkStream> chunks = ChunkStream.open(file, opener.reads(), extents);
    List<ChunkPages> pages = new ArrayList<>(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      ColumnMetaData meta = group.columns.get(columns.get(i)).meta_data;
      pages.add(new ChunkPages(meta, chunks.get(i), opener.decompressor()));
    }
    return pages;
  }

  /** Fails unless the chunk is in this file, and fits its schema. */
  public ColumnMetaData metadata(RowGroup group, int column) {
    ColumnChunk chunk = group.columns.get(column);
    if (chunk.isSetFile_path() && !chunk.file_path.isEmpty()) {
      throw new UnsupportedFileException(
          "it keeps a column in another file", UnsupportedFileException.REWRITE_ELSEWHERE);
    }
    ColumnMetaData meta = chunk.meta_data;
    if (meta == null
        || meta.type != schema.physicalTypes().get(column)
        || meta.num_values < group.num_rows) {
      throw new ParquetDecodingException(
          "its footer contradicts itself on column " + String.join(".", column(column).getPath()));
    }
    return meta;
  }

  /** The column indexes that the file has, by their offsets. One request fetches them all. */
  public Map<Long, ColumnIndex> columnIndexes() throws IOException {
    List<ColumnChunk> indexed =
        footer.row_groups.stream()
            .flatMap(group -> group.columns.stream())
            .filter(ColumnChunk::isSetColumn_index_offset)
            .toList();
    long start = indexed.stream().mapToLong(chunk -> chunk.column_index_offset).min().orElse(0);
    long end =
        indexed.stream()
            .mapToLong(c -> c.column_index_offset + c.column_index_length)
            .max()
            .orElse(0);
    Map<Long, ColumnIndex> indexes = new HashMap<>();
    if (start < end) {
      ByteBuffer all = file.read(start, Math.toIntExact(end - start));
      for (ColumnChunk chunk : indexed) {
        ByteBuffer own = all.duplicate();
        own.position(all.position() + (int) (chunk.column_index_offset - start));
        indexes.put(
            chunk.column_index_offset,
            ThriftReader.read(new ColumnIndex(), ChunkStream.of(own), chunk.column_index_length));
      }
    }
    return indexes;
  }
}
