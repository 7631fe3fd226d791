package io.sinter.catalog;

import io.sinter.Internal;
import io.sinter.error.Problem;
import io.sinter.error.Secrets;
import io.sinter.error.SinterException;
import io.sinter.io.LocalDiskFileSystem;
import io.sinter.table.SqliteJdbcCatalog;
import io.sinter.text.SpellingSuggestions;
import java.io.Serializable;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * Iceberg's Flink catalog properties, plus {@code name} for the catalog's name and {@code hadoop.*}
 * for Hadoop's configuration. They may hold credentials, so they are never printed.
 */
@Internal
public record CatalogConfig(Map<String, String> properties) implements Serializable {
  public static final String TYPE = "catalog-type";
  public static final String NAME = "name";
  private static final String HADOOP_PREFIX = "hadoop.";
  private static final Set<String> TYPES =
      Set.of("hive", "hadoop", "rest", "jdbc", "glue", "nessie");

  public CatalogConfig {
    properties = Map.copyOf(withSafeSqlite(properties));
  }

  private static Map<String, String> withSafeSqlite(Map<String, String> given) {
    String stock = CatalogUtil.ICEBERG_CATALOG_JDBC;
    if (!given.getOrDefault(CatalogProperties.URI, "").startsWith("jdbc:sqlite:")
        || !given.getOrDefault(CatalogProperties.CATALOG_IMPL, stock).equals(stock)) {
      return given;
    }
    Map<String, String> safe = new HashMap<>(given);
    safe.remove(TYPE);
    safe.put(CatalogProperties.CATALOG_IMPL, SqliteJdbcCatalog.class.getName());
    return safe;
  }

  public String name() {
    return properties.getOrDefault(NAME, "sinter");
  }

  /** Whether the catalog keeps its tables as directories, and so commits by renaming a file. */
  public boolean isHadoop() {
    return "hadoop".equals(type())
        || CatalogUtil.ICEBERG_CATALOG_HADOOP.equals(
            properties.get(CatalogProperties.CATALOG_IMPL));
  }

  private @Nullable String type() {
    String type = properties.getOrDefault(TYPE, properties.get("type"));
    // In Flink's DDL, 'type' = 'iceberg' picks the factory and says nothing of the catalog.
    return type == null || Set.of("iceberg", "sinter").contains(type)
        ? null
        : type.toLowerCase(Locale.ROOT);
  }

  /** Whether the properties say which catalog to use. Tables given by directory need none. */
  public boolean namesCatalog() {
    return type() != null
        || properties.containsKey(CatalogProperties.CATALOG_IMPL)
        || properties.containsKey(CatalogProperties.URI);
  }

  Catalog open(Configuration hadoop, String snapshotLoadingMode) {
    Map<String, String> options = new HashMap<>(properties);
    options.remove("type");
    options.remove(NAME);
    options.put("snapshot-loading-mode", snapshotLoadingMode);
    String type = type();
    if (type != null && !options.containsKey(CatalogProperties.CATALOG_IMPL)) {
      if (!TYPES.contains(type)) {
        throw SinterException.badInput(
            "Unknown catalog-type '%s'. Did you mean '%s'?"
                .formatted(type, SpellingSuggestions.nearest(type, TYPES)));
      }
      options.put(CatalogUtil.ICEBERG_CATALOG_TYPE, type);
    }
    return CatalogUtil.buildIcebergCatalog(name(), options, hadoop);
  }

  public Configuration hadoop() {
    Configuration conf = new Configuration();
    addSiteFiles(conf, System.getenv("HADOOP_CONF_DIR"), "core-site.xml", "hdfs-site.xml");
    addSiteFiles(conf, properties.get("hadoop-conf-dir"), "core-site.xml", "hdfs-site.xml");
    addSiteFiles(conf, properties.get("hive-conf-dir"), "hive-site.xml");
    conf.set("fs.file.impl", LocalDiskFileSystem.class.getName());
    // Hadoop's cache would hand out whichever local file system was made first in this process.
    conf.setBoolean("fs.file.impl.disable.cache", true);
    properties.forEach(
        (key, value) -> {
          if (key.startsWith(HADOOP_PREFIX)) {
            conf.set(key.substring(HADOOP_PREFIX.length()), value);
          }
        });
    return conf;
  }

  private static void addSiteFiles(
      Configuration conf, @Nullable String directory, String... names) {
    for (String name : names) {
      if (directory != null && Files.exists(java.nio.file.Path.of(directory, name))) {
        conf.addResource(new Path(directory, name));
      }
    }
  }

  /** A failure as it may be shown, logged or stored. */
  public Problem describe(Throwable failure) {
    Problem problem = Problem.of(failure);
    return new Problem(problem.code(), Secrets.redact(problem.message(), properties));
  }

  @Override
  public String toString() {
    return "catalog " + name();
  }
}
