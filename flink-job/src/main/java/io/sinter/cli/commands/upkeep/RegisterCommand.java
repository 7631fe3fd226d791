package io.sinter.cli.commands.upkeep;

import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.config.EmbeddedCatalog;
import io.sinter.upkeep.register.RegisterTable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "register", description = "Add an existing table to the catalog, as db.table.")
@Internal
public final class RegisterCommand extends UpkeepCommand {
  @Parameters(
      index = "1",
      paramLabel = "LOCATION",
      description = "Its directory, or a metadata file.")
  String location;

  @Override
  public int run(CommandContext context) {
    TableName name = TableName.parse(table);
    if (!name.isPath()) {
      EmbeddedCatalog.prepare(context.catalog());
    }
    return print(
        RegisterTable.run(context.tables(), name, location, dryRun), context.commandOutput());
  }
}
