package io.sinter.table;

import io.sinter.Internal;
import io.sinter.table.SinterException.Code;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.hadoop.HadoopTables;
import org.jspecify.annotations.Nullable;

/** Finds and loads tables. It connects to the catalog on first use. Thread-safe. */
@Internal
public final class Tables implements Closeable {
  private static final Set<String> ATOMIC_RENAME = Set.of("hdfs", "viewfs");

  private final CatalogConfig config;
  private final Configuration hadoop;
  private @Nullable Catalog catalog;

  public Tables(CatalogConfig config) {
    this.config = config;
    this.hadoop = config.hadoop();
  }

  public CatalogConfig config() {
    return config;
  }

  public synchronized Catalog catalog() {
    if (catalog == null) {
      try {
        catalog = config.open(hadoop);
      } catch (SinterException e) {
        throw e;
      } catch (RuntimeException | LinkageError e) {
        throw unreachable(e);
      }
    }
    return catalog;
  }

  /** The table, freshly loaded, with operations that nobody else holds. */
  public BaseTable load(TableName name) {
    Catalog source = name.isPath() ? null : catalog();
    Table table;
    try {
      table =
          source == null
              ? new HadoopTables(hadoop).load(name.text())
              : source.loadTable(name.identifier());
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      refuseDelta(name);
      String where = name.isPath() ? "no Iceberg metadata is there" : "it is not in " + config;
      throw new SinterException(Code.TABLE_NOT_FOUND, "Cannot find table " + name + ": " + where);
    } catch (RuntimeException e) {
      throw failure(Code.FAILED, "Cannot load table " + name, e);
    }
    if (table instanceof BaseTable base) {
      return base;
    }
    throw SinterException.badInput("Cannot maintain " + name + ": it is a metadata table");
  }

  /** Refuses the directory of a Delta Lake table by name, rather than as an empty one. */
  public void refuseDelta(TableName name) {
    boolean isDelta;
    try {
      Path log = name.isPath() ? new Path(name.text(), "_delta_log") : null;
      isDelta = log != null && log.getFileSystem(hadoop).exists(log);
    } catch (IOException cannotTell) {
      return;
    }
    if (isDelta) {
      throw new SinterException(
          Code.UNSUPPORTED_TABLE,
          "Cannot maintain "
              + name
              + ": it is a Delta Lake table, and Sinter keeps only Iceberg tables");
    }
  }

  /** A handle for one thread at a time. */
  public TableHandle handle(TableName name) {
    return new TableHandle(name, () -> operations(name), this);
  }

  private TableOperations operations(TableName name) {
    return load(name).operations();
  }

  /** The tables that a name or pattern stands for. A plain name costs no catalog call. */
  public List<TableName> matching(TableName pattern) {
    if (!pattern.isPattern()) {
      return List.of(pattern);
    }
    Catalog source = catalog();
    Namespace namespace = pattern.identifier().namespace();
    List<TableName> found = new ArrayList<>();
    try {
      if (namespace.isEmpty() || namespace.toString().contains("*")) {
        listBelow(source, Namespace.empty(), found);
      } else {
        list(source, namespace, found);
      }
    } catch (RuntimeException e) {
      throw unreachable(e);
    }
    return found.stream().filter(pattern::matches).distinct().toList();
  }

  private static void listBelow(Catalog source, Namespace parent, List<TableName> found) {
    if (source instanceof SupportsNamespaces namespaces) {
      for (Namespace child : namespaces.listNamespaces(parent)) {
        list(source, child, found);
        listBelow(source, child, found);
      }
    }
  }

  private static void list(Catalog source, Namespace namespace, List<TableName> found) {
    try {
      source.listTables(namespace).forEach(table -> found.add(TableName.of(table)));
    } catch (NoSuchNamespaceException notYetCreated) {
      // A pattern may name a database that comes later.
    }
  }

  /**
   * Refuses a table whose commits cannot be atomic.
   *
   * @return a warning if they are atomic only among the writers of one process
   */
  public Optional<String> checkAtomicCommits(TableName name, String location) {
    if (!name.isPath() && !config.isHadoop()) {
      return Optional.empty();
    }
    String scheme = new Path(location).toUri().getScheme();
    if (scheme == null) {
      scheme = new Path(hadoop.get("fs.defaultFS", "file:///")).toUri().getScheme();
    }
    if (scheme == null || scheme.equals("file")) {
      return Optional.of(
          name
              + " is a path-based table on a local disk, where a commit is not atomic between"
              + " processes. Use a catalog if others write to it.");
    }
    if (ATOMIC_RENAME.contains(scheme)) {
      return Optional.empty();
    }
    throw new SinterException(
        Code.UNSUPPORTED_TABLE,
        ("Cannot write to %s: a path-based table commits by renaming a file, which is not atomic"
                + " on %s. Register the table in a catalog.")
            .formatted(name, scheme));
  }

  private SinterException unreachable(Throwable cause) {
    return failure(Code.CATALOG_UNREACHABLE, "Cannot reach " + config, cause);
  }

  /** The cause is not attached, because its messages may quote a URI with a password. */
  private SinterException failure(Code code, String what, Throwable cause) {
    return new SinterException(code, what + ": " + config.describe(cause).message());
  }

  @Override
  public synchronized void close() {
    if (catalog instanceof Closeable closeable) {
      try {
        closeable.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
