package io.sinter.status;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.catalog.TableListing;
import io.sinter.catalog.TableName;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.output.CommandOutput;
import io.sinter.cli.output.TextTable;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.io.IoParallelism;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.live.LiveState;
import io.sinter.schedule.status.TableHealth;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Tables, ranked by debt.
 *
 * @param unlisted a line for each namespace whose tables are missing, since it could not be listed
 */
@Internal
public record FleetStatus(List<TableStatus> tables, List<String> unlisted) {
  private static final IoParallelism TABLES_AT_ONCE = new IoParallelism(4);

  /** Looks at these tables and patterns; with none, at the configured ones, or else at all. */
  public static FleetStatus read(CommandContext context, List<String> given) {
    List<String> typed = given.isEmpty() ? context.configuredTables() : given;
    List<TableName> names =
        (typed.isEmpty() ? List.of("*") : typed).stream().map(TableName::parse).toList();
    Map<TableName, Supplier<TableStatus>> lookups = new LinkedHashMap<>();
    List<String> unlisted = new ArrayList<>();
    for (TableName pattern : names) {
      try {
        TableListing listing = context.tables().list(context.name(pattern.text()));
        listing.check();
        unlisted.addAll(listing.warnings());
        for (TableName name : listing.tables()) {
          lookups.put(name, () -> look(context, name, names.contains(name)));
        }
      } catch (SinterException e) {
        lookups.put(pattern, () -> failed(context, pattern, e));
      }
    }
    return new FleetStatus(
        TABLES_AT_ONCE.all(List.copyOf(lookups.values())).stream()
            .sorted(
                Comparator.comparingLong((TableStatus row) -> -row.debt().excessReadBytes())
                    .thenComparing(row -> row.name().text()))
            .toList(),
        unlisted);
  }

  private static TableStatus look(CommandContext context, TableName name, boolean named) {
    try {
      TableHealth health =
          TableHealth.of(context.tables().handle(name), context.settings(), StageServices.SHARED);
      Problem problem = health.problem();
      return TableStatus.of(
          health,
          named
              && problem != null
              && Set.of(Code.TABLE_NOT_FOUND, Code.CATALOG_UNREACHABLE).contains(problem.code()));
    } catch (RuntimeException e) {
      return failed(context, name, e);
    }
  }

  private static TableStatus failed(
      CommandContext context, TableName name, RuntimeException cause) {
    Problem problem = context.catalog().describe(cause);
    return TableStatus.of(
        new TableHealth(name, TableHealth.State.FAILING, problem.message(), null, null, problem),
        true);
  }

  /** The same, with what these planners are doing. */
  public FleetStatus with(List<LiveState> planners) {
    Map<String, LiveState.TableWork> work = new HashMap<>();
    planners.stream()
        .flatMap(planner -> planner.tables().stream())
        .forEach(
            each ->
                work.merge(
                    each.table(), each, (first, other) -> first.isRunning() ? first : other));
    return new FleetStatus(
        tables.stream().map(table -> table.with(work.get(table.name().text()))).toList(), unlisted);
  }

  /** Why tables that were asked for could not be examined. */
  public Optional<Problem> failure() {
    List<Problem> all =
        tables.stream()
            .filter(TableStatus::failsCommand)
            .map(TableStatus::problem)
            .filter(Objects::nonNull)
            .toList();
    String more = all.size() == 1 ? "" : " (and " + (all.size() - 1) + " more)";
    return all.stream().findFirst().map(first -> new Problem(first.code(), first.message() + more));
  }

  public ObjectNode toJson() {
    ObjectNode fields = CommandOutput.object();
    fields.putArray("tables").addAll(tables.stream().map(TableStatus::fields).toList());
    return fields;
  }

  public List<String> lines() {
    TextTable text = new TextTable(TableStatus.HEADINGS.toArray(String[]::new));
    for (TableStatus table : tables) {
      text.add(table.cells());
      table.notes().forEach(text::note);
    }
    return tables.isEmpty() ? List.of("No tables.") : text.lines();
  }
}
