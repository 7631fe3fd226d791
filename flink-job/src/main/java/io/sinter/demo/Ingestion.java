package io.sinter.demo;

import io.sinter.catalog.CatalogConfig;
import io.sinter.table.SqliteJdbcCatalog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.FlinkSink;
import org.apache.iceberg.io.CloseableIterable;

/** Iceberg's own Flink upsert sink, fed with {@link Upserts} and committing every second. */
final class Ingestion {
  static final TableIdentifier TABLE = TableIdentifier.of("demo", "upserts");
  static final String BRANCH = "ingest";
  static final int EVENTS_PER_SECOND = 1000;

  private Ingestion() {}

  static Table createTable(Catalog catalog) {
    return catalog.createTable(
        TABLE,
        Upserts.SCHEMA,
        PartitionSpec.builderFor(Upserts.SCHEMA).bucket("id", 2).build(),
        Map.of(TableProperties.FORMAT_VERSION, "2", TableProperties.UPSERT_ENABLED, "true"));
  }

  /** It never restarts, so a single failed commit fails it. */
  static JobGraph job(CatalogConfig sqlite, long events) {
    Configuration conf = new Configuration();
    conf.set(RestartStrategyOptions.RESTART_STRATEGY, "none");
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(conf);
    env.setParallelism(1);
    env.enableCheckpointing(1000);
    DataGeneratorSource<RowData> source =
        new DataGeneratorSource<>(
            Upserts::event,
            events,
            RateLimiterStrategy.perSecond(EVENTS_PER_SECOND),
            InternalTypeInfo.of(FlinkSchemaUtil.convert(Upserts.SCHEMA)));
    CatalogLoader catalog =
        CatalogLoader.custom(
            sqlite.name(), sqlite.properties(), sqlite.hadoop(), SqliteJdbcCatalog.class.getName());
    FlinkSink.forRowData(env.fromSource(source, WatermarkStrategy.noWatermarks(), "changes"))
        .tableLoader(TableLoader.fromCatalog(catalog, TABLE))
        .equalityFieldColumns(List.of("id"))
        .toBranch(BRANCH)
        .append();
    return env.getStreamGraph().getJobGraph();
  }

  /** The rows by Iceberg's own reader, like {@link Upserts#rowsAfter}. A repeated id shows both. */
  static Map<Long, String> scan(Table table, Snapshot snapshot) {
    Map<Long, String> rows = new HashMap<>();
    try (CloseableIterable<Record> records =
        IcebergGenerics.read(table).useSnapshot(snapshot.snapshotId()).build()) {
      for (Record row : records) {
        rows.merge(
            row.get(0, Long.class), row.get(1) + " " + row.get(2), (a, b) -> a + " and " + b);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }
}
