package io.sinter.catalog;

import io.sinter.Internal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * How an Iceberg catalog names a Delta table: by a property of its namespace, which is a stored
 * format. An entry of its own would look to other engines like an empty Iceberg table.
 */
@Internal
public final class DeltaRegistrations {
  private static final String PREFIX = "delta-table.";

  private DeltaRegistrations() {}

  /** Its value is the table's directory. */
  public static String key(TableIdentifier table) {
    return PREFIX + table.name();
  }

  static Optional<String> find(TableIdentifier table, Map<String, String> namespaceProperties) {
    return Optional.ofNullable(namespaceProperties.get(key(table)));
  }

  static List<TableIdentifier> all(Namespace namespace, Map<String, String> properties) {
    return properties.keySet().stream()
        .filter(key -> key.startsWith(PREFIX) && key.length() > PREFIX.length())
        .sorted()
        .map(key -> TableIdentifier.of(namespace, key.substring(PREFIX.length())))
        .toList();
  }
}
