package io.sinter.cli.commands;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.config.EmbeddedCatalog;
import io.sinter.cli.config.ScratchDirectory;
import io.sinter.cli.output.CommandOutput;
import io.sinter.cli.output.JsonTrees;
import io.sinter.error.SinterException;
import io.sinter.flink.ExecutionEnvironments;
import io.sinter.sql.JsonResults;
import io.sinter.sql.ResultSink;
import io.sinter.sql.SqlSession;
import io.sinter.sql.Statement;
import io.sinter.sql.TextResults;
import io.sinter.text.TextFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "sql",
    description = "Run Flink SQL against the catalog. It stops at the first error.")
@Internal
public final class SqlCommand extends CatalogCommand {
  private static final int MAX_PARALLELISM = 64;

  @Option(names = "-e", paramLabel = "STATEMENT", description = "Statements to run. Repeatable.")
  List<String> typed = new ArrayList<>();

  @Option(
      names = "-f",
      paramLabel = "FILE",
      description = "A script. With neither: standard input.")
  @Nullable Path file;

  @Override
  public int run(CommandContext context) {
    List<Statement> statements = statements();
    Configuration cluster = cluster(context);
    CommandOutput commandOutput = context.commandOutput();
    JsonResults held = new JsonResults();
    ResultSink sink = commandOutput.json() ? held : new TextResults(commandOutput.out());
    EmbeddedCatalog.prepare(context.catalog());
    try (SqlSession session =
        new SqlSession(context.tables(), context.settings(), cluster, commandOutput::warn)) {
      statements.forEach(statement -> session.run(statement, sink));
    } catch (SinterException e) {
      return commandOutput.fail(context.catalog().describe(e), fields(held));
    }
    return commandOutput.result(fields(held), List.of());
  }

  private List<Statement> statements() {
    if (file != null && !typed.isEmpty()) {
      throw SinterException.badInput("Give -e or -f, not both");
    }
    List<String> scripts = typed;
    if (file != null) {
      scripts = List.of(TextFile.read(file, "script " + file, Statement.MAX_SCRIPT_BYTES));
    } else if (typed.isEmpty()) {
      scripts = List.of(TextFile.read(System.in, "standard input", Statement.MAX_SCRIPT_BYTES));
    }
    List<Statement> statements =
        scripts.stream().flatMap(script -> Statement.split(script).stream()).toList();
    if (statements.isEmpty()) {
      throw SinterException.badInput("There is no statement to run. Use -e, -f or standard input");
    }
    return statements;
  }

  private Configuration cluster(CommandContext context) {
    if (ExecutionEnvironments.isOnCluster() || remote != null) {
      throw SinterException.badInput("sql runs embedded. On a cluster, use Flink's SQL client");
    }
    if (parallelism != null && (parallelism < 1 || parallelism > MAX_PARALLELISM)) {
      throw SinterException.badInput("sql takes a parallelism from 1 to " + MAX_PARALLELISM);
    }
    // The file's figure is for the job's cluster, and must not keep an ALTER TABLE from running.
    int slots = Math.min(MAX_PARALLELISM, Objects.requireNonNullElse(context.parallelism(), 1));
    Configuration cluster = SqlSession.embedded(slots);
    cluster.addAll(Configuration.fromMap(ScratchDirectory.addTo(context.flink())));
    return cluster;
  }

  private static ObjectNode fields(JsonResults results) {
    return CommandOutput.object().set("results", JsonTrees.of(results.results()));
  }
}
