package io.sinter.commit;

import io.sinter.catalog.TableView;
import io.sinter.snapshot.IndexedDeletes;
import io.sinter.snapshot.IndexedFile;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.Partition;
import io.sinter.snapshot.SnapshotIndex;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.Snapshot;

/**
 * The part of a table that a commit looks at: the tasks' inputs, the deletes of their partitions,
 * and the deletes that dangle at the plan's snapshot. It is fixed at that snapshot, so however much
 * others write meanwhile, an attempt loads little.
 *
 * <p>A commit drops only deletes that the plan's snapshot had. For each of those in scope, so is
 * every data file that it may apply to, at whatever head.
 */
final class CommitScope {
  private final ManifestCache manifests;
  private final Set<String> inputs;
  private final Set<Long> dataFiles;
  private final Set<Partition> partitions;
  private final Predicate<IndexedFile> underDeletes;
  private final LiveFiles source;

  /**
   * Reads the plan's snapshot.
   *
   * @param inputs of all the plan's tasks so far, since one commit retires what an earlier freed
   */
  CommitScope(TableView table, Snapshot source, Set<String> inputs, ManifestCache manifests) {
    Set<Long> named = IndexedFile.hashes(inputs);
    SnapshotIndex index = manifests.index(table, source, file -> named.contains(file.dataFile()));
    IndexedDeletes deletes = new IndexedDeletes(index);
    this.manifests = manifests;
    this.inputs = inputs;
    this.partitions = index.partitionsOf(named);
    partitions.addAll(deletes.danglingPartitions());
    this.dataFiles = deletes.danglingTargets();
    dataFiles.addAll(named);
    this.underDeletes = deletes.underSharedDeletes(partitions::contains);
    this.source = load(table, index);
  }

  /** The files in scope at the plan's snapshot. */
  LiveFiles source() {
    return source;
  }

  BranchHead head(TableView table, Snapshot snapshot) {
    SnapshotIndex index =
        manifests.index(
            table,
            snapshot,
            file -> dataFiles.contains(file.dataFile()) || underDeletes.test(file));
    return new BranchHead(table, snapshot, index, load(table, index), inputs);
  }

  private LiveFiles load(TableView table, SnapshotIndex index) {
    Set<Long> wanted = new HashSet<>(dataFiles);
    Consumer<IndexedFile> takeIfUnderDeletes =
        file -> {
          if (underDeletes.test(file)) {
            wanted.add(file.dataFile());
          }
        };
    index.forEachData(takeIfUnderDeletes); // guard: scope
    return LiveFiles.of(table, index.load(wanted, partitions::contains));
  }
}
