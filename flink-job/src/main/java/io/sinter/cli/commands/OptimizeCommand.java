package io.sinter.cli.commands;

import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.output.CommandOutput;
import io.sinter.error.SinterException;
import io.sinter.flink.pass.Optimize;
import io.sinter.flink.pass.PassResult;
import io.sinter.schedule.request.RequestedOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "optimize",
    description = "Pack all small files, sort the rows, or move them into the current spec.")
@Internal
public final class OptimizeCommand extends RewriteCommand {
  @Option(names = "--where", paramLabel = "PREDICATE", description = WHERE)
  @Nullable String where;

  @Option(names = "--sort", description = "Sort by the table's sort order.")
  boolean sort;

  @Option(
      names = "--zorder-by",
      paramLabel = "COLUMNS",
      description = "Cluster by these columns, separated by commas.")
  @Nullable String zOrderBy;

  @Option(
      names = "--to-current-spec",
      description = "Move the files of old partition specs into the current one.")
  boolean toCurrentSpec;

  @Override
  public int run(CommandContext context) {
    if (sort && zOrderBy != null) {
      throw SinterException.badInput("Cannot use both --sort and --zorder-by: choose one");
    }
    RequestedOrder sorted = sort ? RequestedOrder.SORTED : null;
    RequestedOrder order = zOrderBy == null ? sorted : RequestedOrder.zOrder(zOrderBy);
    TableName name = context.table(table);
    PassResult result =
        Optimize.run(passRunner(context), name, where, order, toCurrentSpec, dryRun);
    return print(context.commandOutput(), name, result, CommandOutput.object(), List.of());
  }
}
