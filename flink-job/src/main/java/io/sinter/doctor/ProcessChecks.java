package io.sinter.doctor;

import io.sinter.text.Figures;
import java.io.File;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;
import org.apache.iceberg.CatalogProperties;

/** What this process has: jars, heap and local disk. */
final class ProcessChecks {
  private static final long HEAP_PER_WORKER = 256L << 20;
  private static final long SCRATCH_BYTES = 4L << 30;
  private static final String ADD = " to SINTER_CLASSPATH, or to Flink's lib/";

  /** A class that is needed if any of the catalog's properties, or a table's name, matches. */
  private record Need(String when, String className, String jar) {}

  private static final List<Need> NEEDS =
      List.of(
          new Need(
              "s3://.*|.*\\.aws\\..*|glue",
              "software.amazon.awssdk.services.s3.S3Client",
              "iceberg-aws-bundle"),
          new Need(
              "gs://.*|.*\\.gcp\\..*", "com.google.cloud.storage.Storage", "iceberg-gcp-bundle"),
          new Need(
              ".*\\.azure\\..*",
              "com.azure.storage.file.datalake.DataLakeFileClient",
              "iceberg-azure-bundle"),
          new Need(
              "hive|thrift://.*",
              "org.apache.hadoop.hive.metastore.IMetaStoreClient",
              "a Hive metastore client"));

  private ProcessChecks() {}

  static List<Finding> jars(Map<String, String> catalog, List<String> tables) {
    List<String> texts = Stream.concat(catalog.values().stream(), tables.stream()).toList();
    List<Finding> missing = new ArrayList<>();
    for (Need need : NEEDS) {
      if (texts.stream().anyMatch(text -> text.matches(need.when())) && !exists(need.className())) {
        missing.add(
            Finding.failure("jars", need.className() + " is missing", "Add " + need.jar() + ADD));
      }
    }
    for (String key : List.of(CatalogProperties.CATALOG_IMPL, CatalogProperties.FILE_IO_IMPL)) {
      if (missing.isEmpty() && catalog.containsKey(key) && !exists(catalog.get(key))) {
        missing.add(
            Finding.failure(
                "jars",
                "The class that " + key + " names is missing",
                "Check its spelling, or add its jar" + ADD));
      }
    }
    String uri = catalog.getOrDefault(CatalogProperties.URI, "");
    try {
      if (uri.startsWith("jdbc:")) {
        DriverManager.getDriver(uri);
      }
    } catch (SQLException none) {
      missing.add(
          Finding.failure(
              "jars", "No JDBC driver takes the catalog's uri", "Add the database's driver" + ADD));
    }
    return missing.isEmpty()
        ? List.of(Finding.ok("jars", "None that the configuration names is missing"))
        : missing;
  }

  private static boolean exists(String className) {
    try {
      ClassUtils.getClass(className, false);
      return true;
    } catch (ClassNotFoundException | LinkageError e) {
      return false;
    }
  }

  static Finding heap(long bytes, int workers) {
    String detail = "%s for %s".formatted(Figures.bytes(bytes), Figures.count(workers, "worker"));
    long wanted = (workers + 1) * HEAP_PER_WORKER;
    return bytes >= wanted
        ? Finding.ok("heap", detail)
        : Finding.warning(
            "heap",
            detail + ", so tasks will wait for memory",
            "Set SINTER_JAVA_OPTS=-Xmx%dm, or lower --parallelism"
                .formatted((wanted + HEAP_PER_WORKER) >> 20));
  }

  static Finding disk(Map<String, String> flink) {
    File directory =
        new File(
            flink.getOrDefault("io.tmp.dirs", System.getProperty("java.io.tmpdir"))
                .split("[,|:]", -1)[0]);
    String detail = Figures.bytes(directory.getUsableSpace()) + " free in " + directory;
    String remedy =
        "Set io.tmp.dirs, under flink: in the config file, to a directory with room for sorts and the key cache";
    if (!directory.canWrite()) {
      return Finding.warning("disk", directory + " is missing or read-only", remedy);
    }
    return directory.getUsableSpace() >= SCRATCH_BYTES
        ? Finding.ok("disk", detail)
        : Finding.warning("disk", detail, remedy);
  }
}
