package io.sinter.compat.flink;

import io.sinter.Internal;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.FlinkCatalog;

/** The Flink catalog of Iceberg 1.12, without its cache of tables. */
@Internal
public abstract class UncachedFlinkCatalog extends FlinkCatalog {
  protected UncachedFlinkCatalog(
      String name, String defaultDatabase, Namespace base, CatalogLoader loader) {
    super(name, defaultDatabase, base, loader, false, 0);
  }
}
