package io.sinter.cli.commands;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.output.CommandOutput;
import io.sinter.cli.output.PlanView;
import io.sinter.cli.output.SetAsideView;
import io.sinter.cli.output.TextTable;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.io.IoParallelism;
import io.sinter.plan.CompactionDebt;
import io.sinter.schedule.ControlProperties;
import io.sinter.schedule.PlanSession.Draft;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.status.TableHealth;
import io.sinter.snapshot.PublicationGap;
import io.sinter.snapshot.Receipt;
import io.sinter.text.Figures;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "status", description = "Rank tables by debt, and say why any waits. Read-only.")
@Internal
public final class StatusCommand extends CatalogCommand {
  private static final IoParallelism TABLES_AT_ONCE = new IoParallelism(4);

  @Parameters(paramLabel = "TABLE|PATTERN", description = "With none: every table in the catalog.")
  List<String> tables = new ArrayList<>();

  /**
   * All that is shown of a table, without its list of files.
   *
   * @param failure why the table could not be examined
   */
  private record Row(
      CompactionDebt debt,
      ObjectNode fields,
      List<String> cells,
      List<String> notes,
      @Nullable Problem failure) {}

  @Override
  public int run(CommandContext context) {
    List<Row> rows = new ArrayList<>(TABLES_AT_ONCE.all(lookups(context)));
    rows.sort(
        Comparator.comparingLong((Row row) -> -row.debt().excessReadBytes())
            .thenComparing(row -> row.cells().get(0)));
    ObjectNode fields = CommandOutput.object();
    ArrayNode array = fields.putArray("tables");
    TextTable text =
        new TextTable(
            "TABLE", "STATE", "SINCE", "DATA", "SMALL", "POS-DEL", "EQ-DEL", "DEBT", "WHY");
    for (Row row : rows) {
      array.add(row.fields());
      text.add(row.cells());
      row.notes().forEach(text::note);
    }
    List<Problem> failures = rows.stream().map(Row::failure).filter(Objects::nonNull).toList();
    if (failures.isEmpty()) {
      return context
          .commandOutput()
          .result(fields, rows.isEmpty() ? List.of("No tables.") : text.lines());
    }
    Problem first = failures.get(0);
    String more = failures.size() == 1 ? "" : " (and " + (failures.size() - 1) + " more)";
    return context
        .commandOutput()
        .fail(
            new Problem(first.code(), first.message() + more),
            fields,
            rows.size() == 1 ? List.of() : text.lines());
  }

  /** A name or a pattern that cannot be looked up gets a row too. */
  private List<Supplier<Row>> lookups(CommandContext context) {
    List<String> typed = tables.isEmpty() ? context.configuredTables() : tables;
    List<TableName> names =
        (typed.isEmpty() ? List.of("*") : typed).stream().map(TableName::parse).toList();
    Map<TableName, Supplier<Row>> lookups = new LinkedHashMap<>();
    for (TableName pattern : names) {
      try {
        for (TableName name : context.tables().matching(context.name(pattern.text()))) {
          lookups.put(name, () -> look(context, name, names.contains(name)));
        }
      } catch (SinterException e) {
        lookups.put(pattern, () -> failed(context, pattern, e));
      }
    }
    return List.copyOf(lookups.values());
  }

  private static Row look(CommandContext context, TableName name, boolean named) {
    try {
      TableHealth health =
          TableHealth.of(context.tables().handle(name), context.settings(), StageServices.SHARED);
      Problem problem = health.problem();
      // Any other trouble is the table's state, which is what was asked for.
      boolean notFound =
          named
              && problem != null
              && Set.of(Code.TABLE_NOT_FOUND, Code.CATALOG_UNREACHABLE).contains(problem.code());
      return row(health, notFound ? problem : null);
    } catch (RuntimeException e) {
      return failed(context, name, e);
    }
  }

  private static Row failed(CommandContext context, TableName name, RuntimeException cause) {
    Problem problem = context.catalog().describe(cause);
    return row(
        new TableHealth(name, TableHealth.State.FAILING, problem.message(), null, null, problem),
        problem);
  }

  private static Row row(TableHealth health, @Nullable Problem failure) {
    TableName name = health.table();
    Draft draft = health.draft();
    CompactionDebt debt = draft == null ? CompactionDebt.NONE : draft.tableState().debt();
    ObjectNode fields =
        CommandOutput.object()
            .put("table", name.text())
            .put("state", health.state().label())
            .put("since", time(health.since()))
            .put("reason", health.reason());
    List<String> cells =
        new ArrayList<>(List.of(name.text(), health.state().label().replace('-', ' ')));
    cells.add(health.since() == null ? "-" : time(health.since()));
    List.of(
            debt.dataFiles(),
            debt.smallFiles(),
            debt.positionDeleteFiles(),
            debt.equalityDeleteFiles(),
            Figures.bytes(debt.excessReadBytes()))
        .forEach(figure -> cells.add(draft == null ? "-" : figure.toString()));
    cells.add(health.reason());
    List<String> notes = new ArrayList<>();
    if (draft != null) {
      Instant now = draft.tableState().now();
      health.publicationGap().ifPresent(gap -> notes.add(publication(gap, now, fields)));
      notes.addAll(details(draft, debt, fields));
    }
    return new Row(debt, fields, cells, notes, failure);
  }

  private static String publication(PublicationGap gap, Instant now, ObjectNode fields) {
    fields
        .putObject("publication")
        .put("branch", gap.target())
        .put("source_snapshot_id", gap.published().map(Receipt::sourceSnapshotId).orElse(null))
        .put("lag_seconds", gap.lag(now).toSeconds());
    return StringUtils.uncapitalize(gap.describe(now));
  }

  /** Adds to the fields, and returns the lines that go under the table's row. */
  private static List<String> details(Draft draft, CompactionDebt debt, ObjectNode fields) {
    Map<String, String> properties = draft.tableState().table().properties();
    List<String> notes = new ArrayList<>();
    fields.put("enabled", draft.tableState().policy().enabled().orElse(null));
    fields
        .putObject("debt")
        .put("data_files", debt.dataFiles())
        .put("data_bytes", debt.dataBytes())
        .put("small_files", debt.smallFiles())
        .put("position_delete_files", debt.positionDeleteFiles())
        .put("equality_delete_files", debt.equalityDeleteFiles())
        .put("dangling_delete_files", debt.danglingDeleteFiles())
        .put("excess_read_bytes", debt.excessReadBytes())
        .put("oldest_equality_delete", time(debt.oldestEqualityDelete()));
    fields.set("budget", PlanView.budget(draft));
    draft.warnings().forEach(fields.putArray("warnings")::add);
    draft.warnings().forEach(warning -> notes.add("warning: " + warning));
    SetAsideView.addTo(fields, draft.setAside());
    notes.addAll(SetAsideView.lines(draft.setAside()));
    // The job also knows of files that are not due at the moment.
    ControlProperties.lastError(properties)
        .filter(
            last -> draft.setAside().isEmpty() && last.code().equals(Code.UNSUPPORTED_FILE.label()))
        .ifPresent(last -> notes.add("last error: " + last.message()));
    ArrayNode pending = fields.putArray("requests");
    ControlProperties.requests(properties)
        .forEach(each -> pending.addObject().put("id", each.id()).put("request", each.text()));
    fields.set("last_request", ControlProperties.lastRequest(properties).orElse(null));
    ControlProperties.lastRequest(properties).ifPresent(last -> notes.add("last request: " + last));
    fields.putNull("last_error");
    ControlProperties.lastError(properties)
        .ifPresent(
            last ->
                fields
                    .putObject("last_error")
                    .put("code", last.code())
                    .put("message", last.message())
                    .put("since", time(last.since())));
    fields.putNull("last_commit");
    Snapshot commit = draft.tableState().history().lastCommit();
    if (commit != null) {
      Receipt receipt = Receipt.of(commit).orElseThrow();
      String at = time(Instant.ofEpochMilli(commit.timestampMillis()));
      fields
          .putObject("last_commit")
          .put("snapshot_id", commit.snapshotId())
          .put("time", at)
          .put("strategy", receipt.strategy())
          .put("bytes_written", receipt.bytesWritten())
          .put("attempts", receipt.attempts());
      notes.add(
          "last commit: %s, %s, wrote %s"
              .formatted(at, receipt.strategy(), Figures.bytes(receipt.bytesWritten())));
    }
    return notes;
  }

  private static @Nullable String time(@Nullable Instant instant) {
    return instant == null ? null : instant.truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
