package io.sinter.cli.commands;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.output.JsonTrees;
import io.sinter.error.SinterException;
import io.sinter.report.ReportCollector;
import io.sinter.report.ReportData;
import io.sinter.report.ReportPage;
import io.sinter.schedule.StageServices;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.configuration.MemorySize;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "report",
    description = "Write the evidence of past runs as one HTML page. Read-only.")
@Internal
public final class ReportCommand extends CatalogCommand {
  /** The fewest runs whose 95th percentile is not simply the slowest. */
  private static final int DEFAULT_RUNS = 20;

  private static final int MAX_RUNS = 1000;

  @Parameters(paramLabel = "TABLE", description = "db.table, or the directory of a table.")
  String table;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Where to write the page. Default: TABLE-report.html, or none with --json.")
  @Nullable Path output;

  @Option(names = "--time-scans", description = "Measure the p95 time of a whole scan.")
  boolean timeScans;

  @Option(
      names = "--runs",
      paramLabel = "N",
      description =
          "Scans of each snapshot to time; implies --time-scans. Default: " + DEFAULT_RUNS + ".")
  @Nullable Integer runs;

  @Option(
      names = "--max-scan",
      paramLabel = "SIZE",
      description = "Read no rows of a snapshot whose scan would read more. Default: 256MB.")
  String maxScan = ReportCollector.DEFAULT_SCAN;

  @Override
  public int run(CommandContext context) {
    ReportCollector.Scans scans = scans();
    TableName name = context.table(table);
    ReportData reportData =
        ReportCollector.collect(
            context.tables().handle(name), context.settings(), StageServices.SHARED, scans);
    Path page = output == null && !json ? defaultPage(name) : output;
    ObjectNode fields = (ObjectNode) JsonTrees.of(reportData);
    List<String> lines = new ArrayList<>(List.of(name + ": " + ReportPage.headline(reportData)));
    lines.addAll(reportData.alerts());
    if (page != null) {
      ReportPage.write(reportData, page);
      fields.put("report", page.toAbsolutePath().toString());
      lines.add("Wrote " + page.toAbsolutePath());
    }
    return context.commandOutput().result(fields, lines);
  }

  private ReportCollector.Scans scans() {
    if (runs != null && (runs < 1 || runs > MAX_RUNS)) {
      throw SinterException.badInput("--runs must be from 1 to " + MAX_RUNS + ", not " + runs);
    }
    try {
      int timed = runs != null ? runs : timeScans ? DEFAULT_RUNS : 0;
      return new ReportCollector.Scans(MemorySize.parseBytes(maxScan), timed);
    } catch (IllegalArgumentException e) {
      throw SinterException.badInput(
          "--max-scan is '" + maxScan + "', not a whole number of bytes, KB, MB, GB or TB");
    }
  }

  /** A table's name is not trusted to be a file name. */
  static Path defaultPage(TableName table) {
    String name = table.isPath() ? StringUtils.substringAfterLast(table.text(), "/") : table.text();
    return Path.of(StringUtils.left(name, 100).replaceAll("[^\\w.-]", "_") + "-report.html");
  }
}
