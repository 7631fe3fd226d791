package io.sinter.cli;

import io.sinter.table.TableName;
import io.sinter.upkeep.Registration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "register", description = "Add an existing table to the catalog, as db.table.")
final class RegisterCommand extends UpkeepCommand {
  @Parameters(
      index = "1",
      paramLabel = "LOCATION",
      description = "Its directory, or a metadata file.")
  String location;

  @Override
  int run(Context context) {
    TableName name = TableName.parse(table);
    if (!name.isPath()) {
      EmbeddedCatalog.prepare(context.catalog());
    }
    return print(Registration.run(context.tables(), name, location, dryRun), context.console());
  }
}
