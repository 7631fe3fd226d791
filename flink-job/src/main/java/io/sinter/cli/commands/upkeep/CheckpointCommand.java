package io.sinter.cli.commands.upkeep;

import io.sinter.Internal;
import io.sinter.cli.config.Context;
import io.sinter.upkeep.manifests.Checkpoint;
import picocli.CommandLine.Command;

@Command(
    name = "checkpoint",
    description = "Rewrite data and delete manifests, clustered by partition.")
@Internal
public final class CheckpointCommand extends UpkeepCommand {
  @Override
  public int run(Context context) {
    Checkpoint checkpoint = new Checkpoint(target(context)).settings(context.settings());
    return print(dryRun ? checkpoint.plan() : checkpoint.run(), context.console());
  }
}
