package io.sinter.cli.commands;

import io.sinter.Internal;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableName;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.config.EmbeddedCatalog;
import io.sinter.cli.output.CommandOutput;
import io.sinter.console.ConsoleServer;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.flink.ExecutionEnvironments;
import io.sinter.flink.JobSpec;
import io.sinter.flink.JobTopology;
import io.sinter.flink.LiveStateAccumulator;
import io.sinter.io.IoParallelism;
import io.sinter.status.LiveJob;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.client.JobCancellationException;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "run", description = "Keep tables compacted, until stopped.")
@Internal
public final class RunCommand extends CatalogCommand {
  private static final Logger LOG = LoggerFactory.getLogger(RunCommand.class);
  private static final Duration CHECK_TIME = Duration.ofSeconds(20);

  @Parameters(
      paramLabel = "TABLE|PATTERN",
      description =
          "Such as db.orders or 'db.*'. With none: the tables that have sinter.enabled=true.")
  List<String> tables = new ArrayList<>();

  @Option(
      names = "--console",
      paramLabel = "PORT",
      description = "Serve the console from this process. 0 for any free port.")
  @Nullable Integer consolePort;

  @Mixin ConsoleFlags flags;

  @Override
  public int run(CommandContext context) throws Exception {
    if (consolePort != null && !isEmbedded(context)) {
      throw SinterException.badInput(
          "--console is for an embedded job. Beside a cluster, run: sinter console --job HOST:PORT");
    }
    List<TableName> names =
        (tables.isEmpty() ? context.configuredTables() : tables)
            .stream().map(TableName::parse).toList();
    JobSpec job = context.job(names, null);
    checkTables(context, names);
    CompletableFuture<JobClient> started = new CompletableFuture<>();
    LiveJob live = () -> started.isDone() ? LiveStateAccumulator.of(started.join()) : List.of();
    // First, so that a port that is taken starts no job.
    try (ConsoleServer console =
        consolePort == null
            ? null
            : ConsoleServer.start(flags.on(consolePort), context, tables, live)) {
      if (console != null) {
        context.commandOutput().progress("Console: " + console.url());
      }
      StreamExecutionEnvironment env = context.environment(job);
      JobTopology.attach(env, job);
      started.complete(env.executeAsync("Sinter"));
      return attend(context, names, started.join());
    }
  }

  private static boolean isEmbedded(CommandContext context) {
    return !ExecutionEnvironments.isOnCluster() && !ExecutionEnvironments.isRemote(context.flink());
  }

  private static int attend(CommandContext context, List<TableName> names, JobClient client)
      throws ExecutionException, InterruptedException {
    LOG.info("Keeping {}", names.isEmpty() ? "the tables that have sinter.enabled=true" : names);
    if (isEmbedded(context)) {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(client)));
      await(client);
    }
    String id = client.getJobID().toString();
    return context
        .commandOutput()
        .result(
            CommandOutput.object().put("job_id", id),
            ExecutionEnvironments.isRemote(context.flink())
                ? List.of("Submitted job " + id)
                : List.of());
  }

  /** Refuses to start when there is nothing that could be kept. Otherwise the job reports. */
  private static void checkTables(CommandContext context, List<TableName> names)
      throws InterruptedException {
    if (names.isEmpty() || names.stream().anyMatch(name -> name.isPattern() && !name.isPath())) {
      // The tables may come later, and with them the embedded catalog.
      EmbeddedCatalog.missingFile(context.catalog())
          .ifPresent(file -> context.commandOutput().warn("Starting an empty catalog at " + file));
      EmbeddedCatalog.prepare(context.catalog());
      context.tables().catalog();
    }
    List<TableName> plain = names.stream().filter(each -> !each.isPattern()).toList();
    List<SinterException> failures =
        failuresWithin(
            CHECK_TIME,
            plain,
            name -> {
              TableHandle table = context.tables().handle(context.table(name.text()));
              table.checkAtomicCommits(table.refresh()).ifPresent(context.commandOutput()::warn);
            });
    for (SinterException failure : failures) {
      if (failure.code() == Code.CATALOG_UNREACHABLE || failures.size() == names.size()) {
        throw failure;
      }
    }
  }

  /** A table that hangs, or fails in a way that Sinter has no name for, is left to the job. */
  static List<SinterException> failuresWithin(
      Duration limit, List<TableName> names, Consumer<TableName> check)
      throws InterruptedException {
    List<Callable<Object>> checks =
        names.stream().map(name -> Executors.callable(() -> check.accept(name))).toList();
    List<SinterException> failures = new ArrayList<>();
    ExecutorService pool = IoParallelism.DEFAULT.newPool();
    try {
      for (Future<Object> done : pool.invokeAll(checks, limit.toMillis(), TimeUnit.MILLISECONDS)) {
        try {
          done.get();
        } catch (ExecutionException | CancellationException e) {
          if (e.getCause() instanceof SinterException known) {
            failures.add(known);
          }
        }
      }
    } finally {
      pool.shutdownNow();
    }
    return failures;
  }

  private static void await(JobClient client) throws ExecutionException, InterruptedException {
    try {
      client.getJobExecutionResult().get();
    } catch (ExecutionException e) {
      if (ExceptionUtils.findThrowable(e, JobCancellationException.class).isEmpty()) {
        throw e;
      }
    }
  }

  /** Cancelling lets the stages delete the files of unfinished work. */
  private static void stop(JobClient client) {
    try {
      var ended = client.getJobExecutionResult().handle((result, failure) -> true);
      client.cancel().thenCompose(sent -> ended).get(20, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException | IllegalStateException e) {
      LOG.debug("The job did not confirm its end: {}", e.toString());
    }
  }
}
