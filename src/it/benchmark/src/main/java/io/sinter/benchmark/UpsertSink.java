package io.sinter.benchmark;

import java.time.Duration;
import java.util.Objects;
import java.util.function.LongFunction;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.util.ExceptionUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.FlinkSink;
import org.jspecify.annotations.Nullable;

/** A Flink job in this process, whose Iceberg sink commits changes of orders every second. */
final class UpsertSink {
  /** Flink copies its functions, and the changes must reach the one model. */
  private static volatile @Nullable LongFunction<RowData> changes;

  private UpsertSink() {}

  /** Returns once all are committed. The job never restarts, so one failed commit fails it. */
  static void run(Table table, Orders orders, String branch, int perSecond, int seconds) {
    changes = number -> orders.nextChange(number % perSecond == 0);
    StreamExecutionEnvironment env = LocalFlink.environment(1);
    env.enableCheckpointing(Duration.ofSeconds(1).toMillis());
    DataGeneratorSource<RowData> source =
        new DataGeneratorSource<>(
            number -> Objects.requireNonNull(changes).apply(number),
            (long) perSecond * seconds,
            RateLimiterStrategy.perSecond(perSecond),
            InternalTypeInfo.of(FlinkSchemaUtil.convert(table.schema())));
    FlinkSink.forRowData(env.fromSource(source, WatermarkStrategy.noWatermarks(), "changes"))
        .tableLoader(TableLoader.fromHadoopTable(table.location(), Tables.hadoop()))
        .toBranch(branch)
        .append();
    try {
      env.execute();
    } catch (Exception e) {
      throw new RunFailure("The sink failed: %s", ExceptionUtils.stringifyException(e));
    }
  }
}
