package io.sinter.sql;

import io.sinter.Internal;
import io.sinter.table.CatalogConfig;
import io.sinter.table.Settings;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;

/** Serves {@code CREATE CATALOG c WITH ('type' = 'sinter', ...)}, with Iceberg's properties. */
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
    return new SinterCatalog(context.getName(), new CatalogConfig(properties), Settings.NONE);
  }
}
