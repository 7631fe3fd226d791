package io.sinter.flink;

import io.sinter.catalog.TableName;
import io.sinter.schedule.TableStats;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** Publishes each table's figures. The names are public: add to them, and never change one. */
final class TableMetrics {
  private final MetricGroup root;
  private final InstantSource clock;

  /** Flink cannot unregister a metric, so a table that comes back gets its old ones. */
  private final Map<TableName, TableStats> registered = new HashMap<>();

  TableMetrics(MetricGroup operator, InstantSource clock) {
    this.root = operator.addGroup("sinter");
    this.clock = clock;
  }

  TableStats of(TableName table) {
    return registered.computeIfAbsent(table, this::register);
  }

  private TableStats register(TableName table) {
    TableStats stats = new TableStats();
    MetricGroup group = root.addGroup("table", table.text());
    gauge(group, "dataFiles", () -> stats.debt().dataFiles());
    gauge(group, "smallFiles", () -> stats.debt().smallFiles());
    gauge(group, "positionDeleteFiles", () -> stats.debt().positionDeleteFiles());
    gauge(group, "equalityDeleteFiles", () -> stats.debt().equalityDeleteFiles());
    gauge(group, "danglingDeleteFiles", () -> stats.debt().danglingDeleteFiles());
    gauge(group, "excessReadBytes", () -> stats.debt().excessReadBytes());
    gauge(group, "oldestEqualityDeleteSeconds", () -> age(stats.debt().oldestEqualityDelete()));
    gauge(group, "publishLagSeconds", () -> age(stats.unpublishedSince()));
    gauge(group, "budgetBytesLeft", stats::budgetBytesLeft);
    gauge(group, "setAsideFiles", stats::setAsideFiles);
    gauge(group, "failing", () -> stats.isFailing() ? 1 : 0);
    gauge(group, "bytesRead", stats::bytesRead);
    gauge(group, "bytesWritten", stats::bytesWritten);
    gauge(group, "commits", stats::commits);
    gauge(group, "conflicts", stats::conflicts);
    gauge(group, "replans", stats::replans);
    gauge(group, "rebasedRows", stats::rebasedRows);
    gauge(group, "gateRejections", stats::gateRejections);
    return stats;
  }

  private long age(@Nullable Instant oldest) {
    return oldest == null ? 0 : Math.max(0, Duration.between(oldest, clock.instant()).toSeconds());
  }

  private static void gauge(MetricGroup group, String name, LongSupplier value) {
    group.gauge(name, (Gauge<Long>) value::getAsLong);
  }
}
