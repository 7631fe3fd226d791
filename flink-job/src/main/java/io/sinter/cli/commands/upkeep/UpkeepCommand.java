package io.sinter.cli.commands.upkeep;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.cli.commands.CatalogCommand;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.output.CommandOutput;
import io.sinter.cli.output.JsonTrees;
import io.sinter.upkeep.UpkeepResult;
import io.sinter.upkeep.UpkeepTarget;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command on one table that needs no cluster, because it rewrites no data file. */
abstract class UpkeepCommand extends CatalogCommand {
  @Parameters(
      index = "0",
      paramLabel = "TABLE",
      description = "db.table, or the directory of a table.")
  String table;

  @Option(names = "--dry-run", description = "Say what would be done, and change nothing.")
  boolean dryRun;

  /** The table, for a command that commits to it unless this is a dry run. */
  UpkeepTarget target(CommandContext context) {
    return UpkeepTarget.open(
        context.tables(), context.table(table), !dryRun, context.commandOutput()::warn);
  }

  static int print(UpkeepResult result, CommandOutput commandOutput) {
    result.warnings().forEach(commandOutput::warn);
    return commandOutput.result(
        (ObjectNode) JsonTrees.of(result), result.describe().lines().toList());
  }
}
