package io.sinter.testing;

import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** A connection to a table in which a test decides whether a commit lands, and what it reports. */
public final class HookedOperations implements TableOperations {
  /** Stands between a client and its catalog. */
  public interface Hook {
    /** Runs in place of a commit. Running {@code swap}, now or later, sends it to the catalog. */
    void commit(TableMetadata updated, Runnable swap);

    /** Runs once the catalog has answered a refresh, and before the client has the answer. */
    default void refreshed() {}
  }

  private final TableOperations operations;
  private final FileIO io;
  private final Hook hook;

  public HookedOperations(TableOperations operations, HookedIO.Hook storage, Hook hook) {
    this.operations = operations;
    this.io = new HookedIO(operations.io(), storage);
    this.hook = hook;
  }

  @Override
  public TableMetadata current() {
    return operations.current();
  }

  @Override
  public TableMetadata refresh() {
    TableMetadata metadata = operations.refresh();
    hook.refreshed();
    return metadata;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata updated) {
    hook.commit(updated, () -> operations.commit(base, updated));
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return operations.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return operations.locationProvider();
  }

  @Override
  public long newSnapshotId() {
    return operations.newSnapshotId();
  }
}
