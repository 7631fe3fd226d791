package io.sinter.cli.commands;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.output.JsonTrees;
import io.sinter.flink.pass.Erase;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "erase",
    description = "Delete rows, purge their values, and say what still holds them.")
@Internal
public final class EraseCommand extends CatalogCommand {
  @Parameters(paramLabel = "TABLE", description = "db.table, or the directory of a table.")
  String table;

  @Option(
      names = "--where",
      paramLabel = "PREDICATE",
      required = true,
      description = "The rows to erase.")
  @Nullable String where;

  @Option(
      names = "--check",
      description = "Only read what is in storage. Exits 1 if anything holds the values.")
  boolean check;

  @Option(names = "--dry-run", description = "Say what would be done, and change nothing.")
  boolean dryRun;

  @Override
  public int run(CommandContext context) {
    Erase erase = new Erase(RewriteCommand.passRunner(context), context.table(table), where);
    Erase.Result result = check ? erase.check() : dryRun ? erase.plan() : erase.run();
    result.warnings().forEach(context.commandOutput()::warn);
    context
        .commandOutput()
        .result((ObjectNode) JsonTrees.of(result), result.describe().lines().toList());
    return check && !result.erased() ? 1 : 0;
  }
}
