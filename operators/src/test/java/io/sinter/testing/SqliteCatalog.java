package io.sinter.testing;

import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;

/** A JDBC catalog on SQLite, with its warehouse, in one existing directory. */
public final class SqliteCatalog implements AutoCloseable {
  private final CatalogTables tables;

  public SqliteCatalog(Path directory) {
    String uri =
        "jdbc:sqlite:" + directory.resolve("catalog.db") + "?journal_mode=WAL&busy_timeout=30000";
    String warehouse = directory.resolve("warehouse").toString();
    this.tables =
        new CatalogTables(
            new CatalogConfig(
                Map.of(CatalogConfig.TYPE, "jdbc", "uri", uri, "warehouse", warehouse)));
  }

  /** What to give Sinter so that it finds the same tables. */
  public CatalogConfig config() {
    return tables.config();
  }

  public CatalogTables tables() {
    return tables;
  }

  public Catalog catalog() {
    return tables.catalog();
  }

  @Override
  public void close() {
    tables.close();
  }
}
