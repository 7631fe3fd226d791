package io.sinter.commit;

import io.sinter.catalog.TableView;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.SnapshotIndex;
import io.sinter.task.Candidate;
import io.sinter.verify.GateEntries;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/** The snapshot that an attempt builds on. */
final class BranchHead {
  private final TableView table;
  private final Snapshot snapshot;
  private final SnapshotIndex index;
  private final LiveFiles files;
  private final Set<String> inputs;
  private ManifestCache.@Nullable Entries entries;

  BranchHead(
      TableView table,
      Snapshot snapshot,
      SnapshotIndex index,
      LiveFiles files,
      Set<String> inputs) {
    this.table = table;
    this.snapshot = snapshot;
    this.index = index;
    this.files = files;
    this.inputs = inputs;
  }

  TableView table() {
    return table;
  }

  Snapshot snapshot() {
    return snapshot;
  }

  SnapshotIndex index() {
    return index;
  }

  /** Those within the {@link CommitScope}. */
  LiveFiles files() {
    return files;
  }

  /** The gate's own choice of entries for the tasks' inputs. */
  ManifestCache.Entries entries() {
    if (entries == null) {
      entries = GateEntries.of(index, inputs);
    }
    return entries;
  }

  /** The files written for an input carry partition values of the types that the worker saw. */
  boolean acceptsPartitionOf(Candidate candidate, DataFile input) {
    return acceptsPartitions(table, candidate, table.spec(input));
  }

  static boolean acceptsPartitions(TableView table, Candidate candidate, PartitionSpec spec) {
    Schema used = table.metadata().schemasById().get(candidate.schemaId());
    Schema now = table.metadata().schema();
    return used != null
        && spec.fields().stream()
            .map(PartitionField::sourceId)
            .allMatch(id -> Objects.equals(used.findType(id), now.findType(id)));
  }
}
