package io.sinter.upkeep.restore;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.commit.loop.MetadataCommit;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.options.TablePolicy;
import io.sinter.snapshot.PublicationGap;
import io.sinter.snapshot.Receipt;
import io.sinter.snapshot.Snapshots;
import io.sinter.text.Figures;
import io.sinter.text.TimeParser;
import io.sinter.upkeep.UpkeepResult;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.files.FileKind;
import io.sinter.upkeep.files.ReachableFiles;
import io.sinter.upkeep.retention.StreamingWriters;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Moves main back, or forward, to a snapshot that the table still has; or the source, which it
 * creates if need be, if the table is published. Moving the head, unlike adding the old files
 * again, keeps their sequence numbers, and voids the compactions in flight.
 */
@Internal
public final class Restore {
  /**
   * What was restored.
   *
   * @param previousSnapshotId restoring this one undoes the move; null if main had no head
   */
  public record Result(
      String table,
      boolean dryRun,
      @Nullable Long previousSnapshotId,
      long snapshotId,
      List<String> warnings)
      implements UpkeepResult {
    @Override
    public String describe() {
      return Objects.equals(previousSnapshotId, snapshotId)
          ? table + ": already at snapshot " + snapshotId
          : "%s: %s from snapshot %s to snapshot %d"
              .formatted(table, dryRun ? "would move" : "moved", previousSnapshotId, snapshotId);
    }
  }

  private Restore() {}

  /**
   * Restores one of a version and a time.
   *
   * @param version a snapshot's id, or the name of a tag or branch
   */
  public static Result run(
      UpkeepTarget target, @Nullable String version, @Nullable String timestamp, boolean dryRun) {
    if ((version == null) == (timestamp == null)) {
      throw SinterException.badInput(
          "Cannot restore " + target.name() + ": give either a version or a timestamp");
    }
    TableView first = target.refresh();
    Instant time = timestamp == null ? Instant.EPOCH : time(timestamp);
    if (time.isAfter(target.clock().instant())) {
      throw SinterException.badInput(
          "Cannot restore %s to %s: that is in the future. Times are in UTC unless they have an offset"
              .formatted(first, time));
    } else if (first.isDelta()) {
      DeltaRestore delta = new DeltaRestore(target, first);
      return delta.run(
          version == null ? delta.atTime(time) : delta.atVersion(version.strip()), dryRun);
    }
    return move(target, first, version, time, dryRun);
  }

  private static Result move(
      UpkeepTarget target,
      TableView first,
      @Nullable String version,
      Instant time,
      boolean dryRun) {
    TablePolicy policy = target.policy(first);
    String branch = policy.upkeepBranch();
    long named = version != null ? atVersion(first, version.strip()) : atTime(first, branch, time);
    long wanted =
        policy.publishTo().isPresent() && head(first, branch) != null
            ? source(first, named)
            : named;
    checkFiles(target, first, wanted);
    TableView table = target.refresh(first);
    Long from = head(table, branch);
    if (!dryRun) {
      target.commit(first, new Move(branch, from, wanted));
    }
    List<String> warnings = warnings(table.metadata(), from, wanted);
    if (policy.publishTo().isPresent()
        && PublicationGap.at(table, policy, table.metadata().snapshot(wanted)).isAhead()) {
      warnings.add(
          "Branch '%s' never goes back: it keeps its rows until the next commit on '%s'"
              .formatted(policy.publishTo().get(), branch));
    }
    return new Result(target.name(), dryRun, from, wanted, warnings);
  }

  /** A publication stands for its source, whose history the streaming writers need. */
  private static long source(TableView table, long snapshotId) {
    long source =
        Receipt.ofPublication(table.metadata().snapshot(snapshotId))
            .map(Receipt::sourceSnapshotId)
            .orElse(snapshotId);
    if (table.metadata().snapshot(source) == null) {
      throw SinterException.badInput(
          "Cannot restore %s to snapshot %d: it was published from snapshot %d, which has expired"
              .formatted(table, snapshotId, source));
    }
    return source;
  }

  private static @Nullable Long head(TableView table, String branch) {
    Snapshot head = table.metadata().ref(branch) == null ? null : table.head(branch);
    return head == null ? null : head.snapshotId();
  }

  private static List<Snapshot> history(TableMetadata table, @Nullable Long head) {
    return Snapshots.history(table, head == null ? null : table.snapshot(head));
  }

  private record Move(String branch, @Nullable Long from, long wanted)
      implements MetadataCommit.Edit {
    @Override
    public @Nullable TableMetadata apply(TableView base) {
      Long head = head(base, branch);
      if (Objects.equals(head, wanted)) {
        return null;
      } else if (!Objects.equals(head, from) || base.metadata().snapshot(wanted) == null) {
        throw new SinterException(
            Code.COMMIT_REJECTED,
            "Cannot restore " + base + ": it changed meanwhile. Stop its writers, then try again");
      }
      return TableMetadata.buildFrom(base.metadata()).setBranchSnapshot(wanted, branch).build();
    }

    /** Others may have written on top of the move since. */
    @Override
    public boolean isIn(TableView table) {
      for (Snapshot each : history(table.metadata(), head(table, branch))) {
        if (each.snapshotId() == wanted || Objects.equals(from, each.snapshotId())) {
          return each.snapshotId() == wanted;
        }
      }
      return false;
    }
  }

  private static long atVersion(TableView table, String version) {
    SnapshotRef ref = table.metadata().ref(version);
    return table.metadata().snapshots().stream()
        .map(Snapshot::snapshotId)
        .filter(id -> String.valueOf(id).equals(version))
        .findAny()
        .or(() -> Optional.ofNullable(ref).map(SnapshotRef::snapshotId))
        .orElseThrow(
            () ->
                SinterException.badInput(
                    "Cannot restore %s: it has no snapshot, tag or branch '%s'. It may have expired"
                        .formatted(table, StringUtils.abbreviate(version, 80))));
  }

  private static Instant time(String text) {
    try {
      return TimeParser.parse(text.strip());
    } catch (DateTimeException e) {
      throw SinterException.badInput(
          "Cannot read timestamp '%s': expected a time such as 2030-01-31 06:00"
              .formatted(StringUtils.abbreviate(text, 80)));
    }
  }

  private static long atTime(TableView table, String branch, Instant time) {
    // Only main has a log of its heads.
    Optional<Long> then =
        branch.equals(SnapshotRef.MAIN_BRANCH)
            ? table.metadata().snapshotLog().stream()
                .filter(entry -> entry.timestampMillis() <= time.toEpochMilli())
                .map(HistoryEntry::snapshotId)
                .reduce((earlier, later) -> later)
            : history(table.metadata(), head(table, branch)).stream()
                .filter(each -> each.timestampMillis() <= time.toEpochMilli())
                .map(Snapshot::snapshotId)
                .findFirst();
    return then.filter(id -> table.metadata().snapshot(id) != null)
        .orElseThrow(
            () ->
                SinterException.badInput(
                    "Cannot restore %s to %s: it has no snapshot that old".formatted(table, time)));
  }

  private static void checkFiles(UpkeepTarget target, TableView table, long snapshotId) {
    ReachableFiles reachable = new ReachableFiles(target);
    reachable.add(table, List.of(table.metadata().snapshot(snapshotId)));
    Set<String> needed = new HashSet<>();
    reachable.forEach(
        (file, kind) -> {
          if (kind != FileKind.STATISTICS) {
            needed.add(file);
          }
        });
    checkExist(target, table, snapshotId, needed);
  }

  static void checkExist(
      UpkeepTarget target, TableView table, long snapshotId, Set<String> needed) {
    List<Supplier<Optional<String>>> checks = new ArrayList<>();
    for (String file : needed) {
      checks.add(() -> Optional.of(file).filter(any -> !table.io().newInputFile(file).exists()));
    }
    List<String> missing =
        target.ioParallelism().all(checks).stream().flatMap(Optional::stream).sorted().toList();
    if (!missing.isEmpty()) {
      throw new SinterException(
          Code.DAMAGED_TABLE,
          "Cannot restore %s to snapshot %d: it lacks %s, such as %s"
              .formatted(table, snapshotId, Figures.count(missing.size(), "file"), missing.get(0)));
    }
  }

  private static List<String> warnings(TableMetadata table, @Nullable Long from, long wanted) {
    Set<Snapshot> undone = new HashSet<>(history(table, from));
    Snapshots.history(table, table.snapshot(wanted)).forEach(undone::remove);
    List<String> warnings = new ArrayList<>();
    if (!undone.isEmpty()) {
      List<String> writers =
          undone.stream()
              .flatMap(each -> StreamingWriters.of(each).stream())
              .map(StreamingWriters.Writer::name)
              .distinct()
              .sorted()
              .toList();
      warnings.add(
          "A streaming writer will not replay the rows that a restore undoes"
              + (writers.isEmpty()
                  ? ""
                  : ". Stop " + String.join(", ", writers) + ", and rewind its source"));
    }
    Integer schemaId = table.snapshot(wanted).schemaId();
    if (schemaId != null && schemaId != table.currentSchemaId()) {
      warnings.add("The schema has changed since that snapshot, and stays as it is now");
    }
    return warnings;
  }
}
