package io.sinter.format.parquet.splice;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.parquet.read.ParquetFile;
import io.sinter.format.parquet.write.WriteSettings;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnChunk;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.Encoding;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageEncodingStats;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageType;
import org.apache.iceberg.shaded.org.apache.parquet.format.RowGroup;
import org.apache.iceberg.shaded.org.apache.parquet.format.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Which row groups may be copied as bytes: those that the writer could have written itself, under
 * the table's present schema and properties. The level of compression is not stored, so it cannot
 * be asked for.
 */
@Internal
public final class SpliceRules {
  /**
   * Readers choose their workarounds, and whether to trust statistics, by a file's writer. The
   * output names Parquet's Java library, so only a recent release of that one may stand behind it.
   */
  private static final Pattern WRITER = Pattern.compile("parquet-mr version 1\\.(\\d{1,4})\\..*");

  private static final int OLDEST_RELEASE = 13;

  private static final Set<Encoding> ENCODINGS =
      EnumSet.of(Encoding.PLAIN, Encoding.PLAIN_DICTIONARY, Encoding.RLE, Encoding.BIT_PACKED);

  private final SchemaLeaves columns;
  private final WriteSettings settings;
  private final long minBytes;
  private final long maxBytes;
  private final boolean isDelta;

  /**
   * A good size is from a third of a full row group to two whole ones. Smaller groups are encoded
   * again and so grow, until they are left alone. Half would be too much to ask: the writer makes
   * halves, and they shrink as it compresses their last pages.
   */
  public SpliceRules(TableView table, long targetFileBytes) {
    this.columns = new SchemaLeaves(table.rowSchema());
    this.settings = WriteSettings.forData(table.properties());
    long full = Math.min(settings.rowGroupBytes(), targetFileBytes);
    this.minBytes = full / 3;
    this.maxBytes = full * 2;
    this.isDelta = table.isDelta();
  }

  /** The size of the smallest row group that is good enough. */
  public long minBytes() {
    return minBytes;
  }

  /**
   * Whether the file's footer is worth a look. The gate knows a spliced column by its id, which a
   * Delta table's files need not have.
   */
  public boolean mayAdmit(DataFile file) {
    return !isDelta && file.format() == FileFormat.PARQUET && file.fileSizeInBytes() >= minBytes;
  }

  SchemaLeaves columns() {
    return columns;
  }

  /**
   * Equal fields have the same names, ids, types and order. So nothing is converted or filled in,
   * and no dropped column is carried along.
   */
  boolean admits(ParquetFile file) {
    Matcher writer = WRITER.matcher(Objects.toString(file.createdBy()));
    return writer.matches()
        && Integer.parseInt(writer.group(1)) >= OLDEST_RELEASE
        && file.schema().getFields().equals(columns.type().getFields())
        && IntStream.range(0, columns.size()).allMatch(file::hasTypeOrder)
        && file.rowGroups().stream().allMatch(this::storesLineage);
  }

  /** A null would inherit its value from the file and position that the row is moved to. */
  private boolean storesLineage(RowGroup group) {
    for (int i = 0; i < columns.size(); i++) {
      int id = columns.leaf(i).fieldId();
      if (id == MetadataColumns.ROW_ID.fieldId()
          || id == MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId()) {
        ColumnMetaData meta = group.columns.get(i).meta_data;
        Statistics counts = meta == null ? null : meta.statistics;
        if (counts == null || !counts.isSetNull_count() || counts.null_count != 0) {
          return false;
        }
      }
    }
    return true;
  }

  boolean admits(StoredGroup group) throws IOException {
    if (!group.isContiguous() || group.bytes() < minBytes || group.bytes() > maxBytes) {
      return false;
    }
    for (int i = 0; i < columns.size(); i++) {
      ColumnChunk chunk = group.chunk(i);
      if (!isEncodedAsAsked(i, chunk.meta_data) || !isDescribedAsAsked(i, chunk)) {
        return false;
      }
    }
    // Nothing but its checksums would show that a page is damaged.
    return group.hasChecksums() && group.indexesAgree();
  }

  private boolean isEncodedAsAsked(int leaf, ColumnMetaData meta) {
    if (meta.codec != settings.codec().getParquetCompressionCodec()
        || !ENCODINGS.containsAll(meta.encodings)
        || meta.encoding_stats == null
        || meta.encoding_stats.stream().anyMatch(each -> each.page_type == PageType.DATA_PAGE_V2)) {
      return false;
    }
    List<PageEncodingStats> coded =
        meta.encoding_stats.stream().filter(SpliceRules::isOfDictionary).toList();
    // One entry for the dictionary, and one for the pages that refer to it.
    return meta.dictionary_page_offset == 0
        ? coded.isEmpty()
        : coded.size() == 2 && settings.dictionaries(columns.name(leaf));
  }

  private static boolean isOfDictionary(PageEncodingStats pages) {
    return pages.encoding == Encoding.PLAIN_DICTIONARY;
  }

  private boolean isDescribedAsAsked(int index, ColumnChunk chunk) {
    ColumnMetaData meta = chunk.meta_data;
    // Parquet leaves the filter out where the dictionary has every value.
    boolean lacksFilter =
        wantsBloomFilter(index)
            && !meta.isSetBloom_filter_offset()
            && !meta.encoding_stats.stream().allMatch(SpliceRules::isOfDictionary);
    if (lacksFilter || !chunk.isSetOffset_index_offset()) {
      return false;
    }
    return settings.statistics(columns.name(index))
        ? hasStatistics(columns.leaf(index), chunk)
        : !meta.isSetStatistics() && !chunk.isSetColumn_index_offset();
  }

  /** Parquet writes no column index for a chunk with a NaN. */
  private static boolean hasStatistics(Leaf leaf, ColumnChunk chunk) {
    Statistics claimed = chunk.meta_data.statistics;
    return claimed != null
        && claimed.isSetNull_count()
        && claimed.isSetMin_value() == claimed.isSetMax_value()
        && claimed.isSetMin_value() == (claimed.null_count < chunk.meta_data.num_values)
        && (chunk.isSetColumn_index_offset() || leaf.isFloating());
  }

  boolean wantsBloomFilter(int leaf) {
    return columns.leaf(leaf).kind() != PrimitiveTypeName.BOOLEAN
        && settings.bloomFilter(columns.name(leaf));
  }
}
