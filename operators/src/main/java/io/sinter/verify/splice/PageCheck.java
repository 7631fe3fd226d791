package io.sinter.verify.splice;

import io.sinter.format.fetch.ReadAhead;
import java.io.IOException;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.DataPageHeader;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageHeader;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageLocation;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageType;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;

/**
 * Compares every byte of a spliced row group, and on the way holds each page against its checksum,
 * and the headers against the footer and the offset index. The copy was found to say what the
 * original does, so a contradiction among these is damage in the input.
 */
final class PageCheck {
  private final GroupPair pair;
  private final ComparedBytes bytes;
  private final Set<Integer> unguarded = new HashSet<>();
  private long checksum;

  private PageCheck(GroupPair pair, ReadAhead reads) {
    this.pair = pair;
    this.bytes = new ComparedBytes(pair, reads);
  }

  static PageCheck of(GroupPair pair, List<List<PageLocation>> locations, ReadAhead reads) {
    return OpenFile.reading(
        pair.input().entry(),
        () -> {
          PageCheck check = new PageCheck(pair, reads);
          for (int i = 0; i < pair.columns(); i++) {
            check.chunk(i, locations.get(i).iterator());
          }
          return check;
        });
  }

  /** The columns that have a page without a checksum. */
  Set<Integer> unguarded() {
    return unguarded;
  }

  /** Of all pages. */
  long checksum() {
    return checksum;
  }

  private void chunk(int column, Iterator<PageLocation> locations) throws IOException {
    ColumnMetaData meta = pair.original().columns.get(column).meta_data;
    boolean flat = pair.input().parquet().column(column).getMaxRepetitionLevel() == 0;
    long end = bytes.position() + meta.total_compressed_size;
    long entries = 0;
    long inflated = meta.total_compressed_size;
    while (bytes.position() < end) {
      long start = bytes.position();
      PageHeader header = page(column);
      inflated += header.uncompressed_page_size - header.compressed_page_size;
      if (start < meta.data_page_offset) {
        require(header.type == PageType.DICTIONARY_PAGE, "footer", column);
      } else {
        int count = entries(header, meta, column);
        PageLocation listed = locations.hasNext() ? locations.next() : new PageLocation();
        PageLocation found =
            new PageLocation(
                start, (int) (bytes.position() - start), flat ? entries : listed.first_row_index);
        require(listed.equals(found), "offset index", column);
        entries += count;
      }
    }
    require(!locations.hasNext(), "offset index", column);
    require(
        bytes.position() == end
            && inflated == meta.total_uncompressed_size
            && entries == meta.num_values
            && (!flat || entries == pair.original().num_rows),
        "footer",
        column);
  }

  private PageHeader page(int column) throws IOException {
    PageHeader header = OpenFile.parse(new PageHeader(), bytes);
    int crc = bytes.checksum(header.compressed_page_size);
    if (!header.isSetCrc()) {
      unguarded.add(column);
    } else if (crc != header.crc) {
      throw new ParquetDecodingException("a page does not match its checksum");
    }
    checksum = checksum * 0x9E3779B97F4A7C15L + crc;
    return header;
  }

  private int entries(PageHeader header, ColumnMetaData meta, int column) {
    DataPageHeader data = header.data_page_header;
    require(
        header.type == PageType.DATA_PAGE
            && data != null
            && meta.encodings.containsAll(
                List.of(
                    data.encoding, data.definition_level_encoding, data.repetition_level_encoding)),
        "footer",
        column);
    return header.data_page_header.num_values;
  }

  private void require(boolean agrees, String with, int column) {
    if (!agrees) {
      throw new ParquetDecodingException(
          "the pages of column %s contradict its %s".formatted(pair.name(column), with));
    }
  }
}
