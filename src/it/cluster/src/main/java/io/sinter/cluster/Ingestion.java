package io.sinter.cluster;

import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.FlinkSink;

/** The Flink job that writes the same changes to each table, through Iceberg's upsert sink. */
public final class Ingestion {
  static final String NAME = "Ingestion";

  private Ingestion() {}

  /** Takes the arguments of {@link ChangeSource}, then the tables. */
  @SuppressWarnings("deprecation")
  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.enableCheckpointing(3000).setParallelism(1).getConfig().enableObjectReuse();
    DataStream<RowData> changes = env.addSource(new ChangeSource(Long.parseLong(args[0]), args[1]));
    CatalogLoader catalog =
        CatalogLoader.rest("lake", new Configuration(), Clients.rest(System.getenv()));
    for (String table : List.of(args).subList(2, args.length)) {
      FlinkSink.forRowData(changes)
          .tableLoader(TableLoader.fromCatalog(catalog, TableIdentifier.parse(table)))
          .upsert(true)
          .uidPrefix(table)
          .append();
    }
    env.executeAsync(NAME);
  }
}
