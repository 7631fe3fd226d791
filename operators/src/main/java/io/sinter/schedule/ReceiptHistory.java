package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.plan.CommitTimeline;
import io.sinter.snapshot.DailySpending;
import io.sinter.snapshot.Receipt;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * What a table's snapshots say of Sinter's past. It is all the memory that survives a restart.
 *
 * @param lastCommit Sinter's newest snapshot but for those of publications, which must not keep
 *     compaction waiting
 * @param firstWriteSince when another writer first committed after that
 */
@Internal
public record ReceiptHistory(
    CommitTimeline timeline,
    DailySpending spent,
    @Nullable Snapshot lastCommit,
    @Nullable Instant firstWriteSince) {
  private static final Comparator<Snapshot> OLDEST_FIRST =
      Comparator.comparingLong(Snapshot::sequenceNumber)
          .thenComparingLong(Snapshot::timestampMillis);

  static ReceiptHistory of(TableMetadata table) {
    NavigableMap<Long, Instant> times = new TreeMap<>();
    Set<Long> ours = new HashSet<>();
    DailySpending spent = DailySpending.NONE;
    Snapshot lastCommit = null;
    Instant firstWrite = null;
    Set<String> publishing = new HashSet<>();
    Map<Long, Receipt> receipts = new HashMap<>();
    for (Snapshot snapshot : table.snapshots()) {
      Receipt.of(snapshot).ifPresent(receipt -> receipts.put(snapshot.snapshotId(), receipt));
    }
    receipts.values().stream()
        .filter(Receipt::isPublication)
        .forEach(receipt -> publishing.add(receipt.planId()));
    for (Snapshot snapshot : table.snapshots().stream().sorted(OLDEST_FIRST).toList()) {
      Instant time = Instant.ofEpochMilli(snapshot.timestampMillis());
      Optional<Receipt> receipt = Optional.ofNullable(receipts.get(snapshot.snapshotId()));
      if (receipt.isPresent()) {
        spent = spent.max(receipt.get().spent());
        if (!publishing.contains(receipt.get().planId())) {
          lastCommit = snapshot;
          firstWrite = null;
        }
      } else if (firstWrite == null) {
        firstWrite = time;
      }
      if (receipt.isEmpty() || snapshot.sequenceNumber() > 0) {
        times.put(snapshot.sequenceNumber(), time);
        receipt.ifPresent(any -> ours.add(snapshot.sequenceNumber()));
      }
    }
    return new ReceiptHistory(new CommitTimeline(times, ours), spent, lastCommit, firstWrite);
  }

  public Optional<Instant> lastCommitTime() {
    return Optional.ofNullable(lastCommit)
        .map(each -> Instant.ofEpochMilli(each.timestampMillis()));
  }
}
