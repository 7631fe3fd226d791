package io.sinter.cli.commands;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.output.CommandOutput;
import io.sinter.flink.pass.Purge;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "purge",
    description = "Rewrite the files that hold deleted rows or dropped columns.")
@Internal
public final class PurgeCommand extends RewriteCommand {
  @Option(names = "--where", paramLabel = "PREDICATE", description = WHERE)
  @Nullable String where;

  @Override
  public int run(CommandContext context) {
    TableName name = context.table(table);
    Purge.Result result = Purge.run(passRunner(context), name, where, dryRun);
    ObjectNode fields = CommandOutput.object();
    result.holdingSnapshots().forEach(fields.putArray("holding_snapshots")::add);
    result.holdingRefs().forEach(fields.putArray("holding_refs")::add);
    return print(context.commandOutput(), name, result.pass(), fields, result.notes());
  }
}
