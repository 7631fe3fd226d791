package io.sinter.flink.pass;

import io.sinter.Internal;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.io.ByteMeter;
import io.sinter.plan.Plan;
import io.sinter.schedule.PlanSession;
import io.sinter.schedule.TableState;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.snapshot.DailySpending;
import io.sinter.snapshot.LiveFiles;
import io.sinter.table.SinterOptions;
import io.sinter.upkeep.UpkeepTarget;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/** Raises a table's format version, and on version 3 turns position deletes into vectors. */
@Internal
public final class Upgrade {
  private static final int V3 = 3;
  private static final String SINK =
      "the upsert sink of Flink 1.19 cannot write format version 3, and fails once a key repeats"
          + " within a checkpoint; a later sink must be stopped first, and started again afterwards";

  /** Merges every position delete, and leaves data files and equality deletes alone. */
  private static final Map<String, String> VECTORS_ONLY =
      Map.of(
          SinterOptions.STRATEGY.key(), "rewrite-deletes",
          SinterOptions.REWRITE_ALL.key(), "false",
          SinterOptions.POSITION_DELETE_FILE_THRESHOLD.key(), "1",
          SinterOptions.EQUALITY_DELETE_FILE_THRESHOLD.key(), String.valueOf(Integer.MAX_VALUE),
          SinterOptions.EQUALITY_DELETE_MAX_AGE.key(), "36500d");

  /**
   * An upgrade. If only its pass failed the new version stands, and running it again finishes it.
   *
   * @param uniForm whether the versions are a Delta table's of Iceberg compatibility, or 0 for none
   * @param pass the one that writes deletion vectors, or files that are fit for Iceberg
   */
  public record Result(int fromVersion, int toVersion, boolean uniForm, PassResult pass) {
    /** What became of the version, or would on a dry run. */
    public String describe() {
      if (uniForm && pass.report().problem() != null) {
        return "not yet readable as Iceberg";
      } else if (uniForm) {
        String change = pass.preview() == null ? "now" : "would be";
        return "%s readable as Iceberg, at ICEBERG_COMPAT_VERSION %d"
            .formatted(fromVersion == toVersion ? "already" : change, toVersion);
      }
      return fromVersion == toVersion
          ? "already at format version " + toVersion
          : "%s from format version %d to %d"
              .formatted(
                  pass.preview() == null ? "upgraded" : "would upgrade", fromVersion, toVersion);
    }
  }

  private Upgrade() {}

  /**
   * Upgrades the table.
   *
   * @param force go to version 3 even though Flink upserts into the table
   */
  public static Result run(
      PassRunner passRunner, TableName name, int version, boolean force, boolean dryRun) {
    if (version < 1 || version > V3) {
      throw SinterException.badInput("Unknown format version " + version + ": expected 1 to " + V3);
    }
    TableHandle table = passRunner.tables().handle(name);
    TableView before = table.refresh();
    return before.isDelta()
        ? UniFormUpgrade.run(passRunner, table, before, version, dryRun)
        : ofIceberg(passRunner, table, before, version, force, dryRun);
  }

  private static Result ofIceberg(
      PassRunner passRunner,
      TableHandle table,
      TableView before,
      int version,
      boolean force,
      boolean dryRun) {
    TableName name = table.name();
    int from = before.metadata().formatVersion();
    if (version < from) {
      throw SinterException.badInput(
          "Cannot take %s from format version %d back to %d".formatted(name, from, version));
    }
    List<String> warnings = new ArrayList<>();
    if (version == V3 && from < V3) {
      if (!force && hasFlinkUpserts(before.metadata())) {
        throw SinterException.badInput(
            "Cannot upgrade %s: Flink upserts into it, and %s. Use --force if no such job will run"
                .formatted(name, SINK));
      }
      warnings.add("Note that " + SINK);
    }
    PassRunner vectors = passRunner.with(VECTORS_ONLY);
    TableView after = before.with(before.metadata().upgradeToFormatVersion(version));
    // An upgrade cannot be undone, so this refuses first what could not be compacted afterwards.
    vectors.tableState(after);
    if (!dryRun && version > from) {
      table.checkAtomicCommits(before).ifPresent(warnings::add);
      UpkeepTarget.of(table).commit(before, base -> upgraded(base.metadata(), version));
      after = table.refresh();
    }
    return new Result(from, version, false, toVectors(vectors, after, dryRun).warning(warnings));
  }

  private static PassResult toVectors(PassRunner passRunner, TableView table, boolean dryRun) {
    TableState tableState = passRunner.tableState(table);
    boolean needed =
        table.isV3()
            && tableState.files().deletes().stream()
                .anyMatch(file -> !LiveFiles.isEquality(file) && !ContentFileUtil.isDV(file));
    if (needed) {
      return passRunner.run(table, CompactionRequest.COMPACT, dryRun);
    }
    return dryRun
        ? PassResult.planned(
            new PlanSession.Draft(
                tableState,
                Plan.EMPTY,
                DailySpending.NONE,
                ByteMeter.UNLIMITED,
                List.of(),
                List.of()))
        : new PassResult(PassResult.idle(List.of()), null);
  }

  /** The sink also upserts when it is told to in code, or is given a changelog. */
  private static boolean hasFlinkUpserts(TableMetadata table) {
    return table.propertyAsBoolean(TableProperties.UPSERT_ENABLED, false)
        || table.snapshots().stream()
            .map(Snapshot::summary)
            .anyMatch(
                summary ->
                    summary != null
                        && summary.containsKey("flink.job-id")
                        && summary.containsKey(SnapshotSummary.ADDED_DELETE_FILES_PROP));
  }

  /** A version never goes back, so this also recognises a commit whose reply was lost. */
  private static @Nullable TableMetadata upgraded(TableMetadata base, int version) {
    return base.formatVersion() >= version ? null : base.upgradeToFormatVersion(version);
  }
}
