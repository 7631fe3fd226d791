package io.sinter.verify.read;

import io.sinter.format.parquet.read.ChunkPages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.apache.iceberg.shaded.org.apache.parquet.VersionParser;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnReader;
import org.apache.iceberg.shaded.org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.DataPage;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.DataPageV1;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.DataPageV2;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.DictionaryPage;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageReader;
import org.apache.iceberg.shaded.org.apache.parquet.format.DataPageHeader;
import org.apache.iceberg.shaded.org.apache.parquet.format.DataPageHeaderV2;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageHeader;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageType;
import org.apache.iceberg.shaded.org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.PrimitiveConverter;
import org.jspecify.annotations.Nullable;

/** Decodes a column chunk with Parquet's own column reader. */
final class LibraryEntryReader implements EntryReader {
  /** A run of long values ends early. */
  private static final int MAX_BYTES = 1 << 20;

  private final ColumnDescriptor column;
  private final ColumnReader reader;
  private final ColumnEntries entries;
  private long left;

  LibraryEntryReader(ColumnDescriptor column, ChunkPages pages, @Nullable String writer)
      throws IOException {
    this.column = column;
    this.left = pages.metadata().num_values;
    this.entries = new ColumnEntries(column, left);
    this.reader =
        new ColumnReaderImpl(
            column, new LibraryPages(pages), new PrimitiveConverter() {}, version(writer));
  }

  private static VersionParser.@Nullable ParsedVersion version(@Nullable String writer) {
    try {
      return VersionParser.parse(writer);
    } catch (VersionParser.VersionParseException | RuntimeException unknown) {
      return null;
    }
  }

  @Override
  public @Nullable ColumnEntries read() {
    DecodedValues out = entries.plain;
    out.count = 0;
    entries.count = 0;
    while (left > 0
        && entries.count < entries.capacity()
        && (!out.isBytes || out.count == 0 || out.ends[out.count - 1] < MAX_BYTES)) {
      if (column.getMaxRepetitionLevel() > 0) {
        entries.reps[entries.count] = reader.getCurrentRepetitionLevel();
      }
      entries.defs[entries.count++] = reader.getCurrentDefinitionLevel();
      if (reader.getCurrentDefinitionLevel() == column.getMaxDefinitionLevel()) {
        switch (column.getPrimitiveType().getPrimitiveTypeName()) {
          case BOOLEAN -> out.add(reader.getBoolean() ? 1 : 0);
          case INT32 -> out.add(reader.getInteger());
          case INT64 -> out.add(reader.getLong());
          case FLOAT -> out.addFloating(reader.getFloat());
          case DOUBLE -> out.addFloating(reader.getDouble());
          case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> out.add(reader.getBinary().toByteBuffer());
        }
      }
      reader.consume();
      left--;
    }
    entries.present = out.count;
    return entries.count == 0 ? null : entries;
  }

  /** The library keeps parts of a page after it has taken the next, so each is a copy. */
  private static final class LibraryPages implements PageReader {
    private final ParquetMetadataConverter converter = new ParquetMetadataConverter();
    private final ChunkPages pages;
    private @Nullable PageHeader first;

    LibraryPages(ChunkPages pages) throws IOException {
      this.pages = pages;
      this.first = pages.next();
    }

    @Override
    public long getTotalValueCount() {
      return pages.metadata().num_values;
    }

    @Override
    public @Nullable DictionaryPage readDictionaryPage() {
      PageHeader header = first;
      if (header == null || header.type != PageType.DICTIONARY_PAGE) {
        return null;
      }
      first = null;
      return new DictionaryPage(
          copy(0, header.uncompressed_page_size),
          header.dictionary_page_header.num_values,
          converter.getEncoding(header.dictionary_page_header.encoding));
    }

    @Override
    public DataPage readPage() {
      PageHeader header;
      try {
        header = first == null ? pages.next() : first;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      first = null;
      int size = header.uncompressed_page_size;
      if (header.type == PageType.DATA_PAGE) {
        DataPageHeader data = header.data_page_header;
        return new DataPageV1(
            copy(0, size),
            data.num_values,
            size,
            null,
            converter.getEncoding(data.repetition_level_encoding),
            converter.getEncoding(data.definition_level_encoding),
            converter.getEncoding(data.encoding));
      } else if (header.type != PageType.DATA_PAGE_V2) {
        throw new ParquetDecodingException("a dictionary follows a column's first page");
      }
      DataPageHeaderV2 data = header.data_page_header_v2;
      int reps = data.repetition_levels_byte_length;
      int levels = reps + data.definition_levels_byte_length;
      return DataPageV2.uncompressed(
          data.num_rows,
          data.num_nulls,
          data.num_values,
          copy(0, reps),
          copy(reps, levels),
          converter.getEncoding(data.encoding),
          copy(levels, size),
          null);
    }

    private BytesInput copy(int from, int to) {
      return BytesInput.from(Arrays.copyOfRange(pages.bytes(), from, to));
    }
  }
}
