package io.sinter.cli.commands.upkeep;

import io.sinter.Internal;
import io.sinter.cli.config.CommandContext;
import io.sinter.upkeep.restore.Restore;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "restore", description = "Move the table's head to another of its snapshots.")
@Internal
public final class RestoreCommand extends UpkeepCommand {
  @Option(
      names = "--version",
      paramLabel = "ID",
      description = "A snapshot's id, a tag or a branch.")
  @Nullable String version;

  @Option(
      names = "--timestamp",
      paramLabel = "TIME",
      description = "A time such as '2030-01-31 06:00', in UTC unless it has an offset.")
  @Nullable String timestamp;

  @Override
  public int run(CommandContext context) {
    return print(Restore.run(target(context), version, timestamp, dryRun), context.commandOutput());
  }
}
