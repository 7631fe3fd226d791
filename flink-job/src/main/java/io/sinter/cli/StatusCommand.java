package io.sinter.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.commit.Receipt;
import io.sinter.plan.Debt;
import io.sinter.report.Figures;
import io.sinter.stage.Health;
import io.sinter.stage.Notes;
import io.sinter.stage.Planning.Draft;
import io.sinter.stage.Services;
import io.sinter.table.Overlap;
import io.sinter.table.Problem;
import io.sinter.table.SinterException.Code;
import io.sinter.table.TableName;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "status", description = "Rank tables by debt, and say why any waits. Read-only.")
final class StatusCommand extends CatalogCommand {
  private static final Overlap TABLES_AT_ONCE = new Overlap(4);

  @Parameters(paramLabel = "TABLE|PATTERN", description = "With none: every table in the catalog.")
  List<String> tables = new ArrayList<>();

  /** All that is shown of a table, without its list of files. */
  private record Row(Debt debt, ObjectNode fields, List<String> cells, List<String> notes) {}

  @Override
  int run(Context context) {
    List<TableName> names = context.names(tables);
    List<Supplier<Row>> lookups = new ArrayList<>();
    (names.isEmpty() ? List.of(context.name("*")) : names)
        .stream()
            .flatMap(name -> context.tables().matching(name).stream())
            .distinct()
            .forEach(name -> lookups.add(() -> look(context, name, names.contains(name))));
    List<Row> rows = new ArrayList<>(TABLES_AT_ONCE.all(lookups));
    rows.sort(
        Comparator.comparingLong((Row row) -> -row.debt().excessReadBytes())
            .thenComparing(row -> row.cells().get(0)));
    ObjectNode fields = Console.object();
    ArrayNode array = fields.putArray("tables");
    Columns text =
        new Columns("TABLE", "STATE", "SINCE", "DATA", "SMALL", "POS-DEL", "EQ-DEL", "DEBT", "WHY");
    for (Row row : rows) {
      array.add(row.fields());
      text.add(row.cells());
      row.notes().forEach(text::note);
    }
    return context.console().result(fields, rows.isEmpty() ? List.of("No tables.") : text.lines());
  }

  private static Row look(Context context, TableName name, boolean named) {
    Health health = Health.of(context.tables().handle(name), context.settings(), Services.SHARED);
    Problem problem = health.problem();
    if (named
        && problem != null
        && Set.of(Code.TABLE_NOT_FOUND, Code.CATALOG_UNREACHABLE).contains(problem.code())) {
      throw problem.toException();
    }
    Draft draft = health.draft();
    Debt debt = draft == null ? Debt.NONE : draft.survey().debt();
    ObjectNode fields =
        Console.object()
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
    return new Row(debt, fields, cells, draft == null ? List.of() : details(draft, debt, fields));
  }

  /** Adds to the fields, and returns the lines that go under the table's row. */
  private static List<String> details(Draft draft, Debt debt, ObjectNode fields) {
    Map<String, String> properties = draft.survey().table().properties();
    List<String> notes = new ArrayList<>();
    fields.put("enabled", draft.survey().policy().enabled().orElse(null));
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
    Notes.lastError(properties)
        .filter(
            last -> draft.setAside().isEmpty() && last.code().equals(Code.UNSUPPORTED_FILE.label()))
        .ifPresent(last -> notes.add("last error: " + last.message()));
    ArrayNode pending = fields.putArray("requests");
    Notes.requests(properties)
        .forEach(each -> pending.addObject().put("id", each.id()).put("request", each.text()));
    fields.set("last_request", Notes.lastRequest(properties).orElse(null));
    Notes.lastRequest(properties).ifPresent(last -> notes.add("last request: " + last));
    fields.putNull("last_error");
    Notes.lastError(properties)
        .ifPresent(
            last ->
                fields
                    .putObject("last_error")
                    .put("code", last.code())
                    .put("message", last.message())
                    .put("since", time(last.since())));
    fields.putNull("last_commit");
    Snapshot commit = draft.survey().history().lastCommit();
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
