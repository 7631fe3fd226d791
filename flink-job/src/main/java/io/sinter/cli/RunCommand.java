package io.sinter.cli;

import io.sinter.stream.Environments;
import io.sinter.stream.JobSpec;
import io.sinter.stream.Topology;
import io.sinter.table.SinterException;
import io.sinter.table.SinterException.Code;
import io.sinter.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.client.JobCancellationException;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "run", description = "Keep tables compacted, until stopped.")
final class RunCommand extends CatalogCommand {
  private static final Logger LOG = LoggerFactory.getLogger(RunCommand.class);

  @Parameters(
      paramLabel = "TABLE|PATTERN",
      description =
          "Such as db.orders or 'db.*'. With none: the tables that have sinter.enabled=true.")
  List<String> tables = new ArrayList<>();

  @Override
  int run(Context context) throws Exception {
    List<TableName> names =
        (tables.isEmpty() ? context.configuredTables() : tables)
            .stream().map(TableName::parse).toList();
    JobSpec job = context.job(names, null);
    checkTables(context, names);
    StreamExecutionEnvironment env = context.environment(job);
    Topology.attach(env, job);
    JobClient client = env.executeAsync("Sinter");
    LOG.info("Keeping {}", names.isEmpty() ? "the tables that have sinter.enabled=true" : names);
    if (!Environments.isOnCluster() && !Environments.isRemote(context.flink())) {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(client)));
      await(client);
    }
    String id = client.getJobID().toString();
    return context
        .console()
        .result(
            Console.object().put("job_id", id),
            Environments.isRemote(context.flink()) ? List.of("Submitted job " + id) : List.of());
  }

  /** Refuses to start when there is nothing that could be kept. Otherwise the job reports. */
  private static void checkTables(Context context, List<TableName> names) {
    if (names.isEmpty() || names.stream().anyMatch(TableName::isPattern)) {
      // The tables may come later, and with them the embedded catalog.
      EmbeddedCatalog.missingFile(context.catalog())
          .ifPresent(file -> context.console().warn("Starting an empty catalog at " + file));
      EmbeddedCatalog.prepare(context.catalog());
      context.tables().catalog();
    }
    List<SinterException> failures = new ArrayList<>();
    for (TableName name : names.stream().filter(each -> !each.isPattern()).toList()) {
      try {
        String location = context.tables().load(context.table(name.text())).location();
        context.tables().checkAtomicCommits(name, location).ifPresent(context.console()::warn);
      } catch (SinterException e) {
        if (e.code() == Code.CATALOG_UNREACHABLE) {
          throw e;
        }
        failures.add(e);
      }
    }
    if (!failures.isEmpty() && failures.size() == names.size()) {
      throw failures.get(0);
    }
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
