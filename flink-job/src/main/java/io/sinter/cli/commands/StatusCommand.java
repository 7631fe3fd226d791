package io.sinter.cli.commands;

import io.sinter.Internal;
import io.sinter.cli.config.CommandContext;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.status.FleetStatus;
import io.sinter.status.RemoteJob;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "status", description = "Rank tables by debt, and say why any waits. Read-only.")
@Internal
public final class StatusCommand extends CatalogCommand {
  @Parameters(paramLabel = "TABLE|PATTERN", description = "With none: every table in the catalog.")
  List<String> tables = new ArrayList<>();

  @Option(
      names = "--job",
      paramLabel = "HOST:PORT",
      description = "Add the live state, from a console or from Flink's REST address.")
  @Nullable String job;

  @Override
  public int run(CommandContext context) {
    RemoteJob live = job == null ? null : RemoteJob.at(job);
    FleetStatus fleet = FleetStatus.read(context, tables);
    fleet.unlisted().forEach(context.commandOutput()::warn);
    Optional<Problem> failure = fleet.failure();
    List<String> lines =
        failure.isPresent() && fleet.tables().size() == 1 ? List.of() : fleet.lines();
    if (live != null) {
      try {
        fleet = fleet.with(live.read());
        lines = lines.isEmpty() ? lines : fleet.lines();
      } catch (SinterException e) {
        failure = failure.or(() -> Optional.of(Problem.of(e)));
      }
    }
    return failure.isEmpty()
        ? context.commandOutput().result(fleet.toJson(), lines)
        : context.commandOutput().fail(failure.get(), fleet.toJson(), lines);
  }
}
