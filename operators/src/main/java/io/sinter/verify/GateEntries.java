package io.sinter.verify;

import io.sinter.Internal;
import io.sinter.snapshot.IndexedFile;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.Partition;
import io.sinter.snapshot.SnapshotIndex;
import java.util.Collection;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Chooses the manifest entries that the gate judges by. It does not take those of a task or a
 * commit, or it would miss whatever delete they had missed.
 */
@Internal
public final class GateEntries {
  private GateEntries() {}

  /** The data files at these locations, and no fewer deletes than apply to them. */
  public static ManifestCache.Entries of(SnapshotIndex snapshot, Collection<String> locations) {
    Set<Long> inputs = IndexedFile.hashes(locations);
    Set<Partition> partitions =
        snapshot.load(file -> file.isData() && inputs.contains(file.dataFile())).data().stream()
            .map(Partition::of)
            .collect(Collectors.toSet());
    // A global delete is of an unpartitioned spec, and so has no partition values.
    return snapshot.load(
        file ->
            file.dataFile() == 0
                ? file.partition().values().isEmpty() || partitions.contains(file.partition())
                : inputs.contains(file.dataFile()));
  }
}
