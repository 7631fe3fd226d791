package io.sinter.cli.commands.upkeep;

import io.sinter.cli.commands.CatalogCommand;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.config.ScratchDirectory;
import io.sinter.cli.output.CommandOutput;
import io.sinter.cli.output.JsonTrees;
import io.sinter.flink.pass.ClusterWorkers;
import io.sinter.upkeep.UpkeepResult;
import io.sinter.upkeep.UpkeepTarget;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command on one table that rewrites no data file, so that only a large table needs Flink. */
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
    return target(context, !dryRun);
  }

  UpkeepTarget target(CommandContext context, boolean writes) {
    return UpkeepTarget.open(
            context.tables(), context.table(table), writes, context.commandOutput()::warn)
        .with(context.settings())
        .with(
            new ClusterWorkers(
                context.catalog(),
                context.parallelism(),
                () -> ScratchDirectory.addTo(context.flink())));
  }

  static int print(UpkeepResult result, CommandOutput commandOutput) {
    result.warnings().forEach(commandOutput::warn);
    if (!commandOutput.json()) {
      return commandOutput.result(CommandOutput.object(), result.describe().lines().toList());
    }
    JsonTrees.write(result, commandOutput.out());
    commandOutput.out().println();
    commandOutput.out().flush();
    return 0;
  }
}
