package io.sinter.sql;

import io.sinter.table.Settings;
import io.sinter.table.SinterException;
import io.sinter.table.TableName;
import io.sinter.table.Tables;
import io.sinter.upkeep.Described;
import io.sinter.upkeep.Target;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.flink.types.Row;
import org.apache.iceberg.catalog.Namespace;
import org.jspecify.annotations.Nullable;

/** Where a catalog's procedures work, and what they all do on the way in and out. */
record Site(Tables tables, Namespace base, Settings settings) {
  /** One procedure's work. */
  interface Call {
    /** Returns the result's columns, but for the last, which holds the warnings. */
    List<@Nullable Object> run(TableName table, List<String> warnings);
  }

  /** Returns the one row of a procedure's result. */
  Row[] call(@Nullable String table, Call call) {
    List<String> warnings = new ArrayList<>();
    try {
      List<@Nullable Object> values = new ArrayList<>(call.run(name(table), warnings));
      values.add(warnings.toArray(String[]::new));
      return new Row[] {Row.of(values.toArray())};
    } catch (RuntimeException e) {
      // The cause is left out, because its messages may quote a credential.
      throw tables.config().describe(e).toException();
    }
  }

  private TableName name(@Nullable String typed) {
    TableName name = TableName.parse(Objects.requireNonNullElse(typed, ""));
    if (name.isPattern()) {
      throw SinterException.badInput("A procedure takes one table, not the pattern " + name);
    }
    return name.isPath() || base.isEmpty() ? name : new TableName(base + "." + name);
  }

  Target open(TableName table, boolean writes, List<String> warnings) {
    return Target.open(tables, table, writes, warnings::add);
  }

  /** The result's summary, followed by the values. */
  static List<@Nullable Object> columns(
      Described result, List<String> warnings, @Nullable Object... values) {
    warnings.addAll(result.warnings());
    List<@Nullable Object> columns = new ArrayList<>();
    columns.add(result.describe().lines().findFirst().orElse(""));
    columns.addAll(Arrays.asList(values));
    return columns;
  }

  static boolean isSet(@Nullable Boolean flag) {
    return Boolean.TRUE.equals(flag);
  }
}
