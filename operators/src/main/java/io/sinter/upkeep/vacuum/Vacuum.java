package io.sinter.upkeep.vacuum;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.delta.log.TableDefinition;
import io.sinter.delta.replay.DeltaVersion;
import io.sinter.error.SinterException;
import io.sinter.io.PackedList;
import io.sinter.text.Figures;
import io.sinter.upkeep.UpkeepResult;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.files.FileDeleter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/** Expires old snapshots, and deletes the files that nothing needs any more, orphans included. */
@Internal
public final class Vacuum {
  static final Duration RETENTION = Duration.ofDays(7);
  public static final int MAX_DELETES = 100_000;

  private static final Duration SAFE_RETENTION = Duration.ofDays(1);
  private static final int MAX_HOURS = 876_000;

  /**
   * What to vacuum.
   *
   * @param retention null for a week, or the table's own maximum snapshot age if that is longer
   * @param writerRetention how long a stopped streaming writer stays restorable
   * @param maxDeletes a run that would delete more files is refused
   * @param force allows retentions that endanger readers and writers
   */
  public record Options(
      @Nullable Duration retention,
      Duration writerRetention,
      boolean orphans,
      long maxDeletes,
      boolean force,
      boolean dryRun) {
    public Options {
      Duration shortest =
          retention == null || writerRetention.compareTo(retention) < 0
              ? writerRetention
              : retention;
      if (!force && shortest.compareTo(SAFE_RETENTION) < 0) {
        throw SinterException.badInput(
            "Cannot retain less than 24 hours: running queries and writers could lose their"
                + " files. Stop them, then use --force (in SQL, force => true)");
      }
      if (maxDeletes < 1) {
        throw SinterException.badInput("Cannot use max-deletes " + maxDeletes + ": the least is 1");
      }
    }
  }

  /**
   * What was vacuumed.
   *
   * @param removedRefs tags and branches that were past their own maximum age
   * @param deletedFiles how many files only the expired snapshots needed
   * @param otherFiles how many files in the table's directory were left as someone else's
   * @param files in a dry run, every file that would go
   */
  public record Result(
      String table,
      boolean dryRun,
      int expiredSnapshots,
      List<String> removedRefs,
      int deletedFiles,
      int orphanFiles,
      int otherFiles,
      List<String> files,
      List<String> warnings)
      implements UpkeepResult {
    @Override
    public String describe() {
      if (expiredSnapshots + deletedFiles + orphanFiles + removedRefs.size() == 0) {
        return table + ": nothing to vacuum";
      }
      return (dryRun
              ? "%s: would expire %s, and delete %s and %s%s%s"
              : "%s: expired %s, and deleted %s and %s%s%s")
          .formatted(
              table,
              Figures.count(expiredSnapshots, "snapshot"),
              Figures.count(deletedFiles, "unused file"),
              Figures.count(orphanFiles, "orphan"),
              removedRefs.isEmpty() ? "" : "; past their age: " + String.join(", ", removedRefs),
              Figures.lines(files));
    }
  }

  private Vacuum() {}

  /** A number of hours, as a user gave it. */
  public static Duration hours(double hours) {
    if (!(hours >= 0 && hours <= MAX_HOURS)) {
      throw SinterException.badInput(
          "Cannot retain %s hours: expected a number from 0 to %d".formatted(hours, MAX_HOURS));
    }
    return Duration.ofMillis(Math.round(hours * Duration.ofHours(1).toMillis()));
  }

  /** The retention, or the table's own maximum snapshot age if that is longer. */
  public static Duration atLeast(Duration retention, TableView table) {
    DeltaVersion delta = table.delta();
    long own = table.metadata().propertyAsLong(TableProperties.MAX_SNAPSHOT_AGE_MS, 0);
    if (delta != null
        && !delta.definition().property(TableDefinition.TOMBSTONE_RETENTION).isEmpty()) {
      own = delta.definition().tombstoneRetention().toMillis();
    }
    return Duration.ofMillis(
        Math.max(retention.toMillis(), Math.min(own, hours(MAX_HOURS).toMillis())));
  }

  public static Result run(UpkeepTarget target, Options options) {
    TableView table = target.refresh();
    Duration retention =
        Objects.requireNonNullElseGet(options.retention(), () -> atLeast(RETENTION, table));
    Duration orphanAge =
        options.force() || retention.compareTo(OrphanFiles.SAFE_AGE) > 0
            ? retention
            : OrphanFiles.SAFE_AGE;
    Instant now = target.clock().instant();
    if (table.isDelta()) {
      return new DeltaVacuum(target, options, now.minus(retention), now.minus(orphanAge))
          .run(table);
    }
    SnapshotExpiry expiry =
        new SnapshotExpiry(target)
            .olderThan(now.minus(retention))
            .keepHeadAtCutoff()
            .retainWriters(options.writerRetention());
    OrphanFiles orphans =
        new OrphanFiles(target)
            .olderThan(now.minus(orphanAge))
            .retainWriters(options.writerRetention());

    // Whatever can refuse the run does so before anything changes.
    SnapshotExpiry.Result expired = expiry.plan();
    List<String> strays =
        options.orphans() ? orphans.plan(Set.copyOf(expired.snapshots())) : List.of();
    List<String> files = new PackedList<>();
    if (options.dryRun()) {
      files.addAll(expired.locations());
      files.addAll(strays);
    } else {
      FileDeleter.checkCap(table, (long) expired.total() + strays.size(), options.maxDeletes());
      expired = expiry.run();
      strays = options.orphans() ? orphans.run() : List.of();
    }
    List<String> warnings = new ArrayList<>(expired.warnings());
    warnings.addAll(orphans.warnings());
    return new Result(
        target.name(),
        options.dryRun(),
        expired.snapshots().size(),
        expired.refs(),
        expired.total(),
        strays.size(),
        orphans.otherFiles(),
        files,
        warnings);
  }
}
