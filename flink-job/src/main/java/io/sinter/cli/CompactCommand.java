package io.sinter.cli;

import io.sinter.stage.Goal;
import picocli.CommandLine.Command;

@Command(name = "compact", description = "Do whatever is worth doing now on one table, then exit.")
final class CompactCommand extends PassCommand {
  @Override
  Goal goal() {
    return new Goal(Goal.Verb.COMPACT, where);
  }
}
