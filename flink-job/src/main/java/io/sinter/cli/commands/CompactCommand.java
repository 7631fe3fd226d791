package io.sinter.cli.commands;

import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.output.CommandOutput;
import io.sinter.cli.output.PassView;
import io.sinter.flink.JobSpec;
import io.sinter.flink.JobTopology;
import io.sinter.predicate.SqlPredicates;
import io.sinter.schedule.OnePassDriver;
import java.time.Instant;
import java.util.List;
import org.apache.iceberg.Table;
import picocli.CommandLine.Command;

@Command(name = "compact", description = "Do whatever is worth doing now on one table, then exit.")
@Internal
public final class CompactCommand extends PassCommand {
  @Override
  public int run(CommandContext context) {
    TableName name = context.table(table);
    JobSpec job = context.job(List.of(name), request());
    // Bad input should not have to wait for a cluster to start.
    Table loaded = context.tables().load(name);
    if (where != null) {
      SqlPredicates.parse(where, loaded.schema(), Instant.now());
    }
    OnePassDriver.Report report = JobTopology.runOnce(context.environment(job), job);
    return PassView.print(name, report, context.commandOutput(), CommandOutput.object(), List.of());
  }
}
