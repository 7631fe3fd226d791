package io.sinter.format.metrics;

import io.sinter.Internal;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.SchemaLeaves;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsUtil;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ParquetMetadata;

/** The metrics of a manifest entry, from the statistics of a file's leaves. */
@Internal
public final class FileMetrics {
  private FileMetrics() {}

  public static Metrics of(
      SchemaLeaves columns,
      List<BlockMetaData> rowGroups,
      List<ColumnSummary> summaries,
      MetricsConfig config) {
    Stream<FieldMetrics<?>> own =
        summaries.stream().<FieldMetrics<?>>map(ColumnSummary::ownMetrics).filter(Objects::nonNull);
    ParquetMetadata footer =
        new ParquetMetadata(new FileMetaData(columns.type(), Map.of(), ""), rowGroups);
    return ParquetUtil.footerMetrics(footer, own, byStoredName(columns, config));
  }

  /** For a file of another format: as if it were one row group. It has no column sizes. */
  public static Metrics of(
      SchemaLeaves columns,
      long rows,
      List<Statistics<?>> statistics,
      List<ColumnSummary> summaries,
      MetricsConfig config) {
    BlockMetaData group = new BlockMetaData();
    group.setRowCount(rows);
    for (int i = 0; i < columns.size(); i++) {
      Leaf leaf = columns.leaf(i);
      group.addColumn(
          ColumnChunkMetaData.get(
              ColumnPath.get(leaf.descriptor().getPath()),
              leaf.type(),
              CompressionCodecName.UNCOMPRESSED,
              null,
              Set.of(),
              statistics.get(i),
              0,
              0,
              rows,
              0,
              0));
    }
    return of(columns, List.of(group), summaries, config);
  }

  /** Iceberg looks a footer's columns up by their stored names, which escape unusual characters. */
  @SuppressWarnings("deprecation") // The only way to a configuration without a table.
  private static MetricsConfig byStoredName(SchemaLeaves columns, MetricsConfig config) {
    Schema stored = ParquetSchemaUtil.convert(columns.type());
    Map<String, String> modes = new HashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      int id = columns.leaf(i).fieldId();
      modes.put(
          TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + stored.findColumnName(id),
          MetricsUtil.metricsMode(columns.schema(), config, id).toString());
    }
    return MetricsConfig.fromProperties(modes);
  }

  public @SuppressWarnings("deprecation") // As above.
  static MetricsConfig countsOnly() {
    return MetricsConfig.fromProperties(
        Map.of(TableProperties.DEFAULT_WRITE_METRICS_MODE, "counts"));
  }
}
