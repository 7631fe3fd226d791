package io.sinter.upkeep.vacuum;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.io.PackedList;
import io.sinter.options.TablePolicy;
import io.sinter.snapshot.PublicationGap;
import io.sinter.text.Figures;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.files.FileDeleter;
import io.sinter.upkeep.files.FileKind;
import io.sinter.upkeep.files.ReachableFiles;
import io.sinter.upkeep.files.TableLocations;
import io.sinter.upkeep.retention.SnapshotRetention;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/**
 * Expires snapshots, then deletes the files that only they needed. For one run.
 *
 * <p>Iceberg's own clean-up is not used: it trusts the entries marked as deleted, and so removes a
 * Puffin file that still holds a live vector, or a data file that was added again.
 */
@Internal
public final class SnapshotExpiry {
  /** How long a stopped streaming writer can be restored, unless the caller says otherwise. */
  public static final Duration WRITER_RETENTION = Duration.ofDays(30);

  /**
   * What was expired and deleted.
   *
   * @param refs tags and branches that were past their own maximum age
   * @param files the deleted files of each kind
   */
  public record Result(
      List<Long> snapshots,
      List<String> refs,
      Map<FileKind, List<String>> files,
      List<String> warnings) {
    public int count(FileKind kind) {
      return files.getOrDefault(kind, List.of()).size();
    }

    List<String> locations() {
      List<String> all = new PackedList<>();
      files.values().forEach(all::addAll);
      return all;
    }

    int total() {
      return files.values().stream().mapToInt(List::size).sum();
    }

    private Result withFilesLeft() {
      List<String> all = new ArrayList<>(warnings);
      all.add(FileDeleter.leftToStore(total(), "unused file"));
      return new Result(snapshots, refs, Map.of(), all);
    }
  }

  private final UpkeepTarget target;
  private final ReachableFiles retainedFiles;
  private final ReachableFiles expiredFiles;
  private final Set<Long> explicitIds = new HashSet<>();
  private final Set<Long> expired = new LinkedHashSet<>();
  private final Set<String> agedRefs = new TreeSet<>();
  private final Instant now;
  private @Nullable Instant cutoff;
  private @Nullable Integer minSnapshots;
  private boolean keepsHeadAtCutoff;
  private boolean cleansMetadata;
  private Duration writerRetention = WRITER_RETENTION;
  private FileDeleter fileDeleter = FileDeleter.STORE;
  private List<String> holdWarnings = List.of();

  public SnapshotExpiry(UpkeepTarget target) {
    this.target = target;
    this.now = target.clock().instant();
    this.retainedFiles = new ReachableFiles(target);
    this.expiredFiles = retainedFiles.newRemainder();
  }

  /** Unset, the table's {@code history.expire.max-snapshot-age-ms} decides. */
  public SnapshotExpiry olderThan(Instant time) {
    this.cutoff = time;
    return this;
  }

  /** Also keeps the snapshot that was current at that time, on which a plan may be running. */
  SnapshotExpiry keepHeadAtCutoff() {
    this.keepsHeadAtCutoff = true;
    return this;
  }

  /** Unset, the table's {@code history.expire.min-snapshots-to-keep}. */
  public SnapshotExpiry retainLast(int snapshots) {
    if (snapshots < 1) {
      throw SinterException.badInput("Cannot retain " + snapshots + " snapshots: the least is 1");
    }
    this.minSnapshots = snapshots;
    return this;
  }

  /** Expires this one whatever its age. It is refused if a ref or a writer needs it. */
  public SnapshotExpiry expire(long snapshotId) {
    explicitIds.add(snapshotId);
    return this;
  }

  SnapshotExpiry retainWriters(Duration retention) {
    this.writerRetention = retention;
    return this;
  }

  /** Also removes the partition specs and schemas that no remaining snapshot needs. */
  public SnapshotExpiry cleanMetadata(boolean clean) {
    this.cleansMetadata = clean;
    return this;
  }

  public SnapshotExpiry deleteWith(FileDeleter newFileDeleter) {
    this.fileDeleter = newFileDeleter;
    return this;
  }

  /** What {@link #run} would do. It changes nothing. */
  Result plan() {
    TableView table = target.refresh();
    TableLocations tableLocations = new TableLocations(table);
    SnapshotRetention.Decision decision = collectFiles(table);
    return result(tableLocations, ids(decision.expired()), decision.agedRefs());
  }

  public Result run() {
    TableView first = target.refresh();
    TableLocations tableLocations = new TableLocations(first);
    // The long reading comes first, so that little time passes between a refresh and its commit.
    collectFiles(first);
    target.commit(first, this::edit);
    TableView after = target.refresh(first);
    if (first.metadata().currentSnapshot() != null && after.metadata().currentSnapshot() == null) {
      // A REST catalog applies an expiry even if main was moved back to one of its snapshots.
      throw TableLocations.refuse(after, "its main branch vanished while snapshots were expiring");
    }
    expired.removeIf(id -> after.metadata().snapshot(id) != null);
    agedRefs.removeAll(after.metadata().refs().keySet());
    if (!expiredFiles.files().isEmpty()) {
      retainedFiles.addAll(after);
    }
    Result result = result(tableLocations, List.copyOf(expired), List.copyOf(agedRefs));
    return fileDeleter.deleteAll(target, first, result.locations())
        ? result
        : result.withFilesLeft();
  }

  private SnapshotRetention.Decision collectFiles(TableView table) {
    TablePolicy policy = target.policy(table);
    SnapshotRef source = table.metadata().ref(policy.branch());
    PublicationGap gap =
        source == null || !source.isBranch()
            ? null
            : PublicationGap.atHead(table, policy).orElse(null);
    SnapshotRetention.Decision decision = retention(table.metadata()).decide(table.metadata(), gap);
    holdWarnings = decision.holdWarnings();
    if (!decision.expired().isEmpty()) {
      retainedFiles.add(table, decision.kept());
      decision
          .movedStatistics()
          .forEach(file -> retainedFiles.put(file.path(), FileKind.STATISTICS));
      expiredFiles.add(table, decision.expired());
    }
    return decision;
  }

  private SnapshotRetention retention(TableMetadata table) {
    long maxAge =
        table.propertyAsLong(
            TableProperties.MAX_SNAPSHOT_AGE_MS, TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT);
    return new SnapshotRetention(
        now,
        cutoff == null ? now.minusMillis(maxAge) : cutoff,
        keepsHeadAtCutoff,
        minSnapshots == null
            ? table.propertyAsInt(TableProperties.MIN_SNAPSHOTS_TO_KEEP, 1)
            : minSnapshots,
        now.minus(writerRetention),
        explicitIds);
  }

  private @Nullable TableMetadata edit(TableView base) {
    TableLocations.checkCollectable(base);
    SnapshotRetention.Decision decision = collectFiles(base);
    TableMetadata.Builder builder = TableMetadata.buildFrom(base.metadata());
    decision.agedRefs().forEach(builder::removeRef);
    decision.movedStatistics().forEach(builder::setStatistics);
    builder.removeSnapshots(decision.expired());
    if (cleansMetadata) {
      UnusedMetadata.remove(base, decision.kept(), builder);
    }
    TableMetadata updated = builder.build();
    expired.addAll(ids(decision.expired()));
    agedRefs.addAll(decision.agedRefs());
    return updated.changes().isEmpty() ? null : updated;
  }

  private static List<Long> ids(List<Snapshot> snapshots) {
    return snapshots.stream().map(Snapshot::snapshotId).toList();
  }

  private Result result(TableLocations tableLocations, List<Long> snapshots, List<String> refs) {
    Map<FileKind, List<String>> files = new EnumMap<>(FileKind.class);
    List<String> outside = new PackedList<>();
    expiredFiles
        .files()
        .forEach(
            (kind, expiredOfKind) -> {
              for (String file : PackedList.sorted(retainedFiles.absent(expiredOfKind))) {
                (tableLocations.contains(file)
                        ? files.computeIfAbsent(kind, any -> new PackedList<>())
                        : outside)
                    .add(file);
              }
            });
    List<String> warnings = new ArrayList<>(holdWarnings);
    if (!outside.isEmpty()) {
      warnings.add(
          "Left %s outside the table's locations, such as %s"
              .formatted(Figures.count(outside.size(), "unused file"), Collections.min(outside)));
    }
    return new Result(snapshots, refs, files, warnings);
  }
}
