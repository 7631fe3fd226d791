package io.sinter.catalog;

import io.sinter.Internal;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;

/** Where the properties of a table's namespaces come from. */
@Internal
public interface NamespaceProperties {
  NamespaceProperties NONE = namespace -> Map.of();

  Map<String, String> of(Namespace namespace);

  /** None if the catalog has no such thing, or will not show it to these credentials. */
  static Map<String, String> read(Catalog catalog, Namespace namespace) {
    try {
      return catalog instanceof SupportsNamespaces namespaces
          ? namespaces.loadNamespaceMetadata(namespace)
          : Map.of();
    } catch (NoSuchNamespaceException
        | ForbiddenException
        | BadRequestException
        | UnsupportedOperationException e) {
      return Map.of();
    }
  }

  /** Asks this source about each namespace once. */
  default NamespaceProperties remembered() {
    Map<Namespace, Map<String, String>> known = new ConcurrentHashMap<>();
    return namespace -> known.computeIfAbsent(namespace, this::of);
  }
}
