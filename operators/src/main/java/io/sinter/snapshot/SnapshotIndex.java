package io.sinter.snapshot;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;

/**
 * All the live files of a snapshot in brief. Work looks here for the files that it needs, and then
 * loads the entries of those alone.
 */
@Internal
public final class SnapshotIndex {
  private final TableView table;
  private final ManifestCache cache;
  private final List<ManifestFile> manifests;
  private final List<ManifestIndex> indexes;

  SnapshotIndex(
      TableView table,
      ManifestCache cache,
      List<ManifestFile> manifests,
      List<ManifestIndex> indexes) {
    this.table = table;
    this.cache = cache;
    this.manifests = manifests;
    this.indexes = indexes;
  }

  /** Those with live files, and the index of each. */
  public Map<ManifestFile, ManifestIndex> manifests() {
    Map<ManifestFile, ManifestIndex> both = new LinkedHashMap<>();
    for (int i = 0; i < manifests.size(); i++) {
      both.put(manifests.get(i), indexes.get(i));
    }
    return both;
  }

  public Stream<IndexedFile> files() {
    return indexes.stream().flatMap(index -> index.files().stream());
  }

  public void forEachData(Consumer<IndexedFile> action) {
    forEach(ManifestContent.DATA, action);
  }

  public void forEachDelete(Consumer<IndexedFile> action) {
    forEach(ManifestContent.DELETES, action);
  }

  private void forEach(ManifestContent content, Consumer<IndexedFile> action) {
    for (int i = 0; i < indexes.size(); i++) {
      if (manifests.get(i).content() == content) {
        for (IndexedFile file : indexes.get(i).files()) {
          action.accept(file);
        }
      }
    }
  }

  /** The partitions of the data files with these hashes. */
  public Set<Partition> partitionsOf(Set<Long> dataFiles) {
    Set<Partition> partitions = new HashSet<>();
    forEachData(
        file -> {
          if (dataFiles.contains(file.dataFile())) {
            partitions.add(file.partition());
          }
        });
    return partitions;
  }

  /**
   * The data files with these hashes and the deletes that name them, the other deletes of these
   * partitions, and the global ones.
   */
  public ManifestCache.Entries load(Set<Long> dataFiles, Predicate<Partition> partitions) {
    return load(
        file ->
            switch (file.kind()) {
              case DATA, VECTOR, FILE_POSITIONS -> dataFiles.contains(file.dataFile());
              case PARTITION_POSITIONS, PARTITION_EQUALITIES -> partitions.test(file.partition());
              case GLOBAL_EQUALITIES -> true;
            });
  }

  /** Several threads may call the predicate at once. */
  public ManifestCache.Entries load(Predicate<IndexedFile> wanted) {
    return cache.read(table, manifests, wanted);
  }
}
