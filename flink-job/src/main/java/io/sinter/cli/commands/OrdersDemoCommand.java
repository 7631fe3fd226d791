package io.sinter.cli.commands;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.catalog.CatalogTables;
import io.sinter.cli.config.EmbeddedCatalog;
import io.sinter.cli.output.CommandOutput;
import io.sinter.cli.output.JsonTrees;
import io.sinter.demo.OrdersDemo;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** It takes no catalog, so that it can never write to a real one. */
@Command(name = "orders", description = "Tell one compaction step by step, and write its report.")
final class OrdersDemoCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Option(
      names = "--directory",
      paramLabel = "DIR",
      description = "A new or empty directory for the table. Default: a new temporary one.")
  @Nullable Path directory;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Where to write the report. Default: demo.orders-report.html.")
  Path output = ReportCommand.defaultPage(OrdersDemo.TABLE);

  @Option(names = "--json", description = "Print one JSON object.")
  boolean json;

  @Override
  public Integer call() {
    CommandOutput commandOutput =
        new CommandOutput(spec.commandLine().getOut(), spec.commandLine().getErr(), json);
    try {
      Path warehouse = warehouse().toAbsolutePath();
      try (CatalogTables tables = new CatalogTables(EmbeddedCatalog.in(warehouse))) {
        OrdersDemo.Result result =
            OrdersDemo.play(tables, warehouse, output, commandOutput::progress);
        return commandOutput.result(
            ((ObjectNode) JsonTrees.of(result)).put("warehouse", warehouse.toString()),
            List.of(
                "",
                "The table is kept. Other commands find it with --catalog warehouse=" + warehouse));
      }
    } catch (RuntimeException e) {
      return commandOutput.fail(Problem.of(e));
    }
  }

  private Path warehouse() {
    try {
      if (directory == null) {
        return Files.createTempDirectory("sinter-orders-");
      } else if (!PathUtils.isEmptyDirectory(Files.createDirectories(directory))) {
        throw SinterException.badInput(
            "Cannot use " + directory + " for the demo: it is not empty");
      }
      return directory;
    } catch (IOException e) {
      throw SinterException.badInput("Cannot make a directory for the demo: " + e);
    }
  }
}
