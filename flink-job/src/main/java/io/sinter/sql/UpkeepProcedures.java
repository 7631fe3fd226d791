package io.sinter.sql;

import static io.sinter.sql.ProcedureEnvironment.isSet;

import io.sinter.Internal;
import io.sinter.format.check.FileFinding;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.delete.DeleteRows;
import io.sinter.upkeep.fsck.Fsck;
import io.sinter.upkeep.manifests.ManifestRewrite;
import io.sinter.upkeep.register.DropTable;
import io.sinter.upkeep.register.RegisterTable;
import io.sinter.upkeep.restore.Restore;
import io.sinter.upkeep.vacuum.SnapshotExpiry;
import io.sinter.upkeep.vacuum.Vacuum;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * The procedures that rewrite no data file. They are public because Flink finds their signatures by
 * reflection. Numbers are INT, like their literals, because Flink 1.19 fails to cast a named
 * argument.
 */
@Internal
public final class UpkeepProcedures {
  private UpkeepProcedures() {}

  static Map<String, Procedure> all(ProcedureEnvironment environment) {
    return Map.ofEntries(
        Map.entry("checkpoint", new CheckpointCall(environment)),
        Map.entry("vacuum", new VacuumCall(environment)),
        Map.entry("restore", new RestoreCall(environment)),
        Map.entry("register", new RegisterCall(environment)),
        Map.entry("fsck", new FsckCall(environment)),
        Map.entry("delete", new DeleteCall(environment)),
        Map.entry("drop", new DropCall(environment)),
        // Those two are reserved words, which need backticks.
        Map.entry("delete_from", new DeleteCall(environment)),
        Map.entry("drop_table", new DropCall(environment)));
  }

  /** {@code sys.checkpoint}. */
  public record CheckpointCall(ProcedureEnvironment environment) implements Procedure {
    @DataTypeHint(
        "ROW<summary STRING, rewritten_manifests INT, added_manifests INT, snapshot_id BIGINT, warnings ARRAY<STRING>>")
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") String table,
        @ArgumentHint(name = "dry_run", isOptional = true) @Nullable Boolean dryRun,
        @ArgumentHint(name = ProcedureEnvironment.MISSPELT, isOptional = true)
            @Nullable Boolean misspelt) {
      return environment.call(
          table,
          dryRun,
          misspelt,
          call -> {
            ManifestRewrite checkpoint = new ManifestRewrite(call.target());
            ManifestRewrite.Result result = call.dryRun() ? checkpoint.plan() : checkpoint.run();
            return call.row(
                result, result.rewrittenManifests(), result.addedManifests(), result.snapshotId());
          });
    }
  }

  /** {@code sys.vacuum}. */
  public record VacuumCall(ProcedureEnvironment environment) implements Procedure {
    @DataTypeHint(
        "ROW<summary STRING, expired_snapshots INT, deleted_files INT, orphan_files INT, files ARRAY<STRING>, warnings ARRAY<STRING>>")
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") String table,
        @ArgumentHint(name = "retain_hours", isOptional = true) @Nullable Integer retainHours,
        @ArgumentHint(name = "retain_writer_hours", isOptional = true)
            @Nullable Integer writerHours,
        @ArgumentHint(name = "orphans", isOptional = true) @Nullable Boolean orphans,
        @ArgumentHint(name = "max_deletes", isOptional = true) @Nullable Integer maxDeletes,
        @ArgumentHint(name = "force", isOptional = true) @Nullable Boolean force,
        @ArgumentHint(name = "dry_run", isOptional = true) @Nullable Boolean dryRun,
        @ArgumentHint(name = ProcedureEnvironment.MISSPELT, isOptional = true)
            @Nullable Boolean misspelt) {
      return environment.call(
          table,
          dryRun,
          misspelt,
          call -> {
            Vacuum.Options options =
                new Vacuum.Options(
                    retainHours == null ? null : Vacuum.hours(retainHours),
                    writerHours == null
                        ? SnapshotExpiry.WRITER_RETENTION
                        : Vacuum.hours(writerHours),
                    orphans == null || orphans,
                    maxDeletes == null ? Vacuum.MAX_DELETES : maxDeletes,
                    isSet(force),
                    call.dryRun());
            Vacuum.Result result =
                Vacuum.run(call.target().with(environment.workers(context)), options);
            return call.row(
                result,
                result.expiredSnapshots(),
                result.deletedFiles(),
                result.orphanFiles(),
                result.files().toArray(String[]::new));
          });
    }
  }

  /** {@code sys.restore}. */
  public record RestoreCall(ProcedureEnvironment environment) implements Procedure {
    @DataTypeHint(
        "ROW<summary STRING, previous_snapshot_id BIGINT, snapshot_id BIGINT, warnings ARRAY<STRING>>")
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") String table,
        @ArgumentHint(name = "version", isOptional = true) @Nullable String version,
        @ArgumentHint(name = "timestamp", isOptional = true) @Nullable String timestamp,
        @ArgumentHint(name = "dry_run", isOptional = true) @Nullable Boolean dryRun,
        @ArgumentHint(name = ProcedureEnvironment.MISSPELT, isOptional = true)
            @Nullable Boolean misspelt) {
      return environment.call(
          table,
          dryRun,
          misspelt,
          call -> {
            Restore.Result result = Restore.run(call.target(), version, timestamp, call.dryRun());
            return call.row(result, result.previousSnapshotId(), result.snapshotId());
          });
    }
  }

  /** {@code sys.delete}. */
  public record DeleteCall(ProcedureEnvironment environment) implements Procedure {
    @DataTypeHint(
        "ROW<summary STRING, deleted_rows BIGINT, removed_files INT, marked_files INT, snapshot_id BIGINT, warnings ARRAY<STRING>>")
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") String table,
        @ArgumentHint(name = "where") String where,
        @ArgumentHint(name = "dry_run", isOptional = true) @Nullable Boolean dryRun,
        @ArgumentHint(name = ProcedureEnvironment.MISSPELT, isOptional = true)
            @Nullable Boolean misspelt) {
      return environment.call(
          table,
          dryRun,
          misspelt,
          call -> {
            DeleteRows.Result result =
                DeleteRows.run(
                    call.target().with(environment.workers(context)), where, call.dryRun());
            return call.row(
                result,
                result.deletedRows(),
                result.removedFiles(),
                result.markedFiles(),
                result.snapshotId());
          });
    }
  }

  /** {@code sys.register}. */
  public record RegisterCall(ProcedureEnvironment environment) implements Procedure {
    @DataTypeHint("ROW<summary STRING, metadata_file STRING, warnings ARRAY<STRING>>")
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") String table,
        @ArgumentHint(name = "location") String location,
        @ArgumentHint(name = "dry_run", isOptional = true) @Nullable Boolean dryRun,
        @ArgumentHint(name = ProcedureEnvironment.MISSPELT, isOptional = true)
            @Nullable Boolean misspelt) {
      return environment.call(
          table,
          dryRun,
          misspelt,
          call -> {
            RegisterTable.Result result =
                RegisterTable.run(
                    environment.tables(),
                    call.table(),
                    Objects.requireNonNullElse(location, ""),
                    call.dryRun());
            return call.row(result, result.metadataFile());
          });
    }
  }

  /** {@code sys.drop}. */
  public record DropCall(ProcedureEnvironment environment) implements Procedure {
    @DataTypeHint("ROW<summary STRING, deleted_files INT, warnings ARRAY<STRING>>")
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") String table,
        @ArgumentHint(name = "purge", isOptional = true) @Nullable Boolean purge,
        @ArgumentHint(name = "dry_run", isOptional = true) @Nullable Boolean dryRun,
        @ArgumentHint(name = ProcedureEnvironment.MISSPELT, isOptional = true)
            @Nullable Boolean misspelt) {
      return environment.call(
          table,
          dryRun,
          misspelt,
          call -> {
            DropTable.Result result =
                DropTable.run(environment.tables(), call.table(), isSet(purge), call.dryRun());
            return call.row(result, result.deletedFiles());
          });
    }
  }

  /** {@code sys.fsck}. */
  public record FsckCall(ProcedureEnvironment environment) implements Procedure {
    @DataTypeHint(
        "ROW<summary STRING, findings ARRAY<STRING>, remaining INT, snapshot_id BIGINT, backup STRING, warnings ARRAY<STRING>>")
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") String table,
        @ArgumentHint(name = "repair", isOptional = true) @Nullable Boolean repair,
        @ArgumentHint(name = "file", isOptional = true) @Nullable String file,
        @ArgumentHint(name = "drop_deletes", isOptional = true) @Nullable Boolean dropDeletes,
        @ArgumentHint(name = "dry_run", isOptional = true) @Nullable Boolean dryRun,
        @ArgumentHint(name = ProcedureEnvironment.MISSPELT, isOptional = true)
            @Nullable Boolean misspelt) {
      return environment.call(
          table,
          dryRun,
          misspelt,
          call -> {
            Fsck.Options options =
                new Fsck.Options(
                    isSet(repair),
                    Stream.ofNullable(file).toList(),
                    isSet(dropDeletes),
                    call.dryRun());
            UpkeepTarget target = options.repair() ? call.target() : call.readOnlyTarget();
            Fsck.Result result = Fsck.run(target.with(environment.workers(context)), options);
            return call.row(
                result,
                result.findings().stream().map(FileFinding::describe).toArray(String[]::new),
                result.remaining().size(),
                result.snapshotId(),
                result.backup());
          });
    }
  }
}
