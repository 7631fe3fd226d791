package io.sinter.cli.config;

import io.sinter.Internal;
import io.sinter.catalog.CatalogConfig;
import io.sinter.error.SinterException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;

/** The default catalog: JDBC on a SQLite file inside a local warehouse. */
@Internal
public final class EmbeddedCatalog {
  private static final String DEFAULT_WAREHOUSE = "sinter-warehouse";
  private static final String SQLITE = "jdbc:sqlite:";

  /** Without these, a second connection fails at once with SQLITE_BUSY. */
  private static final String SHARING = "?journal_mode=WAL&busy_timeout=30000";

  private EmbeddedCatalog() {}

  /** A catalog in a directory, which is created if need be. */
  public static CatalogConfig in(Path warehouse) {
    CatalogConfig config =
        complete(Map.of(CatalogProperties.WAREHOUSE_LOCATION, warehouse.toString()));
    prepare(config);
    return config;
  }

  /** The user's catalog, or the embedded one if the properties name none. */
  public static CatalogConfig complete(Map<String, String> given) {
    Map<String, String> properties = new HashMap<>(given);
    if (!new CatalogConfig(given).namesCatalog()) {
      String typed = given.getOrDefault(CatalogProperties.WAREHOUSE_LOCATION, DEFAULT_WAREHOUSE);
      if (typed.contains(":/") && !typed.startsWith("file:")) {
        throw SinterException.badInput(
            "The embedded catalog needs a local warehouse. For another, also give catalog-type and uri.");
      }
      Path warehouse =
          Path.of(StringUtils.removeStart(typed, "file:")).toAbsolutePath().normalize();
      properties.put(CatalogProperties.WAREHOUSE_LOCATION, warehouse.toString());
      properties.put(CatalogProperties.URI, SQLITE + warehouse.resolve("catalog.db"));
    }
    String uri = properties.getOrDefault(CatalogProperties.URI, "");
    if (uri.startsWith("jdbc:") && !properties.containsKey(CatalogConfig.TYPE)) {
      properties.putIfAbsent(CatalogProperties.CATALOG_IMPL, CatalogUtil.ICEBERG_CATALOG_JDBC);
    }
    if (uri.startsWith(SQLITE) && !uri.contains("?")) {
      properties.put(CatalogProperties.URI, uri + SHARING);
    }
    return new CatalogConfig(properties);
  }

  /** The catalog's SQLite file, if it has one and that does not exist yet. */
  public static Optional<Path> missingFile(CatalogConfig config) {
    String uri = config.properties().getOrDefault(CatalogProperties.URI, "");
    String file = StringUtils.removeStart(StringUtils.substringBefore(uri, "?"), SQLITE);
    return uri.startsWith(SQLITE) && !file.contains(":")
        ? Optional.of(Path.of(file).toAbsolutePath()).filter(Files::notExists)
        : Optional.empty();
  }

  /** For commands that may create the first table: SQLite makes its file, but no directory. */
  public static void prepare(CatalogConfig config) {
    try {
      Optional<Path> directory = missingFile(config).map(Path::getParent);
      if (directory.isPresent()) {
        Files.createDirectories(directory.get());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
