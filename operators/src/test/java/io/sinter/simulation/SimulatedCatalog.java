package io.sinter.simulation;

import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.UpdateRequirements;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** One table's entry in a catalog. Each client parses the metadata for itself, as real ones do. */
final class SimulatedCatalog {
  /** How a commit is judged. */
  enum Protocol {
    /** It must be based on the current metadata, as in a JDBC, Hive or Glue catalog. */
    SWAP,
    /** Its changes are replayed on newer metadata if the branch has not moved, as over REST. */
    REPLAY
  }

  private static final String PROPERTIES = "\"properties\":{";
  private static final String NO_MERGING = "\"commit.manifest-merge.enabled\":\"false\",";

  private final FileIO store;
  private final Protocol protocol;
  private TableMetadata current;
  private String json;
  private int version;
  private long snapshotIds;

  SimulatedCatalog(FileIO store, Protocol protocol, TableMetadata first) {
    this.store = store;
    this.protocol = protocol;
    replace(first);
  }

  TableMetadata current() {
    return current;
  }

  /** Stores the metadata unconditionally. */
  void replace(TableMetadata metadata) {
    json = TableMetadataParser.toJson(metadata).replace(NO_MERGING, "");
    current =
        TableMetadataParser.fromJson(
            metadata.location() + "/metadata/v" + ++version + ".metadata.json", json);
  }

  private String withoutMerging() {
    return json.replace(PROPERTIES, PROPERTIES + NO_MERGING);
  }

  private void commit(TableMetadata base, TableMetadata updated) {
    if (base.metadataFileLocation().equals(current.metadataFileLocation())) {
      replace(updated);
    } else if (protocol == Protocol.SWAP) {
      throw new CommitFailedException("The table has changed");
    } else {
      UpdateRequirements.forUpdateTable(base, updated.changes())
          .forEach(requirement -> requirement.validate(current));
      TableMetadata.Builder replayed = TableMetadata.buildFrom(current);
      updated.changes().forEach(change -> change.applyTo(replayed));
      replace(replayed.build());
    }
  }

  TableOperations connect() {
    return new Client(false);
  }

  /**
   * For neighbours. Iceberg renumbers rows when it merges manifests on v3, which must not be taken
   * for Sinter's doing, so this client is told that merging is off.
   */
  TableOperations connectCarefully() {
    return new Client(true);
  }

  private final class Client implements TableOperations {
    private final boolean careful;
    private TableMetadata seen;

    Client(boolean careful) {
      this.careful = careful;
    }

    @Override
    public TableMetadata current() {
      return seen == null ? refresh() : seen;
    }

    @Override
    public TableMetadata refresh() {
      String location = current.metadataFileLocation();
      if (seen == null || !seen.metadataFileLocation().equals(location)) {
        boolean masked = careful && current.formatVersion() >= 3;
        seen = TableMetadataParser.fromJson(location, masked ? withoutMerging() : json);
      }
      return seen;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata updated) {
      SimulatedCatalog.this.commit(base, updated);
      seen = null;
    }

    @Override
    public FileIO io() {
      return store;
    }

    @Override
    public String metadataFileLocation(String fileName) {
      return current.location() + "/metadata/" + fileName;
    }

    @Override
    public LocationProvider locationProvider() {
      return LocationProviders.locationsFor(current.location(), current.properties());
    }

    @Override
    public long newSnapshotId() {
      return ++snapshotIds;
    }
  }
}
