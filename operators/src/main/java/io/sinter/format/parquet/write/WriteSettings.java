package io.sinter.format.parquet.write;

import io.sinter.Internal;
import io.sinter.error.SinterException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.shaded.org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.iceberg.shaded.org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/** A table's {@code write.parquet.*} properties, with the meaning that Iceberg gives them. */
@Internal
public final class WriteSettings {
  private static final String DATA = "write.parquet.";
  private static final String DELETES = "write.delete.parquet.";

  private final Map<String, String> properties;

  private WriteSettings(Map<String, String> properties) {
    this.properties = properties;
  }

  public static WriteSettings forData(Map<String, String> tableProperties) {
    return new WriteSettings(tableProperties);
  }

  public static WriteSettings forDeletes(Map<String, String> tableProperties) {
    Map<String, String> merged = new HashMap<>(tableProperties);
    merged.keySet().removeIf(key -> key.startsWith(DATA) && key.contains(".column."));
    PropertyUtil.propertiesWithPrefix(tableProperties, DELETES)
        .forEach((name, value) -> merged.put(DATA + name, value));
    return new WriteSettings(merged);
  }

  Map<String, String> properties() {
    return properties;
  }

  public int rowGroupBytes() {
    return positive(
        TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
        TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT);
  }

  int pageBytes() {
    return positive(
        TableProperties.PARQUET_PAGE_SIZE_BYTES, TableProperties.PARQUET_PAGE_SIZE_BYTES_DEFAULT);
  }

  int pageRows() {
    return positive(
        TableProperties.PARQUET_PAGE_ROW_LIMIT, TableProperties.PARQUET_PAGE_ROW_LIMIT_DEFAULT);
  }

  int dictionaryBytes() {
    return positive(
        TableProperties.PARQUET_DICT_SIZE_BYTES, TableProperties.PARQUET_DICT_SIZE_BYTES_DEFAULT);
  }

  public boolean dictionaries(String column) {
    return PropertyUtil.propertyAsBoolean(
        properties,
        DATA + "dict-encoding-enabled.column." + column,
        PropertyUtil.propertyAsBoolean(properties, "parquet.enable.dictionary", true));
  }

  /** Zstandard stands in for Brotli and LZO, which Iceberg's Java engines cannot read unaided. */
  public CompressionCodecName codec() {
    String name =
        properties.getOrDefault(
            TableProperties.PARQUET_COMPRESSION, TableProperties.PARQUET_COMPRESSION_DEFAULT);
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "uncompressed", "none" -> CompressionCodecName.UNCOMPRESSED;
      case "snappy" -> CompressionCodecName.SNAPPY;
      case "gzip" -> CompressionCodecName.GZIP;
      // Parquet has deprecated Hadoop's framing of LZ4, and several engines cannot read it.
      case "lz4", "lz4_raw" -> CompressionCodecName.LZ4_RAW;
      case "zstd", "brotli", "lzo" -> CompressionCodecName.ZSTD;
      default ->
          throw SinterException.badInput(
              "Table property %s names an unknown codec: %s"
                  .formatted(TableProperties.PARQUET_COMPRESSION, name));
    };
  }

  @Nullable String level() {
    return properties.get(TableProperties.PARQUET_COMPRESSION_LEVEL);
  }

  public boolean statistics(String column) {
    return PropertyUtil.propertyAsBoolean(
        properties, TableProperties.PARQUET_COLUMN_STATS_ENABLED_PREFIX + column, true);
  }

  public boolean bloomFilter(String column) {
    return PropertyUtil.propertyAsBoolean(
        properties, TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + column, false);
  }

  /** It has the largest size allowed, unless the table says how many distinct values to expect. */
  @Nullable BloomFilter newBloomFilter(String column) {
    if (!bloomFilter(column)) {
      return null;
    }
    int bytes =
        positive(
            TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES,
            TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES_DEFAULT);
    Long distinct =
        PropertyUtil.propertyAsNullableLong(properties, DATA + "bloom-filter-ndv.column." + column);
    if (distinct == null) {
      return new BlockSplitBloomFilter(bytes, bytes);
    }
    double falsePositives =
        PropertyUtil.propertyAsDouble(
            properties,
            TableProperties.PARQUET_BLOOM_FILTER_COLUMN_FPP_PREFIX + column,
            TableProperties.PARQUET_BLOOM_FILTER_COLUMN_FPP_DEFAULT);
    return new BlockSplitBloomFilter(
        BlockSplitBloomFilter.optimalNumOfBits(distinct, falsePositives) / Byte.SIZE, bytes);
  }

  private int positive(String key, int fallback) {
    int value = PropertyUtil.propertyAsInt(properties, key, fallback);
    if (value <= 0) {
      throw new IllegalArgumentException("Table property " + key + " must be above 0: " + value);
    }
    return value;
  }
}
