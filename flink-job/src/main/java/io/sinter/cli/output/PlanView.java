package io.sinter.cli.output;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.io.ByteMeter;
import io.sinter.plan.Plan;
import io.sinter.plan.Plan.Choice;
import io.sinter.plan.Plan.Estimate;
import io.sinter.schedule.PlanSession.Draft;
import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.LiveFiles;
import io.sinter.task.FileGroup;
import io.sinter.text.Figures;
import io.sinter.upkeep.delete.DeleteRows;
import io.sinter.upkeep.delete.RowExpiry;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;

/** A plan as text and as JSON. */
@Internal
public final class PlanView {
  private final Draft draft;
  private final Plan plan;
  private final LiveFiles files;
  private final ObjectNode fields = CommandOutput.object();
  private final List<String> lines = new ArrayList<>();

  public PlanView(Draft draft) {
    this.draft = draft;
    this.plan = draft.plan();
    this.files = draft.tableState().files();
    heading();
    ArrayNode partitions = fields.putArray("partitions");
    plan.partitions().forEach(choice -> partition(choice, partitions.addObject()));
    ArrayNode tasks = fields.putArray("tasks");
    plan.groups().forEach(group -> task(tasks.size() + 1, group, tasks.addObject()));
    ArrayNode deferred = fields.putArray("deferred");
    for (Plan.Deferral each : plan.deferred()) {
      String cause = each.cause().name().toLowerCase(Locale.ROOT).replace('_', '-');
      deferred
          .addObject()
          .put("partition", each.partition())
          .put("cause", cause)
          .put("detail", each.detail());
      lines.add("Put off in " + label(each.partition()) + ": " + each.detail());
    }
    SetAsideView.addTo(fields, draft.setAside());
    lines.addAll(SetAsideView.lines(draft.setAside()));
    draft.warnings().forEach(fields.putArray("warnings")::add);
  }

  /** Puts what the continuous job would delete before the compaction. */
  public void showFirst(RowExpiry.Result expiry) {
    DeleteRows.Result deleted = expiry.deleted();
    fields
        .putObject("row_ttl")
        .put("column", expiry.column())
        .put("before", expiry.before().toString())
        .put("deleted_rows", deleted.deletedRows())
        .put("removed_files", deleted.removedFiles())
        .put("marked_files", deleted.markedFiles());
    lines.add(
        1,
        "By row-ttl, the continuous job would delete %s with %s before %s (%s whole, %d by position)"
            .formatted(
                Figures.count(deleted.deletedRows(), "row"),
                expiry.column(),
                expiry.before(),
                Figures.count(deleted.removedFiles(), "file"),
                deleted.markedFiles()));
    lines.addAll(2, expiry.warnings());
  }

  public ObjectNode fields() {
    return fields;
  }

  public List<String> lines() {
    return lines;
  }

  public static ObjectNode budget(Draft draft) {
    boolean limited = draft.budgetBytes() != ByteMeter.UNLIMITED;
    return CommandOutput.object()
        .put(
            "daily_bytes",
            limited ? (Long) draft.tableState().policy().dailyBudget().orElseThrow() : null)
        .put("spent_bytes", draft.spent().bytes())
        .put("left_bytes", limited ? (Long) draft.budgetBytes() : null);
  }

  private void heading() {
    Snapshot head = draft.tableState().head();
    String table = draft.tableState().table().name().text();
    fields
        .put("table", table)
        .put("branch", draft.tableState().policy().branch())
        .put("snapshot_id", head == null ? null : (Long) head.snapshotId())
        .put("sequence_number", head == null ? null : (Long) head.sequenceNumber())
        .put("expected_bytes", plan.expectedBytes())
        .set("budget", budget(draft));
    lines.add(
        head == null
            ? table + " is empty"
            : "%s at snapshot %d, sequence number %d"
                .formatted(table, head.snapshotId(), head.sequenceNumber()));
    String budget =
        draft.budgetBytes() == ByteMeter.UNLIMITED
            ? "there is no daily budget"
            : Figures.bytes(draft.budgetBytes()) + " of today's budget is left";
    lines.add(
        plan.isEmpty()
            ? "Nothing to do"
                + (plan.deferred().isEmpty() && draft.setAside().isEmpty() ? "" : " now")
            : "%s would write up to about %s; %s"
                .formatted(
                    Figures.count(plan.groups().size(), "task"),
                    Figures.bytes(plan.expectedBytes()),
                    budget));
  }

  private void partition(Choice choice, ObjectNode node) {
    node.put("partition", choice.partition())
        .put("spec_id", choice.specId())
        .put("score", choice.score())
        .put("traffic_weight", choice.reads())
        .put("read_cost", choice.readCostNow());
    lines.add("");
    lines.add(
        String.format(
            Locale.ROOT,
            "%s: score %.1f, traffic weight %.0f, a scan costs %s",
            label(choice.partition()),
            choice.score(),
            choice.reads(),
            Figures.bytes(choice.readCostNow())));
    for (Map.Entry<String, Estimate> way :
        List.of(
            Map.entry("chosen", choice.chosen()),
            Map.entry("rewrite_data", choice.rewriteData()),
            Map.entry("rewrite_deletes", choice.rewriteDeletes()))) {
      Estimate estimate = way.getValue();
      node.putObject(way.getKey())
          .put("read_cost", estimate.readCostAfter())
          .put("work_bytes", estimate.workBytes());
      lines.add(
          "  %-16s would leave %s, for %s of work"
              .formatted(
                  way.getKey().replace('_', '-'),
                  Figures.bytes(estimate.readCostAfter()),
                  Figures.bytes(estimate.workBytes())));
    }
  }

  private void task(int number, FileGroup group, ObjectNode node) {
    node.put("kind", group.kind().label())
        .put("partition", group.partition())
        .put("spec_id", group.specId())
        .put("score", group.score())
        .put("reason", group.reason())
        .put("input_bytes", group.inputBytes())
        .put("expected_bytes", group.expectedBytes());
    lines.add("");
    lines.add(
        group.files().isEmpty()
            ? "Task %d: %s. Why: %s".formatted(number, group.kind().label(), group.reason())
            : "Task %d: %s %s (%s) in %s, writing up to about %s. Why: %s"
                .formatted(
                    number,
                    group.kind().label(),
                    Figures.count(group.files().size(), "file"),
                    Figures.bytes(group.inputBytes()),
                    label(group.partition()),
                    Figures.bytes(group.expectedBytes()),
                    group.reason()));
    ArrayNode array = node.putArray("files");
    files.data(group.files()).forEach(file -> file(file, array.addObject()));
  }

  private void file(DataFile file, ObjectNode node) {
    node.put("path", file.location())
        .put("bytes", file.fileSizeInBytes())
        .put("rows", file.recordCount())
        .put("sequence_number", LiveFiles.sequence(file));
    ApplicableDeletes deletes = files.deletesFor(file);
    lines.add(
        "  %s (%s, sequence %d%s%s)"
            .formatted(
                file.location(),
                Figures.bytes(file.fileSizeInBytes()),
                LiveFiles.sequence(file),
                generations("position", node, deletes.own(), deletes.sharedPositions()),
                generations(
                    "equality", node, deletes.partitionEqualities(), deletes.globalEqualities())));
  }

  /** The span of sequence numbers of two lists of deletes, each oldest first. */
  private static String generations(
      String kind, ObjectNode file, List<DeleteFile> some, List<DeleteFile> more) {
    int count = some.size() + more.size();
    ObjectNode node = file.putObject(kind + "_deletes").put("files", count);
    if (count == 0) {
      return "";
    }
    long first = Long.MAX_VALUE;
    long last = 0;
    for (List<DeleteFile> list : List.of(some, more)) {
      if (!list.isEmpty()) {
        first = Math.min(first, LiveFiles.sequence(list.get(0)));
        last = Math.max(last, LiveFiles.sequence(list.get(list.size() - 1)));
      }
    }
    node.put("first_sequence_number", first).put("last_sequence_number", last);
    return "; %s of sequence %s"
        .formatted(
            Figures.count(count, kind + " delete file"),
            first == last ? first : first + " to " + last);
  }

  private static String label(String partition) {
    return partition.isEmpty() ? "the table" : partition;
  }
}
