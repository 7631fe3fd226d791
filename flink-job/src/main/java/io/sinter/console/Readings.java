package io.sinter.console;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.sinter.catalog.TableName;
import io.sinter.cli.config.CommandContext;
import io.sinter.console.SharedReading.Latest;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.io.IoParallelism;
import io.sinter.options.OptionInForce;
import io.sinter.report.ReportCollector;
import io.sinter.report.ReportData;
import io.sinter.report.ReportPage;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.live.LiveState;
import io.sinter.status.FleetStatus;
import io.sinter.status.LiveJob;
import io.sinter.status.TableStatus;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import org.apache.flink.configuration.MemorySize;
import org.jspecify.annotations.Nullable;

/** All that the console reads from the catalog and the job. */
final class Readings implements AutoCloseable {
  private static final Duration FLEET_REST = Duration.ofSeconds(3);
  private static final Duration JOB_REST = Duration.ofSeconds(1);
  private static final Duration REPORT_REST = Duration.ofMinutes(1);
  private static final Duration TABLE_PATIENCE = Duration.ofSeconds(2);
  private static final int TABLES_KEPT = 20;

  /** What a table's page has beyond its status. */
  record Details(ReportData report, List<OptionInForce> options) {}

  /**
   * The fleet as of now.
   *
   * @param job null if the console was given none
   */
  record Now(Latest<FleetStatus> catalog, @Nullable Latest<List<LiveState>> job) {
    /** Tasks that ran when the job last answered may have ended since, so they are left out. */
    List<LiveState> planners() {
      return job == null || job.problem() != null || job.value() == null ? List.of() : job.value();
    }

    FleetStatus fleet() {
      FleetStatus read =
          catalog.value() == null ? new FleetStatus(List.of(), List.of()) : catalog.value();
      return planners().isEmpty() ? read : read.with(planners());
    }
  }

  private final CommandContext context;
  private final ExecutorService threads = IoParallelism.threadPerJob("console");
  private final SharedReading<FleetStatus> fleet;
  private final @Nullable SharedReading<List<LiveState>> job;
  private final LoadingCache<TableName, SharedReading<Details>> details;
  private final LoadingCache<TableName, SharedReading<String>> reports;

  Readings(CommandContext context, List<String> tables, @Nullable LiveJob live) {
    this.context = context;
    Function<Throwable, Problem> describe = context.catalog()::describe;
    fleet = new SharedReading<>(() -> readFleet(context, tables), describe, FLEET_REST, threads);
    job = live == null ? null : new SharedReading<>(live::read, describe, JOB_REST, threads);
    details =
        Caffeine.newBuilder()
            .maximumSize(TABLES_KEPT)
            .build(
                name ->
                    new SharedReading<>(() -> readDetails(name), describe, FLEET_REST, threads));
    reports =
        Caffeine.newBuilder()
            .maximumSize(TABLES_KEPT)
            .build(
                name ->
                    new SharedReading<>(
                        () ->
                            ReportPage.render(
                                collect(name, MemorySize.parseBytes(ReportCollector.DEFAULT_SCAN))),
                        describe,
                        REPORT_REST,
                        threads));
    fleet.startIfDue();
  }

  /** An outage is one trouble, and not one for each table. */
  private static FleetStatus readFleet(CommandContext context, List<String> tables) {
    FleetStatus fleet = FleetStatus.read(context, tables);
    List<Problem> outages =
        fleet.tables().stream()
            .map(TableStatus::problem)
            .filter(problem -> problem != null && problem.code() == Code.CATALOG_UNREACHABLE)
            .toList();
    if (!outages.isEmpty() && outages.size() == fleet.tables().size()) {
      throw outages.get(0).toException();
    } else if (fleet.tables().isEmpty() && !fleet.unlisted().isEmpty()) {
      throw new SinterException(Code.CATALOG_UNREACHABLE, fleet.unlisted().get(0));
    }
    return fleet;
  }

  private Details readDetails(TableName name) {
    return new Details(
        collect(name, 0), context.settings().inForce(context.tables().handle(name).refresh()));
  }

  private ReportData collect(TableName name, long scanBytes) {
    return ReportCollector.collect(
        context.tables().handle(name),
        context.settings(),
        StageServices.SHARED,
        new ReportCollector.Scans(scanBytes, 0));
  }

  Now now(Duration patience) throws InterruptedException {
    fleet.startIfDue();
    Latest<List<LiveState>> live = job(patience);
    return new Now(fleet.get(patience), live);
  }

  @Nullable Latest<List<LiveState>> job(Duration patience) throws InterruptedException {
    return job == null ? null : job.get(patience);
  }

  Latest<Details> details(TableName name) throws InterruptedException {
    return details.get(name).get(TABLE_PATIENCE);
  }

  Latest<String> report(TableName name) throws InterruptedException {
    return reports.get(name).get(REPORT_REST);
  }

  @Override
  public void close() {
    IoParallelism.stop(threads);
  }
}
