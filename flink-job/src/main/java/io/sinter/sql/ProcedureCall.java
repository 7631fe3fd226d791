package io.sinter.sql;

import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableName;
import io.sinter.flink.pass.PassResult;
import io.sinter.options.JobSettings;
import io.sinter.task.Outcome;
import io.sinter.upkeep.UpkeepResult;
import io.sinter.upkeep.UpkeepTarget;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** One call of a procedure. Its result is one row: a summary, some values, and the warnings. */
final class ProcedureCall {
  private final CatalogTables tables;
  private final JobSettings settings;
  private final TableName table;
  private final boolean dryRun;
  private final List<String> warnings = new ArrayList<>();

  ProcedureCall(CatalogTables tables, JobSettings settings, TableName table, boolean dryRun) {
    this.tables = tables;
    this.settings = settings;
    this.table = table;
    this.dryRun = dryRun;
  }

  TableName table() {
    return table;
  }

  boolean dryRun() {
    return dryRun;
  }

  /** The table, for a procedure that commits to it unless this is a dry run. */
  UpkeepTarget target() {
    return UpkeepTarget.open(tables, table, !dryRun, this::warn).with(settings);
  }

  UpkeepTarget readOnlyTarget() {
    return UpkeepTarget.open(tables, table, false, this::warn).with(settings);
  }

  void warn(String warning) {
    warnings.add(warning);
  }

  Row row(UpkeepResult result, @Nullable Object... values) {
    warnings.addAll(result.warnings());
    return row(List.of(result.describe().lines().findFirst().orElse("")), values);
  }

  /** The counts of the pass come before the values. A pass that failed is thrown. */
  Row row(String preface, PassResult pass, Object... values) {
    Outcome outcome = pass.orThrow().report().outcome();
    warnings.addAll(pass.report().warnings());
    return row(
        List.of(
            table + ": " + preface + pass.describe(),
            outcome.commits(),
            outcome.files().dataRemoved(),
            outcome.files().dataAdded()),
        values);
  }

  private Row row(List<Object> first, @Nullable Object[] values) {
    List<@Nullable Object> columns = new ArrayList<>(first);
    columns.addAll(Arrays.asList(values));
    columns.add(warnings.toArray(String[]::new));
    return Row.of(columns.toArray());
  }
}
