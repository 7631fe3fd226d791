package io.sinter.console;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.catalog.TableName;
import io.sinter.status.TableStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What to do about a trouble, as a command or a statement in which the table's name stays text. */
record NextStep(String why, String command) {
  static List<NextStep> all(TableStatus table) {
    TableName name = table.name();
    JsonNode fields = table.fields();
    List<NextStep> steps = new ArrayList<>();
    // No quoting makes a control character safe to paste.
    if (name.text().chars().anyMatch(Character::isISOControl)) {
      return steps;
    }
    switch (table.state()) {
      case "failing" -> steps.add(ofFailure(table));
      case "over-budget" ->
          steps.add(
              new NextStep(
                  "Wait for midnight UTC, or raise the budget:",
                  alter(
                      name,
                      "SET ('sinter.daily-budget' = '%dMB')"
                          .formatted(
                              Math.max(1024, fields.at("/budget/daily_bytes").asLong() >> 19)))));
      case "paused" ->
          steps.add(
              new NextStep(
                  "To resume:",
                  alter(
                      name,
                      fields.path("enabled").asBoolean(true)
                          ? "RESET ('sinter.pause-until')"
                          : "SET ('sinter.enabled' = 'true')")));
      case "due" ->
          steps.add(
              fields.path("in_job").asBoolean(true)
                  ? new NextStep(
                      "See what is planned, and what is held back:", sinter("plan", name))
                  : new NextStep(
                      "The job does not keep this table. Name it among the job's tables or, if that names none:",
                      alter(name, "SET ('sinter.enabled' = 'true')")));
      default -> {}
    }
    if (!fields.path("set_aside").isEmpty()) {
      steps.add(
          new NextStep(
              "List the files that are set aside, each with its remedy:",
              sinter("plan --json", name)));
    }
    return steps;
  }

  private static NextStep ofFailure(TableStatus table) {
    TableName name = table.name();
    String code =
        table.problem() == null
            ? table.fields().at("/last_error/code").asText("bad-input")
            : table.problem().code().label();
    return switch (code) {
      case "bad-input" ->
          new NextStep(
              "Find where the option is set, and correct it there:", sinter("options", name));
      case "unreadable-file", "damaged-table" ->
          new NextStep(
              "Find what is missing or damaged. This changes nothing:", sinter("fsck", name));
      case "unsupported-table", "gate-rejected" ->
          new NextStep(
              "Take the table out of the job until the cause is mended:",
              alter(name, "SET ('sinter.enabled' = 'false')"));
      case "commit-rejected" ->
          new NextStep(
              "Check the job's permissions. If other writers keep winning:",
              alter(name, "SET ('sinter.partition-quiet-time' = '5min')"));
      case "publishing-stopped", "batch-staged", "over-budget" ->
          new NextStep("See what waits, and for what:", sinter("plan", name));
      default ->
          new NextStep(
              "Check the catalog and the store, with the job's --config:", sinter("doctor", name));
    };
  }

  private static String sinter(String command, TableName table) {
    String name = table.text();
    return "sinter "
        + command
        + (name.matches("[\\w/][\\w./:=-]*")
            ? " " + name
            : " -- '" + name.replace("'", "'\\''") + "'");
  }

  private static String alter(TableName table, String change) {
    String name =
        table.isPath()
            ? "'" + table.text().replace("'", "''") + "'"
            : Stream.concat(
                    Stream.of(table.identifier().namespace().levels()),
                    Stream.of(table.identifier().name()))
                .map(part -> "`" + part.replace("`", "``") + "`")
                .collect(Collectors.joining("."));
    return "ALTER TABLE " + name + " " + change + ";";
  }
}
