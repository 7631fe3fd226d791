package io.sinter.cli.commands.upkeep;

import io.sinter.Internal;
import io.sinter.cli.config.CommandContext;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.fsck.Fsck;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "fsck",
    description = "Check that a table's files are there and whole. Exits 1 if damage remains.")
@Internal
public final class FsckCommand extends UpkeepCommand {
  @Option(
      names = "--repair",
      description = "Back up damaged files, and remove them from the table.")
  boolean repair;

  @Option(
      names = "--file",
      paramLabel = "PATH",
      description = "A file that is known to be bad. Repeatable.")
  List<String> files = new ArrayList<>();

  @Option(
      names = "--drop-deletes",
      description = "Let a repair remove damaged delete files, which brings their rows back.")
  boolean dropDeletes;

  @Override
  public int run(CommandContext context) {
    UpkeepTarget target = target(context, repair && !dryRun);
    Fsck.Result result = Fsck.run(target, new Fsck.Options(repair, files, dropDeletes, dryRun));
    print(result, context.commandOutput());
    return result.remaining().isEmpty() ? 0 : 1;
  }
}
