package io.sinter.table;

import io.sinter.Internal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;

/**
 * Iceberg's JDBC catalog, made safe to share a SQLite file.
 *
 * <p>The stock one leaves a result set open when it finds its own SQL tables at start-up. On SQLite
 * that pins the connection to that moment for good: it never sees another's commit, and its own
 * fail with SQLITE_BUSY_SNAPSHOT. So start-up gets connections that are closed after use.
 */
@Internal
public final class SqliteJdbcCatalog extends JdbcCatalog {
  private final AtomicBoolean started;

  public SqliteJdbcCatalog() {
    this(new AtomicBoolean());
  }

  private SqliteJdbcCatalog(AtomicBoolean started) {
    super(null, properties -> new Pool(properties, started), true);
    this.started = started;
  }

  @Override
  public void initialize(String name, Map<String, String> properties) {
    super.initialize(name, properties);
    started.set(true);
  }

  private static final class Pool extends JdbcClientPool {
    private final AtomicBoolean started;

    Pool(Map<String, String> properties, AtomicBoolean started) {
      super(properties.get(CatalogProperties.URI), properties);
      this.started = started;
    }

    @Override
    public <R> R run(Action<R, Connection, SQLException> action, boolean retry)
        throws SQLException, InterruptedException {
      if (started.get()) {
        return super.run(action, retry);
      }
      try (Connection connection = newClient()) {
        return action.run(connection);
      }
    }
  }
}
