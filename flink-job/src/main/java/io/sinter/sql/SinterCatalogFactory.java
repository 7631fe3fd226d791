package io.sinter.sql;

import io.sinter.Internal;
import io.sinter.catalog.CatalogConfig;
import io.sinter.error.Problem;
import io.sinter.options.JobSettings;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.factories.CatalogFactory;

/**
 * Serves {@code CREATE CATALOG c WITH ('type' = 'sinter', ...)}, with Iceberg's properties. It
 * fills in no secrets from files or the environment: in a shared gateway those are not the user's
 * to read.
 */
@Internal
public final class SinterCatalogFactory implements CatalogFactory {
  @Override
  public String factoryIdentifier() {
    return "sinter";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public Catalog createCatalog(Context context) {
    Map<String, String> properties = new HashMap<>(context.getOptions());
    // A JDBC catalog finds its tables by its name, which for Iceberg's own type is Flink's.
    properties.putIfAbsent(CatalogConfig.NAME, context.getName());
    CatalogConfig config = new CatalogConfig(properties);
    try {
      return new SinterCatalog(context.getName(), config, JobSettings.NONE);
    } catch (RuntimeException e) {
      return new Unusable(context.getName(), config.describe(e));
    }
  }

  /**
   * Fails when Flink opens it, which is the next step. Had the factory thrown, Flink would print
   * and log every property, and it masks neither {@code credential} nor a password in {@code uri}.
   */
  private static final class Unusable extends GenericInMemoryCatalog {
    private final Problem problem;

    Unusable(String name, Problem problem) {
      super(name);
      this.problem = problem;
    }

    @Override
    public void open() {
      throw problem.toException();
    }
  }
}
