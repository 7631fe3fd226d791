package io.sinter.cli;

import io.sinter.Internal;
import io.sinter.cli.commands.CompactCommand;
import io.sinter.cli.commands.ConsoleCommand;
import io.sinter.cli.commands.DemoCommand;
import io.sinter.cli.commands.DoctorCommand;
import io.sinter.cli.commands.EraseCommand;
import io.sinter.cli.commands.OptimizeCommand;
import io.sinter.cli.commands.OptionsCommand;
import io.sinter.cli.commands.PlanCommand;
import io.sinter.cli.commands.PurgeCommand;
import io.sinter.cli.commands.ReportCommand;
import io.sinter.cli.commands.RunCommand;
import io.sinter.cli.commands.SqlCommand;
import io.sinter.cli.commands.StatusCommand;
import io.sinter.cli.commands.UpgradeCommand;
import io.sinter.cli.commands.upkeep.CheckpointCommand;
import io.sinter.cli.commands.upkeep.DeleteCommand;
import io.sinter.cli.commands.upkeep.DropCommand;
import io.sinter.cli.commands.upkeep.FsckCommand;
import io.sinter.cli.commands.upkeep.RegisterCommand;
import io.sinter.cli.commands.upkeep.RestoreCommand;
import io.sinter.cli.commands.upkeep.VacuumCommand;
import io.sinter.cli.output.CommandOutput;
import io.sinter.error.Problem;
import io.sinter.error.Secrets;
import io.sinter.error.SinterException.Code;
import io.sinter.flink.ExecutionEnvironments;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point, for {@code bin/sinter}, {@code flink run} and application mode alike. */
@Internal
@Command(
    name = "sinter",
    description = "Compacts Apache Iceberg and Delta Lake tables beside streaming ingestion.",
    versionProvider = Versions.class,
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      DemoCommand.class,
      RunCommand.class,
      CompactCommand.class,
      StatusCommand.class,
      ConsoleCommand.class,
      DoctorCommand.class,
      PlanCommand.class,
      OptionsCommand.class,
      PurgeCommand.class,
      OptimizeCommand.class,
      UpgradeCommand.class,
      ReportCommand.class,
      CheckpointCommand.class,
      VacuumCommand.class,
      RestoreCommand.class,
      DeleteCommand.class,
      EraseCommand.class,
      RegisterCommand.class,
      DropCommand.class,
      FsckCommand.class,
      SqlCommand.class,
      CompletionCommand.class,
    })
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the versions of Sinter, Flink and Iceberg.")
  boolean version;

  private Main() {}

  public static void main(String[] args) {
    PrintWriter out = new PrintWriter(System.out, true, StandardCharsets.UTF_8);
    PrintWriter err = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
    if (!ExecutionEnvironments.isOnCluster()) {
      System.exit(run(out, err, args));
    }
    // The process is Flink's, and an exception is all that its UI and the operator show.
    StringWriter messages = new StringWriter();
    int code = run(out, new PrintWriter(messages), args);
    if (code != 0) {
      throw new IllegalStateException(messages.toString().strip() + " (exit code " + code + ")");
    }
    messages.toString().lines().forEach(err::println);
  }

  /** Runs a command, and returns its exit code. */
  public static int run(PrintWriter out, PrintWriter err, String... args) {
    CommandOutput commandOutput = new CommandOutput(out, err, List.of(args).contains("--json"));
    return new CommandLine(new Main())
        .setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .setParameterExceptionHandler((e, all) -> commandOutput.fail(usage(e)))
        .execute(args);
  }

  /** A stray argument may be a secret that lost its flag, so only its first word is repeated. */
  private static Problem usage(ParameterException e) {
    String message = Secrets.redact(String.valueOf(e.getMessage()), Map.of());
    if (e instanceof UnmatchedArgumentException unmatched && !unmatched.getUnmatched().isEmpty()) {
      message =
          "Unexpected argument '"
              + Secrets.redact(unmatched.getUnmatched().get(0), Map.of())
                  .replaceFirst("(?s)=.*", "=...")
              + "'";
      List<String> suggestions = unmatched.getSuggestions();
      message += suggestions.isEmpty() ? "" : ". Did you mean '" + suggestions.get(0) + "'?";
    }
    String command = e.getCommandLine().getCommandSpec().qualifiedName();
    return new Problem(Code.BAD_INPUT, message + " (see: " + command + " --help)");
  }
}
