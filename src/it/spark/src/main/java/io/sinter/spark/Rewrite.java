package io.sinter.spark;

import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.spark.actions.SparkActions;
import org.apache.spark.sql.SparkSession;

/**
 * The benchmark's Spark peer. Arguments: table, threads, "data", "deletes" or "by:COLUMNS", then
 * Hadoop settings as KEY=VALUE.
 */
final class Rewrite {
  private Rewrite() {}

  public static void main(String[] args) {
    SparkSession.Builder builder = Sessions.forPaths(Integer.parseInt(args[1]));
    Stream.of(args)
        .skip(3)
        .map(arg -> arg.split("=", 2))
        .forEach(pair -> builder.config("spark.hadoop." + pair[0], pair[1]));
    try (SparkSession spark = builder.getOrCreate()) {
      // The first query starts the SQL engine, which is start-up and not the operation.
      spark.range(1).count();
      Table table = new HadoopTables(spark.sessionState().newHadoopConf()).load(args[0]);
      SparkActions actions = SparkActions.get(spark);
      long start = System.nanoTime();
      if (args[2].equals("deletes")) {
        actions.rewritePositionDeletes(table).option("rewrite-all", "true").execute();
      } else if (args[2].startsWith("by:")) {
        String[] columns = args[2].substring("by:".length()).split(",");
        var rewrite = actions.rewriteDataFiles(table).option("rewrite-all", "true");
        (columns.length == 1 ? rewrite.sort() : rewrite.zOrder(columns)).execute();
      } else {
        actions.rewriteDataFiles(table).option("rewrite-all", "true").execute();
      }
      System.out.println("{\"seconds\": " + (System.nanoTime() - start) / 1e9 + "}");
    }
  }
}
