package io.sinter.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Where the launcher found or built things. */
final class Places {
  static final Path ROOT = Path.of(System.getProperty("sinter.root"));
  static final Path FLINK = Path.of(System.getProperty("flink.home"));
  static final Path WEED = Path.of(System.getProperty("weed"));
  static final Path POSTGRES = Path.of(System.getProperty("postgres.bin"));
  private static final String BUILD = System.getProperty("sinter.target");
  static final Path DIST = ROOT.resolve("flink-job").resolve(BUILD).resolve("dist");
  static final Path JOB_JAR = DIST.resolve("sinter.jar");
  static final Path TARGET = ROOT.resolve("src/it/cluster").resolve(BUILD);
  static final Path OWN_JAR = TARGET.resolve("cluster.jar");

  private Places() {}

  /** The jars in a directory whose names start so. */
  static List<Path> jars(Path directory, String prefix) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .filter(file -> file.getFileName().toString().matches(prefix + ".*\\.jar"))
          .sorted()
          .toList();
    }
  }

  static Path awsBundle() throws IOException {
    return jars(DIST.resolve("opt"), "iceberg-aws-bundle").get(0);
  }
}
