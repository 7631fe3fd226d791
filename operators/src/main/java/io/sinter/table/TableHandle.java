package io.sinter.table;

import io.sinter.Internal;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.jspecify.annotations.Nullable;

/**
 * One stage's connection to a table. Not thread-safe: catalogs compare a commit's base with what
 * their operations last loaded, so two threads must not share them.
 */
@Internal
public final class TableHandle {
  private final TableName name;
  private final Supplier<TableOperations> loader;
  private @Nullable TableOperations operations;

  public TableHandle(TableName name, Supplier<TableOperations> loader) {
    this.name = name;
    this.loader = loader;
  }

  public TableName name() {
    return name;
  }

  /** The table as it is now, for one catalog call. */
  public TableView refresh() {
    TableOperations ops = operations;
    TableMetadata metadata = ops == null ? null : tryRefresh(ops);
    if (ops == null || metadata == null) {
      operations = null;
      ops = loader.get();
      metadata = ops.current();
      operations = ops;
    }
    return new TableView(name, metadata, ops.io(), ops.locationProvider());
  }

  private static @Nullable TableMetadata tryRefresh(TableOperations ops) {
    try {
      return ops.refresh();
    } catch (RuntimeException e) {
      // Dropped, created anew or out of reach: loading it again tells which.
      return null;
    }
  }

  /** The operations behind the last {@link #refresh}, to commit against what it returned. */
  public TableOperations operations() {
    if (operations == null) {
      throw new IllegalStateException("Table " + name + " is not loaded");
    }
    return operations;
  }
}
