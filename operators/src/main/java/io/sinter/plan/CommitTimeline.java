package io.sinter.plan;

import io.sinter.Internal;
import io.sinter.snapshot.LiveFiles;
import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.ContentFile;

/**
 * When files were committed, as far as the retained snapshots tell.
 *
 * @param times the time of each sequence number; on a v1 table, that of the last foreign commit
 * @param ours the sequence numbers of Sinter's own commits
 */
@Internal
public record CommitTimeline(NavigableMap<Long, Instant> times, Set<Long> ours) {
  /** Since when the file has had its effect. If that snapshot has expired, the next one's time. */
  Instant effectiveSince(ContentFile<?> file) {
    return at(LiveFiles.sequence(file));
  }

  /** When another writer added the file; the epoch if Sinter did. */
  Instant foreignWrite(ContentFile<?> file) {
    return foreignWrite(Objects.requireNonNullElse(file.fileSequenceNumber(), 0L));
  }

  Instant foreignWrite(long fileSequence) {
    return ours.contains(fileSequence) ? Instant.EPOCH : at(fileSequence);
  }

  /** When a sequence number was committed or, if that snapshot has expired, the next one. */
  public Instant at(long sequence) {
    Map.Entry<Long, Instant> entry = times.ceilingEntry(sequence);
    return entry == null ? Instant.EPOCH : entry.getValue();
  }
}
