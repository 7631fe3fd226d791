package io.sinter.upkeep.vacuum;

import io.sinter.catalog.TableView;
import io.sinter.upkeep.files.RawManifests;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Finds the partition specs and schemas that an expiry leaves unused. */
final class UnusedMetadata {
  private UnusedMetadata() {}

  static void remove(TableView table, List<Snapshot> kept, TableMetadata.Builder builder) {
    TableMetadata metadata = table.metadata();
    Set<Integer> specs = new HashSet<>(metadata.specsById().keySet());
    Set<Integer> schemas = new HashSet<>(metadata.schemasById().keySet());
    specs.remove(metadata.defaultSpecId());
    schemas.remove(metadata.currentSchemaId());
    for (Snapshot snapshot : kept) {
      schemas.remove(snapshot.schemaId());
      for (ManifestFile manifest : RawManifests.list(table.io(), snapshot)) {
        specs.remove(manifest.partitionSpecId());
        if (manifest.content() == ManifestContent.DELETES) {
          // An equality delete on a dropped column can be read only through an old schema.
          schemas.clear();
        }
      }
    }
    if (!specs.isEmpty()) {
      new MetadataUpdate.RemovePartitionSpecs(specs).applyTo(builder);
    }
    if (!schemas.isEmpty()) {
      new MetadataUpdate.RemoveSchemas(schemas).applyTo(builder);
    }
  }
}
