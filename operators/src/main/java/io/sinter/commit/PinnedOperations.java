package io.sinter.commit;

import io.sinter.Internal;
import io.sinter.table.Overlap;
import io.sinter.table.TableView;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Shows Iceberg's updates one fixed version of a table. They refresh before they apply, and would
 * otherwise build on a version that nobody validated. Nothing commits through it.
 */
@Internal
public final class PinnedOperations implements TableOperations {
  private final TableOperations real;
  private TableView base;

  public PinnedOperations(TableOperations real, TableView base) {
    this.real = real;
    this.base = forNewUpdates(base);
  }

  /** An update reads these settings as it is made. They are never stored. */
  private static TableView forNewUpdates(TableView table) {
    Map<String, String> overrides = new HashMap<>();
    // Merging manifests renumbers the row ids of the files that it moves.
    overrides.put(TableProperties.MANIFEST_MERGE_ENABLED, "false"); // guard: no-manifest-merge
    // Or on version 1, a manifest that is added whole would be copied.
    overrides.put(TableProperties.SNAPSHOT_ID_INHERITANCE_ENABLED, "true");
    return table.with(TableMetadata.buildFrom(table.metadata()).setProperties(overrides).build());
  }

  /** Writes the manifests of an update that was made on {@link #table}, and commits nothing. */
  public static Snapshot apply(SnapshotUpdate<?> update, Overlap overlap) {
    ExecutorService pool = overlap.newPool();
    try {
      update.scanManifestsWith(pool);
      return update.apply();
    } finally {
      pool.shutdownNow();
    }
  }

  void pin(TableView newBase) {
    this.base = newBase;
  }

  public Table table() {
    return new BaseTable(this, base.name().text());
  }

  @Override
  public TableMetadata current() {
    return base.metadata();
  }

  @Override
  public TableMetadata refresh() {
    return base.metadata();
  }

  @Override
  public void commit(TableMetadata from, TableMetadata to) {
    throw new UnsupportedOperationException("Apply the update, and publish its snapshot");
  }

  @Override
  public FileIO io() {
    return base.io();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return real.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return base.locations();
  }

  @Override
  public long newSnapshotId() {
    return real.newSnapshotId();
  }
}
