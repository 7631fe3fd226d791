package io.sinter.benchmark;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/** How long readers met each equality delete file, by the times of the snapshots. */
final class DeleteLifetimes {
  /** Not a path, because a copy at the same sequence number is the same delete to a reader. */
  private record Delete(long sequenceNumber, String partition) {}

  private record Life(long bornMillis, long millis, boolean ended) {}

  private final Table table;
  private final Map<String, Set<Delete>> byManifest = new HashMap<>();
  private final List<Life> lives = new ArrayList<>();

  /** A delete that is still there counts with its age at the given end. */
  DeleteLifetimes(Table table, long afterSnapshotId, long endMillis) throws IOException {
    this.table = table;
    Map<Delete, Long> born = new HashMap<>();
    for (Snapshot snapshot : Tables.snapshotsAfter(table, afterSnapshotId)) {
      Set<Delete> live = live(snapshot);
      long now = snapshot.timestampMillis();
      born.forEach(
          (delete, since) -> {
            if (!live.contains(delete)) {
              lives.add(new Life(since, now - since, true));
            }
          });
      born.keySet().retainAll(live);
      live.forEach(delete -> born.putIfAbsent(delete, now));
    }
    born.values().forEach(since -> lives.add(new Life(since, endMillis - since, false)));
  }

  /** Of the deletes that were committed within a span of time. */
  String describe(long fromMillis, long toMillis) {
    List<Life> chosen =
        lives.stream()
            .filter(life -> life.bornMillis() >= fromMillis && life.bornMillis() <= toMillis)
            .toList();
    long[] sorted = chosen.stream().mapToLong(Life::millis).sorted().toArray();
    return sorted.length == 0
        ? "no equality delete"
        : String.format(
            Locale.ROOT,
            "%d equality deletes lived %.1f s at the median, %.1f s at the 95th percentile and %.1f s at most; %d never went",
            sorted.length,
            percentile(sorted, 50),
            percentile(sorted, 95),
            percentile(sorted, 100),
            chosen.stream().filter(life -> !life.ended()).count());
  }

  static double percentile(long[] sortedMillis, int percent) {
    return sortedMillis[(sortedMillis.length * percent + 99) / 100 - 1] / 1e3;
  }

  private Set<Delete> live(Snapshot snapshot) throws IOException {
    Set<Delete> live = new HashSet<>();
    for (ManifestFile manifest : snapshot.deleteManifests(table.io())) {
      Set<Delete> listed = byManifest.get(manifest.path());
      if (listed == null) {
        listed = read(manifest);
        byManifest.put(manifest.path(), listed);
      }
      live.addAll(listed);
    }
    return live;
  }

  private Set<Delete> read(ManifestFile manifest) throws IOException {
    Set<Delete> listed = new HashSet<>();
    try (ManifestReader<DeleteFile> files =
        ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
      for (DeleteFile file : files) {
        if (file.content() == FileContent.EQUALITY_DELETES) {
          listed.add(
              new Delete(
                  file.dataSequenceNumber(), table.spec().partitionToPath(file.partition())));
        }
      }
    }
    return listed;
  }
}
