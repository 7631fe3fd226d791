package io.sinter.catalog;

import io.sinter.Internal;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.catalog.Namespace;

/** Where the properties of a table's namespaces come from. */
@Internal
public interface NamespaceProperties {
  NamespaceProperties NONE = namespace -> Map.of();

  Map<String, String> of(Namespace namespace);

  /** Asks this source about each namespace once. */
  default NamespaceProperties remembered() {
    Map<Namespace, Map<String, String>> known = new ConcurrentHashMap<>();
    return namespace -> known.computeIfAbsent(namespace, this::of);
  }
}
