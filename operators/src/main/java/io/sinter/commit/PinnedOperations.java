package io.sinter.commit;

import io.sinter.Internal;
import io.sinter.table.TableView;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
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
    this.base = base;
  }

  public void pin(TableView newBase) {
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
