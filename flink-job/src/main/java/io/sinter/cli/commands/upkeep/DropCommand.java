package io.sinter.cli.commands.upkeep;

import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.cli.config.CommandContext;
import io.sinter.error.SinterException;
import io.sinter.upkeep.register.DropTable;
import org.apache.commons.lang3.StringUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "drop", description = "Remove a table from the catalog.")
@Internal
public final class DropCommand extends UpkeepCommand {
  @Option(names = "--purge", description = "Also delete its files.")
  boolean purge;

  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask first.")
  boolean yes;

  @Override
  public int run(CommandContext context) {
    TableName name = context.table(table);
    if (!yes && !dryRun) {
      confirm(DropTable.run(context.tables(), name, purge, true));
    }
    return print(DropTable.run(context.tables(), name, purge, dryRun), context.commandOutput());
  }

  @SuppressWarnings("SystemConsoleNull") // Without a terminal, later JDKs read no "yes" either.
  private void confirm(DropTable.Result plan) {
    var terminal = System.console();
    if (terminal == null || json) {
      throw SinterException.badInput("Cannot drop " + plan.table() + " without asking: add --yes");
    }
    String answer = terminal.readLine("%s. Go on? [y/N] ", plan.describe());
    if (answer == null || !StringUtils.equalsAnyIgnoreCase(answer.strip(), "y", "yes")) {
      throw SinterException.badInput("Did not drop " + plan.table());
    }
  }
}
