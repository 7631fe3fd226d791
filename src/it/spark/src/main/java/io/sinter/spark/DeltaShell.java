package io.sinter.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;

/**
 * Delta Lake's Spark connector, for programs in other languages. It answers each line of JSON with
 * one that has the rows or an error. Argument: the number of threads.
 */
final class DeltaShell {
  private static final ObjectMapper JSON = new ObjectMapper();

  private DeltaShell() {}

  public static void main(String[] args) throws IOException {
    SparkSession.Builder builder =
        Sessions.forPaths(Integer.parseInt(args[0]))
            .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
            .config(
                "spark.sql.catalog.spark_catalog",
                "org.apache.spark.sql.delta.catalog.DeltaCatalog")
            .config("spark.sql.catalog.default_iceberg.cache-enabled", false)
            .config("spark.databricks.delta.snapshotPartitions", 2)
            .config("spark.sql.session.timeZone", "UTC");
    try (SparkSession spark = builder.getOrCreate()) {
      BufferedReader in =
          new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        System.out.write(JSON.writeValueAsBytes(answer(spark, JSON.readTree(line))));
        System.out.println();
      }
    }
  }

  private static Map<String, Object> answer(SparkSession spark, JsonNode request) {
    long start = System.nanoTime();
    try {
      List<String> rows = rows(spark, request);
      return Map.of("rows", rows, "seconds", (System.nanoTime() - start) / 1e9);
    } catch (Exception e) {
      return Map.of("error", e.toString());
    }
  }

  private static List<String> rows(SparkSession spark, JsonNode request) throws Exception {
    if (request.has("sql")) {
      return spark.sql(request.get("sql").asText()).toJSON().collectAsList();
    } else if (request.has("iceberg")) {
      return spark
          .read()
          .format("iceberg")
          .load(request.get("iceberg").asText())
          .toJSON()
          .collectAsList();
    }
    // What a stream has not seen since its checkpoint.
    List<String> rows = new ArrayList<>();
    spark
        .readStream()
        .format("delta")
        .load(request.get("stream").asText())
        .writeStream()
        .option("checkpointLocation", request.get("checkpoint").asText())
        .trigger(Trigger.AvailableNow())
        .foreachBatch(
            (VoidFunction2<Dataset<Row>, Long>)
                (batch, id) -> rows.addAll(batch.toJSON().collectAsList()))
        .start()
        .awaitTermination();
    return rows;
  }
}
