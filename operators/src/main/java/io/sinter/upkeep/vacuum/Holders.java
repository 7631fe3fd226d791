package io.sinter.upkeep.vacuum;

import io.sinter.Internal;
import io.sinter.upkeep.retention.Hold;
import io.sinter.upkeep.retention.Retention;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Tells for whom a vacuum keeps snapshots past its retention, besides tags and branches. */
@Internal
public final class Holders {
  private Holders() {}

  /** The snapshots of each streaming writer and kind of statistics, by its name, by default. */
  public static Map<String, Set<Long>> of(TableMetadata table, Instant now) {
    Instant endOfTime = Instant.ofEpochMilli(Long.MAX_VALUE);
    Retention shortest =
        new Retention(now, endOfTime, false, 1, now.minus(Expiry.WRITER_RETENTION), Set.of());
    Map<String, Set<Long>> holders = new TreeMap<>();
    for (Hold hold : shortest.judge(table).holds()) {
      Set<Long> ids = holders.computeIfAbsent(hold.holder(), name -> new HashSet<>());
      hold.chain().stream().map(Snapshot::snapshotId).forEach(ids::add);
    }
    return holders;
  }
}
