package io.sinter.table;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;

/**
 * Opens Iceberg's JDBC catalog on SQLite. As it starts, that catalog leaves result sets open, and
 * SQLite holds their read transaction for the life of the connection. The catalog would never see
 * another process's commit, and could not write after one.
 */
final class SqliteCatalogs {
  private SqliteCatalogs() {}

  static boolean describes(Map<String, String> options) {
    String impl = options.get(CatalogProperties.CATALOG_IMPL);
    return options.getOrDefault(CatalogProperties.URI, "").startsWith("jdbc:sqlite:")
        && (impl == null
            ? CatalogUtil.ICEBERG_CATALOG_TYPE_JDBC.equals(
                options.get(CatalogUtil.ICEBERG_CATALOG_TYPE))
            : impl.equals(CatalogUtil.ICEBERG_CATALOG_JDBC));
  }

  static Catalog open(String name, Map<String, String> options, Configuration hadoop) {
    Pool pool = new Pool(options);
    JdbcCatalog catalog = new JdbcCatalog(null, properties -> pool, true);
    catalog.setConf(hadoop);
    catalog.initialize(name, options);
    pool.started = true;
    return catalog;
  }

  /** Lends the starting catalog connections that are closed straight afterwards. */
  private static final class Pool extends JdbcClientPool {
    private volatile boolean started;

    Pool(Map<String, String> options) {
      super(options.get(CatalogProperties.URI), options);
    }

    @Override
    public <R> R run(Action<R, Connection, SQLException> action, boolean retry)
        throws SQLException, InterruptedException {
      if (started) {
        return super.run(action, retry);
      }
      try (Connection once = newClient()) {
        return action.run(once);
      }
    }
  }
}
