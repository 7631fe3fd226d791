package io.sinter.upkeep.vacuum;

import io.sinter.Internal;
import io.sinter.upkeep.retention.HistoryHold;
import io.sinter.upkeep.retention.SnapshotRetention;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Tells for whom a vacuum keeps snapshots past its retention, besides tags and branches. */
@Internal
public final class SnapshotHolders {
  private SnapshotHolders() {}

  /** The snapshots of each streaming writer and kind of statistics, by its name, by default. */
  public static Map<String, Set<Long>> of(TableMetadata table, Instant now) {
    Instant endOfTime = Instant.ofEpochMilli(Long.MAX_VALUE);
    SnapshotRetention shortest =
        new SnapshotRetention(
            now, endOfTime, false, 1, now.minus(SnapshotExpiry.WRITER_RETENTION), Set.of());
    Map<String, Set<Long>> holders = new TreeMap<>();
    for (HistoryHold hold : shortest.decide(table).holds()) {
      Set<Long> ids = holders.computeIfAbsent(hold.holder(), name -> new HashSet<>());
      hold.chain().stream().map(Snapshot::snapshotId).forEach(ids::add);
    }
    return holders;
  }
}
