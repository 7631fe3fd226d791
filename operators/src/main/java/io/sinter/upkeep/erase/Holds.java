package io.sinter.upkeep.erase;

import io.sinter.options.TablePolicy;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.files.Fingerprints;
import io.sinter.upkeep.files.MetadataFiles;
import io.sinter.upkeep.files.TableFileNames;
import io.sinter.upkeep.vacuum.OrphanFiles;
import io.sinter.upkeep.vacuum.SnapshotHolders;
import io.sinter.upkeep.vacuum.Vacuum;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileInfo;

/** Says for whom the snapshots and files that have some values stay, and until when. */
final class Holds {
  private final TableMetadata table;
  private final StoredValues.Found found;
  private final TablePolicy policy;
  private final Duration retention;
  private final Instant now;
  private final Set<Long> holding;

  Holds(UpkeepTarget target, StoredValues.Found found) {
    this.table = found.table().metadata();
    this.found = found;
    this.policy = target.policy(found.table());
    this.retention = Vacuum.atLeast(policy.vacuumRetention(), found.table());
    this.now = target.clock().instant();
    this.holding = found.snapshots().stream().map(Snapshot::snapshotId).collect(Collectors.toSet());
  }

  /** Those that need someone to act come first. */
  List<ValueHolder> all() {
    List<ValueHolder> holders = new ArrayList<>();
    new TreeMap<>(table.refs())
        .forEach(
            (name, ref) -> {
              if (holding.contains(ref.snapshotId())) {
                holders.add(ref(name, ref));
              }
            });
    SnapshotHolders.of(table, now)
        .forEach(
            (name, ids) -> {
              if (ids.stream().anyMatch(holding::contains)) {
                holders.add(history(name, ids));
              }
            });
    found.strays().forEach(file -> holders.add(file(file)));
    Map<Long, Long> replacedAt = new HashMap<>();
    for (Snapshot snapshot : table.snapshots()) {
      if (snapshot.parentId() != null) {
        replacedAt.merge(snapshot.parentId(), snapshot.timestampMillis(), Math::max);
      }
    }
    for (Snapshot snapshot : found.snapshots()) {
      long last = replacedAt.getOrDefault(snapshot.snapshotId(), snapshot.timestampMillis());
      String id = String.valueOf(snapshot.snapshotId());
      holders.add(
          table.refs().values().stream().anyMatch(ref -> ref.snapshotId() == snapshot.snapshotId())
              ? new ValueHolder("snapshot", id, null, "for as long as a tag or branch points to it")
              : ValueHolder.untilVacuum(
                  "snapshot", id, Instant.ofEpochMilli(last).plus(retention), ""));
    }
    return holders;
  }

  private ValueHolder ref(String name, SnapshotRef ref) {
    String kind = ref.isTag() ? "tag" : "branch";
    if (name.equals(policy.upkeepBranch())) {
      return new ValueHolder(kind, name, null, "until the rows are erased");
    } else if (policy.publishTo().filter(name::equals).isPresent()) {
      return new ValueHolder(kind, name, null, "until its next publication");
    }
    long maxAge =
        Objects.requireNonNullElse(
            ref.maxRefAgeMs(),
            table.propertyAsLong(TableProperties.MAX_REF_AGE_MS, Long.MAX_VALUE));
    Instant made = Instant.ofEpochMilli(table.snapshot(ref.snapshotId()).timestampMillis());
    return maxAge == Long.MAX_VALUE || name.equals(SnapshotRef.MAIN_BRANCH)
        ? new ValueHolder(kind, name, null, "until it is dropped or moved")
        : ValueHolder.untilVacuum(kind, name, made.plusMillis(maxAge), ", unless it is dropped");
  }

  /** The oldest snapshot that is kept for a writer is its last commit. */
  private ValueHolder history(String name, Set<Long> ids) {
    long oldest =
        ids.stream().mapToLong(id -> table.snapshot(id).timestampMillis()).min().orElseThrow();
    Instant until = Instant.ofEpochMilli(oldest).plus(policy.vacuumWriterRetention());
    if (name.equals("publishing")) {
      return new ValueHolder("writer", name, null, "until the first publication");
    }
    return name.startsWith("the newest ")
        ? ValueHolder.untilVacuum("statistics", name, until, ", unless newer ones are computed")
        : ValueHolder.untilVacuum("writer", name, until, ", unless it commits again");
  }

  private ValueHolder file(FileInfo file) {
    String location = file.location();
    String why = found.unreadable().get(location);
    String doubt = why == null ? "" : ". It may not have them, but there is no telling: " + why;
    if (MetadataFiles.of(table).stream()
        .anyMatch(each -> Fingerprints.ofPath(each) == Fingerprints.ofPath(location))) {
      return new ValueHolder(
          "file",
          location,
          null,
          "until later commits push it out of the metadata log, and a vacuum follows" + doubt);
    } else if (!new TableFileNames(table).contains(location)) {
      return new ValueHolder(
          "file", location, null, "until you delete it, since no vacuum will" + doubt);
    }
    Duration age = ObjectUtils.max(retention, OrphanFiles.SAFE_AGE);
    return ValueHolder.untilVacuum(
        "file", location, Instant.ofEpochMilli(file.createdAtMillis()).plus(age), doubt);
  }
}
