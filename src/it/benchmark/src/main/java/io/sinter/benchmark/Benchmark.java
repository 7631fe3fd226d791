package io.sinter.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The benchmark's command line. */
@Command(
    name = "src/it/benchmark/run",
    description =
        "Runs Sinter, Spark, Iceberg's Flink job and Amoro on the same tables, and compares them.",
    showDefaultValues = true,
    sortOptions = false)
final class Benchmark implements Callable<Integer> {
  @Option(
      names = "--cases",
      split = ",",
      paramLabel = "CASE",
      description = "Any of ${COMPLETION-CANDIDATES}.")
  private List<Case> cases =
      Stream.of(Case.values()).filter(work -> work.target() > 0 || work.contended()).toList();

  @Option(
      names = "--workloads",
      split = ",",
      paramLabel = "WORKLOAD",
      description = "Instead, every case on these tables: ${COMPLETION-CANDIDATES}.")
  private @Nullable List<Workload> workloads;

  @Option(
      names = "--engines",
      split = ",",
      paramLabel = "ENGINE",
      description = "Any of ${COMPLETION-CANDIDATES}.")
  private List<Engine> engines = List.of(Engine.values());

  @Option(names = "--repeats", description = "Runs of each case by each engine.")
  private int repeats = 3;

  @Mixin private final Settings settings = new Settings();

  @Option(
      names = "--prepare",
      description = "Only generate or reset the tables, and print their paths.")
  private boolean prepare;

  @Option(names = "--report", description = "Only print the stored results.")
  private boolean report;

  @Option(names = "--help", usageHelp = true, description = "Print this.")
  private boolean help;

  private final Set<Path> fresh = new HashSet<>();
  private boolean failed;

  public static void main(String[] args) {
    System.exit(new CommandLine(new Benchmark()).execute(args));
  }

  @Override
  public Integer call() throws IOException {
    if (!(settings.scale >= 0.01) || repeats < 1 || settings.slots < 1 || settings.commits < 1) {
      System.err.println(
          "Cannot run: --scale must be at least 0.01, and --repeats, --slots and --commits at least 1");
      return 2;
    }
    if (settings.baseline == null) {
      engines = engines.stream().filter(engine -> engine != Engine.BASELINE).toList();
    }
    List<Case> chosen =
        workloads == null
            ? cases
            : Stream.of(Case.values()).filter(work -> workloads.contains(work.workload())).toList();
    Files.createDirectories(settings.work());
    try {
      if (prepare) {
        prepare(chosen);
        return 0;
      }
      if (!report) {
        run(chosen);
      }
    } catch (RunFailure e) {
      System.err.println(e.getMessage());
      return 1;
    }
    new Report(settings, fresh).print(chosen);
    return failed ? 1 : 0;
  }

  private void prepare(List<Case> chosen) throws IOException {
    for (Workload workload : chosen.stream().map(Case::workload).distinct().toList()) {
      try (Fixture fixture = new Fixture(workload, settings)) {
        fixture.reset();
        Table table = Tables.load(fixture.location());
        System.out.println(
            fixture.location()
                + "  data/position/equality files: "
                + FileCounts.of(table, table.currentSnapshot()));
      }
    }
  }

  private void run(List<Case> chosen) throws IOException {
    if (engines.contains(Engine.AMORO) && Amoro.isNamed()) {
      Amoro.compileDriver(settings);
    } else if (engines.contains(Engine.AMORO)) {
      System.err.println("Skipping amoro: set AMORO_HOME to a built checkout of apache/amoro");
      engines = engines.stream().filter(engine -> engine != Engine.AMORO).toList();
    }
    for (Engine engine : engines) {
      if (engine.isSinter()) {
        // The launcher builds on first use, which must not be timed.
        List<String> help = List.of(settings.launcher(engine).toString(), "--help");
        Child.start(settings, "build", help, Map.of()).await();
      }
    }
    for (Case work : chosen) {
      try (Fixture fixture = new Fixture(work.workload(), settings)) {
        if (!settings.skipCheck && work.engines().contains(Engine.SPARK)) {
          recordRows(fixture);
        }
        compare(work, fixture);
      }
    }
  }

  /** The rows that every run must leave are read once, before any engine has touched the table. */
  private void recordRows(Fixture fixture) throws IOException {
    if (!Files.exists(fixture.rowsFile())) {
      System.err.println("Reading the rows of " + fixture.location());
      fixture.reset();
      var query = SparkReader.Query.once(fixture.snapshotId(), Rows.ALL_COLUMNS);
      Json.write(
          fixture.rowsFile(),
          SparkReader.read(fixture.location(), List.of(query), settings).get(0).rows());
    }
  }

  /** Engines take turns, so that a slow spell of the machine falls on all of them. */
  private void compare(Case work, Fixture fixture) throws IOException {
    Map<Engine, List<Run>> running = new TreeMap<>();
    for (Engine engine : work.engines()) {
      if (engines.contains(engine) && fresh.add(Result.file(work, engine, settings))) {
        running.put(engine, new ArrayList<>());
      }
    }
    for (int repeat = 1; repeat <= repeats; repeat++) {
      for (Engine engine : List.copyOf(running.keySet())) {
        System.err.printf(
            "Running %s by %s, %d of %d%n", work.asRunBy(engine), engine, repeat, repeats);
        if (!trial(work.asRunBy(engine), engine, fixture, running.get(engine))) {
          running.remove(engine);
        }
      }
    }
  }

  private boolean trial(Case work, Engine engine, Fixture fixture, List<Run> runs)
      throws IOException {
    List<String> notes = new ArrayList<>();
    String failure = null;
    try {
      runs.add(new Trial(work, engine, fixture, settings, notes).run());
    } catch (RunFailure e) {
      failure = e.getMessage();
      // That a peer cannot commit beside another writer is a finding, not a broken benchmark.
      failed |= engine.isSinter() || !work.contended() || failure.startsWith(Rows.WRONG);
    }
    Json.write(
        Result.file(work, engine, settings),
        new Result(
            Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
            engine.heap(work, settings),
            engine.isSinter() ? settings.options : List.of(),
            runs,
            notes,
            failure));
    return failure == null;
  }
}
