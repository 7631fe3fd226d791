package io.sinter.cli.commands.upkeep;

import io.sinter.Internal;
import io.sinter.cli.config.CommandContext;
import io.sinter.upkeep.delete.DeleteRows;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "delete", description = "Delete exactly the rows that match a predicate.")
@Internal
public final class DeleteCommand extends UpkeepCommand {
  @Option(
      names = "--where",
      paramLabel = "PREDICATE",
      required = true,
      description = "The rows to delete.")
  @Nullable String where;

  @Override
  public int run(CommandContext context) {
    return print(DeleteRows.run(target(context), where, dryRun), context.commandOutput());
  }
}
