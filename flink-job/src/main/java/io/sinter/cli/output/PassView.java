package io.sinter.cli.output;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.error.Problem;
import io.sinter.schedule.OnePassDriver;
import io.sinter.task.Outcome;
import io.sinter.text.Figures;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What a pass did, as text and as JSON. */
@Internal
public final class PassView {
  private PassView() {}

  /** Prints the report, and after it a command's own fields or lines. Returns the exit code. */
  public static int print(
      TableName name,
      OnePassDriver.Report report,
      CommandOutput commandOutput,
      ObjectNode more,
      List<String> notes) {
    Outcome outcome = report.outcome();
    ObjectNode fields = fields(name, report).setAll(more);
    Problem problem = report.problem();
    if (problem != null) {
      String kept =
          outcome.commits() == 0 ? "" : " (" + outcome.commits() + " earlier commits stand)";
      return commandOutput.fail(new Problem(problem.code(), problem.message() + kept), fields);
    }
    report.warnings().forEach(commandOutput::warn);
    String line =
        outcome.commits() == 0
            ? name + ": nothing to do"
            : String.format(
                Locale.ROOT,
                "%s: %s, in %s and %.1f s; read %s, wrote %s",
                name,
                outcome.files().describe(),
                Figures.count(outcome.commits(), "commit"),
                seconds(report),
                Figures.bytes(outcome.usage().bytesRead()),
                Figures.bytes(outcome.usage().bytesWritten()));
    return commandOutput.result(fields, Stream.concat(Stream.of(line), notes.stream()).toList());
  }

  private static ObjectNode fields(TableName name, OnePassDriver.Report report) {
    Outcome outcome = report.outcome();
    ObjectNode fields =
        CommandOutput.object()
            .put("table", name.text())
            .put("commits", outcome.commits())
            .put("seconds", seconds(report))
            .put("bytes_read", outcome.usage().bytesRead())
            .put("bytes_written", outcome.usage().bytesWritten())
            .put("data_files_removed", outcome.files().dataRemoved())
            .put("data_files_added", outcome.files().dataAdded())
            .put("delete_files_removed", outcome.files().deletesRemoved())
            .put("delete_files_added", outcome.files().deletesAdded())
            .put("conflicts", outcome.conflicts())
            .put("replans", outcome.replans())
            .put("rebased_rows", outcome.rebasedRows())
            .put("task_seconds", outcome.usage().workMillis() / 1000.0)
            .put("gate_seconds", outcome.usage().gateMillis() / 1000.0);
    outcome.snapshots().forEach(fields.putArray("snapshots")::add);
    SetAsideView.addTo(fields, report.setAside());
    report.warnings().forEach(fields.putArray("warnings")::add);
    return fields;
  }

  private static double seconds(OnePassDriver.Report report) {
    return report.elapsed().toMillis() / 1000.0;
  }
}
