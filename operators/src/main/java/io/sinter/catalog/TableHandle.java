package io.sinter.catalog;

import io.sinter.Internal;
import io.sinter.delta.DeltaOperations;
import io.sinter.delta.replay.DeltaVersion;
import io.sinter.error.Problem;
import io.sinter.io.MeteredIO;
import java.time.Instant;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One stage's connection to a table. Not thread-safe: catalogs compare a commit's base with what
 * their operations last loaded, so two threads must not share them.
 */
@Internal
public final class TableHandle {
  private static final Logger LOG = LoggerFactory.getLogger(TableHandle.class);

  private final @Nullable CatalogTables source;
  private final TableName name;
  private final Supplier<TableOperations> loader;
  private @Nullable TableOperations operations;
  private @Nullable FileIO lastIo;
  private Instant staleAt = Instant.MAX;

  public TableHandle(TableName name, Supplier<TableOperations> loader) {
    this(name, loader, null);
  }

  TableHandle(TableName name, Supplier<TableOperations> loader, @Nullable CatalogTables source) {
    this.source = source;
    this.name = name;
    this.loader = loader;
  }

  public TableName name() {
    return name;
  }

  /** The problem without the catalog's credentials, so that it may be logged or stored. */
  public Problem redact(Problem problem) {
    return source == null ? problem : source.config().describe(problem.toException());
  }

  /** Refuses, or warns of, a table whose catalog cannot commit atomically. */
  public Optional<String> checkAtomicCommits(TableView view) {
    DeltaVersion delta = view.delta();
    if (delta != null) {
      return delta.log().store().checkAtomicCommits(name.text());
    }
    return source == null
        ? Optional.empty()
        : source.checkAtomicCommits(name, view.metadata().location());
  }

  /** The table as it is now, for one catalog call. */
  public TableView refresh() {
    TableOperations ops = operations;
    boolean stale = source != null && source.now().isAfter(staleAt);
    TableMetadata metadata = ops == null || stale ? null : tryRefresh(ops);
    if (ops == null || metadata == null) {
      operations = null;
      ops = loader.get();
      metadata = ops.current();
      operations = ops;
      staleAt = source == null ? Instant.MAX : source.staleAt(name);
    }
    lastIo = ops.io();
    NamespaceProperties namespaces =
        source == null ? NamespaceProperties.NONE : source::namespaceProperties;
    DeltaVersion delta = ops instanceof DeltaOperations log ? log.version() : null;
    return new TableView(
        name, metadata, ops.io(), ops.locationProvider(), namespaces.remembered(), delta, ops);
  }

  private static @Nullable TableMetadata tryRefresh(TableOperations ops) {
    try {
      return ops.refresh();
    } catch (RuntimeException e) {
      // Dropped, created anew or out of reach: loading it again tells which.
      return null;
    }
  }

  /** Deletes files that were never committed, even if the table has since been dropped. */
  public void discard(Collection<String> locations) {
    if (locations.isEmpty()) {
      return;
    }
    try {
      MeteredIO.discard(lastIo == null ? refresh().io() : lastIo, locations);
    } catch (Throwable unreachable) {
      String why = redact(Problem.of(unreachable)).message();
      LOG.warn("Cannot delete {} unused files: {}", locations.size(), why);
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
