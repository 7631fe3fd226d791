package io.sinter.status;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.cli.output.CommandOutput;
import io.sinter.cli.output.JsonTrees;
import io.sinter.cli.output.PlanView;
import io.sinter.cli.output.SetAsideView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.plan.CompactionDebt;
import io.sinter.schedule.ControlProperties;
import io.sinter.schedule.PlanSession.Draft;
import io.sinter.schedule.live.LiveState;
import io.sinter.schedule.status.TableHealth;
import io.sinter.snapshot.PublicationGap;
import io.sinter.snapshot.Receipt;
import io.sinter.text.Figures;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * All that is shown of a table, without its list of files. Nobody may change the fields.
 *
 * @param cells under {@link #HEADINGS}
 * @param problem why the table could not be examined
 * @param failsCommand whether that is more than the table's state, which is what was asked for
 */
@Internal
public record TableStatus(
    TableName name,
    CompactionDebt debt,
    ObjectNode fields,
    List<String> cells,
    List<String> notes,
    @Nullable Problem problem,
    boolean failsCommand) {
  static final List<String> HEADINGS =
      List.of("TABLE", "STATE", "SINCE", "DATA", "SMALL", "POS-DEL", "EQ-DEL", "DEBT", "WHY");
  private static final int MAX_HELD_BACK = 20;

  public String state() {
    return fields.get("state").asText();
  }

  public String reason() {
    return fields.get("reason").asText();
  }

  /** A table that is failing stays so while the job tries again. */
  TableStatus with(LiveState.@Nullable TableWork work) {
    ObjectNode live = fields.deepCopy().put("in_job", work != null);
    List<String> liveCells = new ArrayList<>(cells);
    List<String> lines = new ArrayList<>();
    live.set("tasks", JsonTrees.of(work == null ? List.of() : work.tasks()));
    live.set("queued", JsonTrees.of(work == null ? List.of() : work.queued()));
    live.put("queued_tasks", work == null ? 0 : work.queuedTasks());
    live.put(
        "next_look",
        work == null || work.nextLookMs() == null
            ? null
            : time(Instant.ofEpochMilli(work.nextLookMs())));
    if (work == null) {
      lines.add("the job does not keep this table");
    } else {
      work.tasks().forEach(task -> lines.add(task.describe()));
      work.queued().stream()
          .limit(1)
          .forEach(
              first ->
                  lines.add(
                      "queued: "
                          + Figures.count(work.queuedTasks(), "task")
                          + "; "
                          + first.reason()));
      if (work.isRunning() && !state().equals(TableHealth.State.FAILING.label())) {
        String reason =
            work.tasks().isEmpty()
                ? "committing"
                : "%s running, %d queued"
                    .formatted(Figures.count(work.tasks().size(), "task"), work.queuedTasks());
        live.put("state", "running").put("reason", reason);
        liveCells.set(HEADINGS.indexOf("STATE"), "running");
        liveCells.set(HEADINGS.indexOf("WHY"), reason);
      }
    }
    live.path("held_back")
        .forEach(
            held ->
                lines.add(
                    "held back: "
                        + Figures.partition(held.get("partition").asText())
                        + ": "
                        + held.get("reason").asText()));
    lines.addAll(notes);
    return new TableStatus(name, debt, live, liveCells, lines, problem, failsCommand);
  }

  public static TableStatus of(TableHealth health, boolean failsCommand) {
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
      addWork(draft, fields);
    }
    return new TableStatus(name, debt, fields, cells, notes, health.problem(), failsCommand);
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

  private static void addWork(Draft draft, ObjectNode fields) {
    ArrayNode held = fields.putArray("held_back");
    draft.plan().deferred().stream()
        .limit(MAX_HELD_BACK)
        .forEach(
            each ->
                held.addObject().put("partition", each.partition()).put("reason", each.detail()));
    draft
        .tableState()
        .layout()
        .summary()
        .ifPresent(runs -> fields.set("clustering", JsonTrees.of(runs)));
    fields.set("today", JsonTrees.of(DaysWork.of(draft)));
  }

  static @Nullable String time(@Nullable Instant instant) {
    return instant == null ? null : instant.truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
