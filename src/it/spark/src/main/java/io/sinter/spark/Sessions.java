package io.sinter.spark;

import org.apache.spark.sql.SparkSession;

/** Local Spark sessions, set up for Iceberg and for a small machine. */
final class Sessions {
  private Sessions() {}

  static SparkSession.Builder local(int threads) {
    return SparkSession.builder()
        .master("local[" + threads + "]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", false)
        .config("spark.sql.shuffle.partitions", 2L * threads)
        .config(
            "spark.sql.extensions",
            "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions");
  }

  /** Iceberg reads path-based tables through this catalog, which by default needs Hive. */
  static SparkSession.Builder forPaths(int threads) {
    return local(threads)
        .config("spark.sql.catalog.default_iceberg", "org.apache.iceberg.spark.SparkCatalog")
        .config("spark.sql.catalog.default_iceberg.type", "hadoop")
        .config(
            "spark.sql.catalog.default_iceberg.warehouse", System.getProperty("java.io.tmpdir"));
  }
}
