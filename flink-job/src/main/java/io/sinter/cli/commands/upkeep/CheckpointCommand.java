package io.sinter.cli.commands.upkeep;

import io.sinter.Internal;
import io.sinter.cli.config.CommandContext;
import io.sinter.upkeep.manifests.ManifestRewrite;
import picocli.CommandLine.Command;

@Command(
    name = "checkpoint",
    description = "Rewrite data and delete manifests, clustered by partition.")
@Internal
public final class CheckpointCommand extends UpkeepCommand {
  @Override
  public int run(CommandContext context) {
    ManifestRewrite checkpoint = new ManifestRewrite(target(context));
    return print(dryRun ? checkpoint.plan() : checkpoint.run(), context.commandOutput());
  }
}
