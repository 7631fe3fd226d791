package io.sinter.upkeep.restore;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.options.TablePolicy;
import io.sinter.upkeep.UpkeepResult;
import io.sinter.upkeep.UpkeepTarget;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Tags the head as a point to restore to. A tag's name has its time, and is a stored format. Its
 * maximum age is Iceberg's own, so any engine's expiry drops it when that has passed.
 */
@Internal
public final class RecoveryPoints {
  /** Each is in the table's metadata, which every reader loads. */
  private static final int MAX_TAGS = 1000;

  private static final DateTimeFormatter NAME =
      DateTimeFormatter.ofPattern("'sinter-'uuuuMMdd'T'HHmmss'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  /**
   * What was tagged.
   *
   * @param snapshotId null if the table is empty
   */
  public record Result(String table, String tag, @Nullable Long snapshotId)
      implements UpkeepResult {
    @Override
    public String describe() {
      return snapshotId == null
          ? table + ": nothing to tag"
          : "%s: tagged snapshot %d as %s".formatted(table, snapshotId, tag);
    }

    @Override
    public List<String> warnings() {
      return List.of();
    }
  }

  private RecoveryPoints() {}

  /** When the newest of them was made. */
  public static Optional<Instant> lastTime(TableMetadata table, Instant now) {
    return own(table).values().stream().filter(time -> !time.isAfter(now)).max(Instant::compareTo);
  }

  private static Map<String, Instant> own(TableMetadata table) {
    Map<String, Instant> times = new HashMap<>();
    table
        .refs()
        .forEach(
            (name, ref) ->
                timeOf(name).filter(time -> ref.isTag()).ifPresent(time -> times.put(name, time)));
    return times;
  }

  private static Optional<Instant> timeOf(String name) {
    try {
      return Optional.of(NAME.parse(name, Instant::from));
    } catch (DateTimeException someoneElses) {
      return Optional.empty();
    }
  }

  /** Adds a tag, and drops those whose time is up. No snapshot or file goes with them. */
  public static Result add(UpkeepTarget target, TablePolicy policy) {
    Instant now = target.clock().instant();
    String name = NAME.format(now);
    target.commit(target.refresh(), base -> tagged(base, name, policy, now));
    SnapshotRef tag = target.refresh().metadata().ref(name);
    return new Result(target.name(), name, tag == null ? null : tag.snapshotId());
  }

  private static @Nullable TableMetadata tagged(
      TableView base, String name, TablePolicy policy, Instant now) {
    TableMetadata table = base.metadata();
    Snapshot head = base.head(policy.upkeepBranch());
    if (head == null || table.ref(name) != null) {
      return null;
    }
    Set<String> tags = own(table).keySet();
    List<String> expired =
        tags.stream().filter(tag -> isExpired(table, table.ref(tag), now)).toList();
    if (tags.size() - expired.size() >= MAX_TAGS) {
      throw SinterException.badInput(
          "Cannot tag %s: it has %d recovery points. Raise tag-interval, or lower tag-retention"
              .formatted(base, MAX_TAGS));
    }
    // Iceberg counts a tag's age from its snapshot, which on an idle table is old already.
    long maxAge =
        Math.max(0, now.toEpochMilli() - head.timestampMillis()) + policy.tagRetention().toMillis();
    TableMetadata.Builder updated = TableMetadata.buildFrom(table);
    expired.forEach(updated::removeRef);
    return updated
        .setRef(name, SnapshotRef.tagBuilder(head.snapshotId()).maxRefAgeMs(maxAge).build())
        .build();
  }

  private static boolean isExpired(TableMetadata table, SnapshotRef tag, Instant now) {
    return tag.maxRefAgeMs() != null
        && now.toEpochMilli() - table.snapshot(tag.snapshotId()).timestampMillis()
            > tag.maxRefAgeMs();
  }
}
