package io.sinter.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Counts and hashes the rows of snapshots for the benchmark. Arguments: table, threads, and a JSON
 * file of queries. Prints each query's rows and its best time.
 */
final class Scan {
  private Scan() {}

  public static void main(String[] args) throws IOException {
    ObjectMapper json = new ObjectMapper();
    List<Map<String, Object>> scans = new ArrayList<>();
    try (SparkSession spark = Sessions.forPaths(Integer.parseInt(args[1])).getOrCreate()) {
      for (JsonNode query : json.readTree(new File(args[2]))) {
        scans.add(scan(spark, args[0], query));
      }
    }
    System.out.println(json.writeValueAsString(scans));
  }

  private static Map<String, Object> scan(SparkSession spark, String table, JsonNode query) {
    Map<String, Object> rows = Map.of();
    double best = Double.POSITIVE_INFINITY;
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(20);
    int passes = query.get("passes").asInt();
    for (int pass = 0; pass < passes && (pass < 3 || System.nanoTime() < deadline); pass++) {
      long start = System.nanoTime();
      Row sums =
          spark
              .read()
              .format("iceberg")
              .option("versionAsOf", query.get("snapshotId").asLong())
              .load(table)
              .where(query.get("filter").asText())
              .selectExpr(query.get("hash").asText() + " as hash")
              // A sum of longs wraps round, and so is the same in any order.
              .selectExpr("count(*)", "coalesce(sum(hash), 0)")
              .first();
      best = Math.min(best, (System.nanoTime() - start) / 1e9);
      rows = Map.of("count", sums.getLong(0), "checksum", Long.toString(sums.getLong(1)));
    }
    return Map.of("rows", rows, "seconds", best);
  }
}
