package io.sinter.demo;

import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** A table's operations, on which a rival commits just ahead of the first commit. */
final class RacingOperations implements TableOperations {
  private final TableOperations table;
  private final Runnable rival;
  private boolean overtaken;

  RacingOperations(TableOperations table, Runnable rival) {
    this.table = table;
    this.rival = rival;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    if (!overtaken) {
      overtaken = true;
      rival.run();
    }
    table.commit(base, metadata);
  }

  @Override
  public TableMetadata current() {
    return table.current();
  }

  @Override
  public TableMetadata refresh() {
    return table.refresh();
  }

  @Override
  public FileIO io() {
    return table.io();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return table.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return table.locationProvider();
  }
}
