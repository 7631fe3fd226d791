package io.sinter.format;

import io.sinter.error.SinterException;
import io.sinter.format.avro.AvroEncoder;
import io.sinter.format.column.BatchWriter;
import io.sinter.format.column.Batches;
import io.sinter.format.column.LiveEntries;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.metrics.ColumnSummary;
import io.sinter.format.metrics.FileMetrics;
import io.sinter.format.orc.OrcEncoder;
import io.sinter.format.row.EncodedRows;
import io.sinter.format.row.RowAssembler;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;

/**
 * Writes an Avro or ORC file. Iceberg lays the file out; the values reach it as they were stored.
 */
final class RowWriter implements BatchWriter {
  private final SchemaLeaves columns;
  private final FileAppender<List<?>> appender;
  private final EncodedRows encoded;
  private final RowAssembler trees;

  // For ORC, whose metrics in Iceberg miss the nulls of a null struct. Avro files have none.
  private final List<ColumnSummary> summaries = new ArrayList<>();
  private final List<Statistics<?>> statistics = new ArrayList<>();

  private boolean closed;

  RowWriter(
      FileFormat format, OutputFile file, SchemaLeaves columns, Map<String, String> properties)
      throws IOException {
    this.columns = columns;
    this.encoded = new EncodedRows(columns);
    this.trees = new RowAssembler(columns);
    MetricsConfig counts = FileMetrics.countsOnly();
    this.appender =
        switch (format) {
          case AVRO ->
              Avro.write(file)
                  .schema(columns.schema())
                  .setAll(properties)
                  .createWriterFunc(AvroEncoder::new)
                  .build();
          case ORC ->
              ORC.write(file)
                  .schema(columns.schema())
                  .setAll(properties)
                  .metricsConfig(counts)
                  .createWriterFunc((schema, type) -> new OrcEncoder(type))
                  .build();
          default -> throw SinterException.badInput("Cannot write data files as " + format);
        };
    for (int i = 0; format == FileFormat.ORC && i < columns.size(); i++) {
      summaries.add(new ColumnSummary(columns.leaf(i)));
      statistics.add(Statistics.createStats(columns.leaf(i).type()));
    }
  }

  @Override
  public int room() {
    return Batches.MAX_ROWS;
  }

  @Override
  public void write(Batches batch, int rows, boolean[] live) {
    encoded.readBatch(
        batch,
        0,
        (slice, leaf) -> {
          LiveEntries.keep(columns.leaf(leaf), slice, live);
          if (!summaries.isEmpty()) {
            int nulls = slice.entries - slice.present;
            statistics
                .get(leaf)
                .mergeStatistics(
                    summaries.get(leaf).addPage(slice.values, slice.ids, slice.present, nulls));
          }
        },
        (position, row) -> appender.add(trees.of(row)));
  }

  @Override
  public Written finish(MetricsConfig metricsConfig) throws IOException {
    close();
    Metrics metrics = appender.metrics();
    if (!summaries.isEmpty()) {
      Metrics own =
          FileMetrics.of(columns, metrics.recordCount(), statistics, summaries, metricsConfig);
      Map<Integer, Long> sizes = new HashMap<>(metrics.columnSizes());
      sizes.keySet().retainAll(own.columnSizes().keySet());
      metrics =
          new Metrics(
              own.recordCount(),
              sizes,
              own.valueCounts(),
              own.nullValueCounts(),
              own.nanValueCounts(),
              own.lowerBounds(),
              own.upperBounds());
    }
    return new Written(appender.length(), metrics, appender.splitOffsets());
  }

  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      appender.close();
    }
  }
}
