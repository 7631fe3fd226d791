package io.sinter.catalog;

import io.sinter.Internal;
import io.sinter.delta.DeltaTables;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;

/** The tables that a pattern matches. A namespace that cannot be listed hides only its own. */
@Internal
public final class TableListing {
  private final CatalogConnection connection;
  private final CatalogConfig config;
  private final TableName pattern;
  private final Namespace root;
  private final Set<TableName> found = new LinkedHashSet<>();
  private final Map<Namespace, Problem> failures = new LinkedHashMap<>();

  private TableListing(CatalogConnection connection, CatalogConfig config, TableName pattern) {
    this.connection = connection;
    this.config = config;
    this.pattern = pattern;
    Namespace named =
        pattern.isPattern() && !pattern.isPath()
            ? pattern.identifier().namespace()
            : Namespace.empty();
    this.root = named.toString().contains("*") ? Namespace.empty() : named;
  }

  /** A plain name costs no catalog call. */
  static TableListing of(
      CatalogConnection connection, CatalogConfig config, DeltaTables stores, TableName pattern) {
    TableListing listing = new TableListing(connection, config, pattern);
    if (!pattern.isPattern()) {
      listing.found.add(pattern);
    } else if (pattern.isPath()) {
      listing.listDirectories(stores);
    } else if (listing.root.isEmpty()) {
      listing.listBelow(listing.root);
    } else {
      listing.list(listing.root);
    }
    return listing;
  }

  public List<TableName> tables() {
    return List.copyOf(found);
  }

  /** A line for each namespace that could not be listed. */
  public List<String> warnings() {
    List<String> lines = new ArrayList<>();
    failures.forEach(
        (namespace, problem) ->
            lines.add(
                "Cannot list %s: %s"
                    .formatted(
                        namespace.isEmpty() ? everything() : "namespace " + namespace,
                        problem.message())));
    return lines;
  }

  /** Whether the table was found, or would not have been if it were there. */
  public boolean mayInclude(TableName table) {
    return found.contains(table)
        || (pattern.isPattern()
            && table.isPath() == pattern.isPath()
            && failures.keySet().stream()
                .anyMatch(namespace -> table.isPath() || isIn(table, namespace))
            && pattern.matches(table));
  }

  private static boolean isIn(TableName table, Namespace namespace) {
    String[] levels = table.identifier().namespace().levels();
    return Arrays.equals(Arrays.copyOf(levels, namespace.length()), namespace.levels());
  }

  /** Throws if nothing at all could be listed. */
  public void check() {
    Problem problem = failures.get(root);
    if (problem != null) {
      throw problem.code() == SinterException.Code.FAILED
          ? new SinterException(SinterException.Code.CATALOG_UNREACHABLE, warnings().get(0))
          : problem.toException();
    }
  }

  private String everything() {
    return pattern.isPath() ? pattern.text() : config.toString();
  }

  private void listDirectories(DeltaTables stores) {
    try {
      found.addAll(DirectoryPattern.tables(pattern, stores));
    } catch (Throwable e) {
      failures.put(root, config.describe(e));
    }
  }

  private void listBelow(Namespace parent) {
    for (Namespace child : children(parent)) {
      // A REST catalog without nested namespaces may answer with the top level, whatever is asked.
      if (child.length() > parent.length()) {
        list(child);
        listBelow(child);
      }
    }
  }

  private List<Namespace> children(Namespace parent) {
    return ask(
        parent,
        catalog ->
            catalog instanceof SupportsNamespaces all ? all.listNamespaces(parent) : List.of());
  }

  private void list(Namespace namespace) {
    List<TableIdentifier> tables =
        new ArrayList<>(ask(namespace, catalog -> catalog.listTables(namespace)));
    if (!config.isHadoop() && !failures.containsKey(namespace)) {
      tables.addAll(
          ask(
              namespace,
              catalog ->
                  DeltaRegistrations.all(namespace, NamespaceProperties.read(catalog, namespace))));
    }
    tables.stream().map(TableName::of).filter(pattern::matches).forEach(found::add);
  }

  private <T> List<T> ask(Namespace namespace, Function<Catalog, List<T>> call) {
    try {
      return connection.read(call);
    } catch (Throwable e) {
      // A pattern may name a database that comes later, and one may have just been dropped.
      if (!(e instanceof NoSuchNamespaceException) || namespace.isEmpty()) {
        failures.putIfAbsent(namespace, config.describe(e));
      }
      return List.of();
    }
  }
}
