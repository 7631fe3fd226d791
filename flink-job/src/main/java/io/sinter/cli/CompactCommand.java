package io.sinter.cli;

import io.sinter.stage.OneShot;
import io.sinter.stream.JobSpec;
import io.sinter.stream.Topology;
import io.sinter.table.Predicates;
import io.sinter.table.TableName;
import java.time.Instant;
import java.util.List;
import org.apache.iceberg.Table;
import picocli.CommandLine.Command;

@Command(name = "compact", description = "Do whatever is worth doing now on one table, then exit.")
final class CompactCommand extends PassCommand {
  @Override
  int run(Context context) {
    TableName name = context.table(table);
    JobSpec job = context.job(List.of(name), goal());
    // Bad input should not have to wait for a cluster to start.
    Table loaded = context.tables().load(name);
    if (where != null) {
      Predicates.parse(where, loaded.schema(), Instant.now());
    }
    OneShot.Report report = Topology.runOnce(context.environment(job), job);
    return PassView.print(name, report, context.console(), Console.object(), List.of());
  }
}
