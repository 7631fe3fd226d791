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
    TableStats vitals = new TableStats();
    MetricGroup group = root.addGroup("table", table.text());
    gauge(group, "dataFiles", () -> vitals.debt().dataFiles());
    gauge(group, "smallFiles", () -> vitals.debt().smallFiles());
    gauge(group, "positionDeleteFiles", () -> vitals.debt().positionDeleteFiles());
    gauge(group, "equalityDeleteFiles", () -> vitals.debt().equalityDeleteFiles());
    gauge(group, "danglingDeleteFiles", () -> vitals.debt().danglingDeleteFiles());
    gauge(group, "excessReadBytes", () -> vitals.debt().excessReadBytes());
    gauge(group, "oldestEqualityDeleteSeconds", () -> ageOfEqualities(vitals));
    gauge(group, "budgetBytesLeft", vitals::budgetBytesLeft);
    gauge(group, "setAsideFiles", vitals::setAsideFiles);
    gauge(group, "failing", () -> vitals.isFailing() ? 1 : 0);
    gauge(group, "bytesRead", vitals::bytesRead);
    gauge(group, "bytesWritten", vitals::bytesWritten);
    gauge(group, "commits", vitals::commits);
    gauge(group, "conflicts", vitals::conflicts);
    gauge(group, "replans", vitals::replans);
    gauge(group, "rebasedRows", vitals::rebasedRows);
    gauge(group, "gateRejections", vitals::gateRejections);
    return vitals;
  }

  private long ageOfEqualities(TableStats vitals) {
    Instant oldest = vitals.debt().oldestEqualityDelete();
    return oldest == null ? 0 : Math.max(0, Duration.between(oldest, clock.instant()).toSeconds());
  }

  private static void gauge(MetricGroup group, String name, LongSupplier value) {
    group.gauge(name, (Gauge<Long>) value::getAsLong);
  }
}
