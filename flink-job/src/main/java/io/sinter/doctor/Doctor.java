package io.sinter.doctor;

import io.sinter.Internal;
import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableListing;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.cli.config.CommandContext;
import io.sinter.error.Problem;
import io.sinter.io.DirectoryListing;
import io.sinter.io.IoParallelism;
import io.sinter.io.NormalizedLocation;
import io.sinter.text.Figures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.OutputFile;

/**
 * Runs the checks. It commits nothing, so it cannot tell whether the catalog would take a commit.
 */
@Internal
public final class Doctor {
  private final CommandContext context;
  private final List<Finding> findings = new ArrayList<>();

  private Doctor(CommandContext context) {
    this.context = context;
  }

  /** For these tables and patterns; with none, for the configured ones, or else for all. */
  public static List<Finding> examine(CommandContext context, List<String> given) {
    Doctor doctor = new Doctor(context);
    List<String> typed = given.isEmpty() ? context.configuredTables() : given;
    List<TableName> names =
        (typed.isEmpty() ? List.of("*") : typed).stream().map(TableName::parse).toList();
    doctor.findings.addAll(ProcessChecks.jars(context.catalog().properties(), typed));
    if (doctor.findings.stream().noneMatch(Finding::fails)) {
      Map<String, String> properties = new HashMap<>(context.catalog().properties());
      // Or a JDBC catalog would make its own tables in an empty database.
      properties.put("jdbc.init-catalog-tables", "false");
      try (CatalogTables tables = new CatalogTables(new CatalogConfig(properties))) {
        doctor.checkTables(tables, doctor.list(tables, names));
      }
    }
    doctor.findings.add(
        ProcessChecks.heap(
            Runtime.getRuntime().maxMemory(), context.job(names, null).parallelism()));
    doctor.findings.add(ProcessChecks.disk(context.flink()));
    return doctor.findings;
  }

  private Set<TableName> list(CatalogTables tables, List<TableName> patterns) {
    Set<TableName> found = new LinkedHashSet<>();
    for (TableName pattern : patterns) {
      try {
        TableListing listing = tables.list(context.name(pattern.text()));
        listing.check();
        listing
            .warnings()
            .forEach(
                line ->
                    findings.add(
                        Finding.failure(
                            "catalog",
                            line,
                            "Let these credentials list it, or name the tables more narrowly")));
        List<TableName> matches = listing.tables();
        found.addAll(matches);
        if (matches.isEmpty()) {
          findings.add(
              Finding.warning(
                  "catalog",
                  "No table matches " + pattern + ", so its store was not tried",
                  "Check the pattern and the warehouse"));
        }
      } catch (RuntimeException e) {
        findings.add(catalogFailure(e));
      }
    }
    return found;
  }

  private Finding catalogFailure(Throwable failure) {
    Problem problem = context.catalog().describe(failure);
    return Finding.failure(
        "catalog",
        problem.message(),
        switch (problem.code()) {
          case TABLE_NOT_FOUND -> "Check the table's name, and the catalog's name and warehouse";
          case UNREADABLE_FILE, DAMAGED_TABLE ->
              "Check that these credentials may read the file, and that it is whole";
          case UNSUPPORTED_TABLE -> "Leave the table out of the job";
          default ->
              "Check the catalog's uri and credentials, and that it can be reached from here";
        });
  }

  private void checkTables(CatalogTables tables, Set<TableName> names) {
    List<Supplier<List<Finding>>> checks = new ArrayList<>();
    names.forEach(name -> checks.add(() -> check(tables.handle(name))));
    Map<String, Long> passed = new LinkedHashMap<>();
    for (Finding finding :
        IoParallelism.DEFAULT.all(checks).stream().flatMap(List::stream).toList()) {
      if (finding.remedy() == null) {
        passed.merge(finding.check(), 1L, Long::sum);
      } else if (!findings.contains(finding)) {
        findings.add(finding);
      }
    }
    passed.forEach(
        (check, count) ->
            findings.add(Finding.ok(check, count + " of " + Figures.count(names.size(), "table"))));
  }

  private List<Finding> check(TableHandle handle) {
    TableView table;
    try {
      table = handle.refresh();
    } catch (RuntimeException | LinkageError e) {
      return List.of(catalogFailure(e));
    }
    List<String> mistakes = context.settings().resolve(table).mistakes();
    return List.of(
        Finding.ok("catalog", ""),
        mistakes.isEmpty()
            ? Finding.ok("options", "")
            : Finding.warning(
                "options",
                table + ": " + String.join("; ", mistakes),
                "See where each is set with: sinter options TABLE"),
        attempt(
            "store",
            handle,
            () -> read(table),
            "Check the store's endpoint and region, and that these credentials may read the table"),
        attempt(
            "write",
            handle,
            () -> write(table),
            "Let these credentials create and delete files in the table's directory"),
        attempt(
            "commits",
            handle,
            () -> handle.checkAtomicCommits(table),
            "Make sure that no other writer can overwrite a commit"));
  }

  private Finding attempt(
      String check, TableHandle table, Callable<Optional<String>> attempt, String remedy) {
    try {
      return attempt
          .call()
          .map(warning -> Finding.warning(check, warning, remedy))
          .orElse(Finding.ok(check, ""));
    } catch (Exception | LinkageError e) {
      return Finding.failure(
          check,
          table.name() + ": " + table.redact(context.catalog().describe(e)).message(),
          remedy);
    }
  }

  private static Optional<String> read(TableView table) {
    Optional.ofNullable(table.metadata().currentSnapshot())
        .ifPresent(head -> head.allManifests(table.io()));
    return Optional.empty();
  }

  /** An empty file, in a directory that exists. */
  private static Optional<String> write(TableView table) throws IOException {
    String directory =
        table
            .properties()
            .getOrDefault(TableProperties.WRITE_DATA_LOCATION, table.metadata().location());
    if (NormalizedLocation.of(directory).isLocal()
        && !DirectoryListing.isOnDisk(table.io(), directory)) {
      return Optional.of(directory + " does not exist yet, and was not tried");
    }
    OutputFile probe = table.io().newOutputFile(directory + "/_sinter-doctor-" + UUID.randomUUID());
    probe.create().close();
    table.io().deleteFile(probe.location());
    return Optional.empty();
  }
}
