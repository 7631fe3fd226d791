package io.sinter.cli.commands;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.catalog.TableName;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.config.ScratchDirectory;
import io.sinter.cli.output.CommandOutput;
import io.sinter.cli.output.PassView;
import io.sinter.cli.output.PlanView;
import io.sinter.flink.pass.PassResult;
import io.sinter.flink.pass.PassRunner;
import io.sinter.schedule.PlanSession;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that rewrites files for a purpose of its own, and can show what it would do. */
abstract class RewriteCommand extends CatalogCommand {
  static final String WHERE = "Work only on these partitions.";

  @Parameters(paramLabel = "TABLE", description = "db.table, or the directory of a table.")
  String table;

  @Option(names = "--dry-run", description = "Show the first plan, and change nothing.")
  boolean dryRun;

  static PassRunner passRunner(CommandContext context) {
    return new PassRunner(
        context.tables(),
        context.settings(),
        context.parallelism(),
        ScratchDirectory.addTo(context.flink()));
  }

  /** Prints the pass or its plan, and after it the command's own fields and lines. */
  static int print(
      CommandOutput commandOutput,
      TableName name,
      PassResult pass,
      ObjectNode fields,
      List<String> notes) {
    PlanSession.Draft preview = pass.preview();
    fields.put("dry_run", preview != null);
    if (preview == null) {
      return PassView.print(name, pass.report(), commandOutput, fields, notes);
    }
    pass.report().warnings().forEach(commandOutput::warn);
    PlanView plan = new PlanView(preview);
    List<String> lines = new ArrayList<>(plan.lines());
    lines.addAll(notes);
    pass.report().warnings().forEach(fields.putArray("warnings")::add);
    return commandOutput.result(plan.fields().setAll(fields), lines);
  }
}
