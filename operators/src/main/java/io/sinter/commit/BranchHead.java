package io.sinter.commit;

import io.sinter.catalog.TableView;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.task.Candidate;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;

/** The snapshot that an attempt builds on. */
record BranchHead(
    TableView table, Snapshot snapshot, ManifestCache.Entries entries, LiveFiles files) {
  static BranchHead at(TableView table, Snapshot snapshot, ManifestCache manifests) {
    ManifestCache.Entries entries = manifests.read(table, snapshot);
    LiveFiles files = new LiveFiles(table.specs(), entries.data(), entries.deletes());
    return new BranchHead(table, snapshot, entries, files);
  }

  /** The files written for an input carry partition values of the types that the worker saw. */
  boolean acceptsPartitionOf(Candidate candidate, DataFile input) {
    Schema used = table.metadata().schemasById().get(candidate.schemaId());
    Schema now = table.metadata().schema();
    return used != null
        && table.spec(input).fields().stream()
            .map(PartitionField::sourceId)
            .allMatch(id -> Objects.equals(used.findType(id), now.findType(id)));
  }
}
