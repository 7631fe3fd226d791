package io.sinter.cli.commands;

import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.output.CommandOutput;
import io.sinter.console.ConsoleServer;
import io.sinter.status.RemoteJob;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "console",
    description = "Serve the state of the tables as web pages, until stopped. Read-only.")
@Internal
public final class ConsoleCommand extends CatalogCommand {
  @Parameters(paramLabel = "TABLE|PATTERN", description = "With none: every table in the catalog.")
  List<String> tables = new ArrayList<>();

  @Option(
      names = "--job",
      paramLabel = "HOST:PORT",
      description = "Add the live state, from Flink's REST address or from another console.")
  @Nullable String job;

  @Option(names = "--port", paramLabel = "PORT", description = "0 for any free one. Default: 8090.")
  int port = 8090;

  @Mixin ConsoleFlags flags;

  @Override
  public int run(CommandContext context) {
    tables.forEach(TableName::parse);
    try (ConsoleServer console =
        ConsoleServer.start(
            flags.on(port), context, tables, job == null ? null : RemoteJob.at(job))) {
      context
          .commandOutput()
          .result(
              CommandOutput.object().put("url", console.url().toString()),
              List.of("Console: " + console.url()));
      Thread.currentThread().join();
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
    return 0;
  }
}
