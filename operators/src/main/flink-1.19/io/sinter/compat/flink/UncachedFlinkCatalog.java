package io.sinter.compat.flink;

import io.sinter.Internal;
import java.util.Map;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.FlinkCatalog;

/** The Flink catalog of Iceberg 1.10, without its cache of tables. */
@Internal
public abstract class UncachedFlinkCatalog extends FlinkCatalog {
  protected UncachedFlinkCatalog(
      String name, String defaultDatabase, Namespace base, CatalogLoader loader) {
    // Iceberg copies the properties given here into every table's options, where SHOW CREATE
    // TABLE and Flink's errors would print them. So only the loader has them.
    super(name, defaultDatabase, base, loader, Map.of(), false, 0);
  }
}
