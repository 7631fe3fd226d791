package io.sinter.cli.commands;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.config.EmbeddedCatalog;
import io.sinter.cli.output.CommandOutput;
import io.sinter.cli.output.TextTable;
import io.sinter.console.Access;
import io.sinter.console.ConsoleServer;
import io.sinter.demo.LiveDemo;
import io.sinter.demo.LiveDemo.Measure;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.options.JobSettings;
import io.sinter.status.RemoteJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.io.FileUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "demo",
    subcommands = OrdersDemoCommand.class,
    description = "Run real upsert ingestion and Sinter side by side, in a temporary directory.")
@Internal
public final class DemoCommand implements Callable<Integer> {
  private static final int MAX_SECONDS = 3600;

  @Spec CommandSpec spec;

  @Option(names = "--seconds", paramLabel = "N", description = "How long to ingest. Default: 50.")
  int seconds = 50;

  @Option(
      names = "--console",
      paramLabel = "PORT",
      description = "The console's port. Default: any free one.")
  int consolePort;

  @Option(names = "--json", description = "Print one JSON object.")
  boolean json;

  @Override
  public Integer call() {
    CommandOutput commandOutput =
        new CommandOutput(spec.commandLine().getOut(), spec.commandLine().getErr(), json);
    try {
      if (seconds < 1 || seconds > MAX_SECONDS) {
        throw SinterException.badInput(
            "Invalid --seconds " + seconds + ": expected 1 to " + MAX_SECONDS);
      }
      Path warehouse = Files.createTempDirectory("sinter-demo");
      try {
        return print(play(EmbeddedCatalog.in(warehouse), commandOutput), commandOutput);
      } finally {
        FileUtils.deleteQuietly(warehouse.toFile());
      }
    } catch (Exception e) {
      return commandOutput.fail(Problem.of(e));
    }
  }

  private LiveDemo.Result play(CatalogConfig catalog, CommandOutput output) throws Exception {
    Access access = Access.of("127.0.0.1", consolePort, List.of());
    List<ConsoleServer> started = new ArrayList<>();
    try (CatalogTables tables = new CatalogTables(catalog)) {
      CommandContext context =
          new CommandContext(tables, JobSettings.NONE, List.of(), null, Map.of(), output);
      try {
        return LiveDemo.run(
            catalog,
            seconds,
            output::progress,
            flink -> {
              started.add(
                  ConsoleServer.start(access, context, List.of(), RemoteJob.at(flink.toString())));
              output.progress("Console: " + started.get(0).url());
            });
      } finally {
        started.forEach(ConsoleServer::close);
      }
    }
  }

  private static int print(LiveDemo.Result result, CommandOutput commandOutput) {
    ObjectNode fields =
        CommandOutput.object()
            .put("events", result.events())
            .put("commits", result.commits())
            .put("wrong_rows", result.wrongRows());
    TextTable table = new TextTable("", "DATA FILES", "DELETE FILES", "ROWS", "SCAN");
    describe("before", result.before(), fields, table);
    describe("after", result.after(), fields, table);
    if (result.wrongRows() > 0) {
      return commandOutput.fail(
          new Problem(Code.FAILED, result.wrongRows() + " rows differ from what the writer wrote"),
          fields);
    }
    List<String> lines = new ArrayList<>(List.of(""));
    lines.addAll(table.lines());
    lines.add("");
    lines.add(
        "After %d changes and %d commits by Sinter, all %d rows equal what the writer wrote."
            .formatted(result.events(), result.commits(), result.after().rows()));
    return commandOutput.result(fields, lines);
  }

  private static void describe(String when, Measure measure, ObjectNode fields, TextTable table) {
    fields
        .putObject(when)
        .put("data_files", measure.dataFiles())
        .put("delete_files", measure.deleteFiles())
        .put("rows", measure.rows())
        .put("scan_seconds", measure.scanMillis() / 1000.0);
    table.add(
        List.of(
            when,
            "" + measure.dataFiles(),
            "" + measure.deleteFiles(),
            "" + measure.rows(),
            measure.scanMillis() + " ms"));
  }
}
