package io.sinter.spark;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.spark.sql.SparkSession;

/**
 * Spark runs MERGE, DELETE and rewrite_data_files on a v2 and a v3 table that Sinter keeps at the
 * same time. Arguments: Sinter's launcher, an empty directory, and optionally a seed.
 */
final class BesideSinter {
  private static final String CATALOG = "lake";
  private static final Duration DURATION = Duration.ofSeconds(55);
  // Enough for Spark to meet Sinter's output, and Sinter Spark's, however slow the machine.
  private static final int MIN_ROUNDS = 5;
  private static final int ROUNDS_PER_REWRITE = 3;

  private BesideSinter() {}

  public static void main(String[] args) {
    Path directory = Path.of(args[1]);
    long seed = args.length > 2 ? Long.parseLong(args[2]) : new Random().nextLong();
    System.out.println("Seed " + seed + "; tables and logs in " + directory);
    try {
      System.out.println("PASS: " + run(args[0], directory, seed));
      System.exit(0);
    } catch (AssertionError | Exception e) {
      e.printStackTrace();
      System.out.println("FAIL: " + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
      System.exit(1);
    }
  }

  private static String run(String launcher, Path directory, long seed)
      throws IOException, InterruptedException {
    Map<String, String> properties =
        Map.of(
            "catalog-impl",
            "org.apache.iceberg.jdbc.JdbcCatalog",
            "uri",
            "jdbc:sqlite:"
                + directory.resolve("catalog.db")
                + "?journal_mode=WAL&busy_timeout=30000",
            "warehouse",
            directory.resolve("warehouse").toString());
    try (SparkSession spark = session(properties)) {
      spark.sql("CREATE NAMESPACE db");
      Catalog catalog = CatalogUtil.buildIcebergCatalog(CATALOG, properties, new Configuration());
      List<MergedTable> tables =
          List.of(
              new MergedTable(spark, catalog, 2, seed), new MergedTable(spark, catalog, 3, seed));
      Process sinter = start(launcher, directory, properties, tables);
      try {
        change(tables, sinter);
      } finally {
        sinter.destroy();
        if (!sinter.waitFor(30, TimeUnit.SECONDS)) {
          sinter.destroyForcibly().waitFor();
        }
      }
      tables.forEach(MergedTable::checkHead);
      tables.forEach(table -> System.out.println("Rows are right in " + table));
      for (MergedTable table : tables) {
        if (table.sinterCommits() == 0) {
          throw new AssertionError("Sinter never committed to " + table.name());
        }
      }
      return tables.stream().map(MergedTable::toString).collect(Collectors.joining("; "));
    }
  }

  private static void change(List<MergedTable> tables, Process sinter) {
    long deadline = System.nanoTime() + DURATION.toNanos();
    for (int round = 1; round <= MIN_ROUNDS || System.nanoTime() - deadline < 0; round++) {
      for (MergedTable table : tables) {
        table.merge();
        table.delete();
        if (round % ROUNDS_PER_REWRITE == 0) {
          table.rewrite();
        }
      }
      if (!sinter.isAlive()) {
        throw new AssertionError("Sinter exited with " + sinter.exitValue() + ". See sinter.log");
      }
    }
  }

  private static SparkSession session(Map<String, String> properties) {
    String prefix = "spark.sql.catalog." + CATALOG;
    SparkSession.Builder builder =
        Sessions.local(2)
            .config("spark.sql.defaultCatalog", CATALOG)
            .config(prefix, "org.apache.iceberg.spark.SparkCatalog")
            // A cached table would plan each retry from the snapshot that already conflicted.
            .config(prefix + ".cache-enabled", false);
    properties.forEach((key, value) -> builder.config(prefix + "." + key, value));
    return builder.getOrCreate();
  }

  private static Process start(
      String launcher, Path directory, Map<String, String> properties, List<MergedTable> tables)
      throws IOException {
    List<String> command = new ArrayList<>(List.of(launcher, "run"));
    tables.forEach(table -> command.add(table.name()));
    command.addAll(List.of("--catalog", "name=" + CATALOG));
    properties.forEach((key, value) -> command.addAll(List.of("--catalog", key + "=" + value)));
    for (String option :
        List.of("poll-interval=1s", "min-commit-interval=2s", "min-input-files=2")) {
      command.addAll(List.of("--set", option));
    }
    Process process =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("sinter.log").toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
    return process;
  }
}
