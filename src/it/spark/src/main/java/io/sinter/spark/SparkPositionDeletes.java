package io.sinter.spark;

import java.io.IOException;
import org.apache.iceberg.spark.actions.SparkActions;
import org.apache.spark.sql.SparkSession;

/** Writes the tables of {@link PositionDeleteCases}, and runs the cases with Spark's actions. */
final class SparkPositionDeletes {
  private SparkPositionDeletes() {}

  public static void main(String[] args) throws IOException {
    try (SparkSession spark =
        Sessions.forPaths(1)
            .config("spark.sql.defaultCatalog", "lake")
            .config("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog")
            .config("spark.sql.catalog.lake.type", "hadoop")
            .config("spark.sql.catalog.lake.warehouse", args[0])
            .getOrCreate()) {
      create(spark, PositionDeleteCases.SHARED, "partition", 1);
      // Regions 0 to 3 get 5, 6, 7 and 2 files. Region 0 has by far the most bytes.
      for (int round = 0; round < 7; round++) {
        spark.sql(
            """
            DELETE FROM db.%s WHERE CASE region
              WHEN 0 THEN %d < 5 AND pmod(hash(id), 10) = %<d
              WHEN 1 THEN %<d < 6 AND id = 4 * %<d + 1
              WHEN 2 THEN id = 4 * %<d + 2
              ELSE %<d < 2 AND id = 4 * %<d + 3 END
            """
                .formatted(PositionDeleteCases.SHARED, round));
      }
      create(spark, PositionDeleteCases.SCOPED, "file", 5);
      spark.sql("DELETE FROM db." + PositionDeleteCases.SCOPED + " WHERE id % 7 = 0");
      PositionDeleteCases.run(SparkActions.get(spark), args[0]);
    }
  }

  private static void create(SparkSession spark, String name, String granularity, int inserts) {
    spark.sql(
        """
        CREATE TABLE db.%s (id BIGINT, region INT) USING iceberg PARTITIONED BY (region)
        TBLPROPERTIES ('format-version' = '2', 'write.delete.mode' = 'merge-on-read',
          'write.delete.granularity' = '%s')
        """
            .formatted(name, granularity));
    int rows = 80_000 / inserts;
    for (int i = 0; i < inserts; i++) {
      spark.sql(
          "INSERT INTO db.%s SELECT id, CAST(id %% 4 AS INT) FROM range(%d, %d)"
              .formatted(name, i * rows, (i + 1) * rows));
    }
  }
}
