package io.sinter.cli;

import io.sinter.upkeep.Checkpoint;
import picocli.CommandLine.Command;

@Command(
    name = "checkpoint",
    description = "Rewrite data and delete manifests, clustered by partition.")
final class CheckpointCommand extends UpkeepCommand {
  @Override
  int run(Context context) {
    Checkpoint checkpoint = new Checkpoint(target(context)).settings(context.settings());
    return print(dryRun ? checkpoint.plan() : checkpoint.run(), context.console());
  }
}
