package io.sinter.benchmark;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Reads snapshots with Spark, in a JVM of its own, so that no engine checks its own work. */
final class SparkReader {
  /** A sum of a hash expression over the rows of a snapshot that match a filter. */
  record Query(long snapshotId, String hash, String filter, int passes) {
    static Query once(long snapshotId, String hash) {
      return new Query(snapshotId, hash, "true", 1);
    }

    /** Spark takes several passes to warm up. After the third, they stop at 20 seconds. */
    static Query timed(long snapshotId, String hash) {
      return new Query(snapshotId, hash, "true", 12);
    }
  }

  record Scan(Rows rows, double seconds) {}

  private SparkReader() {}

  static List<Scan> read(Path table, List<Query> queries, Settings settings) throws IOException {
    String name = "scan-" + table.getFileName();
    Path request = settings.work().resolve("logs/" + name + ".json");
    Json.write(request, queries);
    List<String> command = settings.java("spark", settings.peerHeap, "io.sinter.spark.Scan");
    command.addAll(List.of(table.toString(), Integer.toString(settings.slots), request.toString()));
    return List.of(
        Json.MAPPER.readValue(
            Child.start(settings, name, command, Map.of()).await().stdout(), Scan[].class));
  }
}
