package io.sinter.sql;

import static io.sinter.sql.Site.columns;
import static io.sinter.sql.Site.isSet;

import io.sinter.Internal;
import io.sinter.upkeep.Checkpoint;
import io.sinter.upkeep.Delete;
import io.sinter.upkeep.Drop;
import io.sinter.upkeep.Expiry;
import io.sinter.upkeep.Finding;
import io.sinter.upkeep.Fsck;
import io.sinter.upkeep.Registration;
import io.sinter.upkeep.Restore;
import io.sinter.upkeep.Vacuum;
import java.util.HashMap;
import java.util.List;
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
 * The procedures that rewrite no data file. Flink finds their signatures by reflection. Numbers are
 * INT, like their literals, because Flink 1.19 fails to cast a named argument.
 */
@Internal
public final class Procedures {
  private Procedures() {}

  static Map<String, Procedure> all(Site site) {
    Map<String, Procedure> all = new HashMap<>(RewriteProcedures.all(site));
    all.put("checkpoint", new CheckpointCall(site));
    all.put("vacuum", new VacuumCall(site));
    all.put("restore", new RestoreCall(site));
    all.put("register", new RegisterCall(site));
    all.put("fsck", new FsckCall(site));
    // The commands' own names are reserved words, which need backticks.
    List.of("delete", "delete_from").forEach(name -> all.put(name, new DeleteCall(site)));
    List.of("drop", "drop_table").forEach(name -> all.put(name, new DropCall(site)));
    return all;
  }

  abstract static class AtSite implements Procedure {
    final Site site;

    AtSite(Site site) {
      this.site = site;
    }
  }

  /** {@code sys.checkpoint}. */
  public static final class CheckpointCall extends AtSite {
    CheckpointCall(Site site) {
      super(site);
    }

    public @DataTypeHint(
        "ROW<summary STRING, rewritten_manifests INT, added_manifests INT, snapshot_id BIGINT, warnings ARRAY<STRING>>")
    Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")) String table,
        @ArgumentHint(name = "dry_run", type = @DataTypeHint("BOOLEAN"), isOptional = true)
            @Nullable Boolean dryRun) {
      return site.call(
          table,
          (name, warnings) -> {
            Checkpoint checkpoint = new Checkpoint(site.open(name, !isSet(dryRun), warnings));
            Checkpoint.Result result = isSet(dryRun) ? checkpoint.plan() : checkpoint.run();
            return columns(
                result,
                warnings,
                result.rewrittenManifests(),
                result.addedManifests(),
                result.snapshotId());
          });
    }
  }

  /** {@code sys.vacuum}. */
  public static final class VacuumCall extends AtSite {
    VacuumCall(Site site) {
      super(site);
    }

    public @DataTypeHint(
        "ROW<summary STRING, expired_snapshots INT, deleted_files INT, orphan_files INT, files ARRAY<STRING>, warnings ARRAY<STRING>>")
    Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")) String table,
        @ArgumentHint(name = "retain_hours", type = @DataTypeHint("INT"), isOptional = true)
            @Nullable Integer retainHours,
        @ArgumentHint(name = "retain_writer_hours", type = @DataTypeHint("INT"), isOptional = true)
            @Nullable Integer retainWriterHours,
        @ArgumentHint(name = "orphans", type = @DataTypeHint("BOOLEAN"), isOptional = true)
            @Nullable Boolean orphans,
        @ArgumentHint(name = "max_deletes", type = @DataTypeHint("INT"), isOptional = true)
            @Nullable Integer maxDeletes,
        @ArgumentHint(name = "force", type = @DataTypeHint("BOOLEAN"), isOptional = true)
            @Nullable Boolean force,
        @ArgumentHint(name = "dry_run", type = @DataTypeHint("BOOLEAN"), isOptional = true)
            @Nullable Boolean dryRun) {
      Vacuum.Options options =
          new Vacuum.Options(
              retainHours == null ? null : Vacuum.hours(retainHours),
              retainWriterHours == null ? Expiry.WRITER_RETENTION : Vacuum.hours(retainWriterHours),
              orphans == null || orphans,
              maxDeletes == null ? Vacuum.MAX_DELETES : maxDeletes,
              isSet(force),
              isSet(dryRun));
      return site.call(
          table,
          (name, warnings) -> {
            Vacuum.Result result = Vacuum.run(site.open(name, !isSet(dryRun), warnings), options);
            return columns(
                result,
                warnings,
                result.expiredSnapshots(),
                result.deletedFiles(),
                result.orphanFiles(),
                result.files().toArray(String[]::new));
          });
    }
  }

  /** {@code sys.restore}. */
  public static final class RestoreCall extends AtSite {
    RestoreCall(Site site) {
      super(site);
    }

    public @DataTypeHint(
        "ROW<summary STRING, previous_snapshot_id BIGINT, snapshot_id BIGINT, warnings ARRAY<STRING>>")
    Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")) String table,
        @ArgumentHint(name = "version", type = @DataTypeHint("STRING"), isOptional = true)
            @Nullable String version,
        @ArgumentHint(name = "timestamp", type = @DataTypeHint("STRING"), isOptional = true)
            @Nullable String timestamp,
        @ArgumentHint(name = "dry_run", type = @DataTypeHint("BOOLEAN"), isOptional = true)
            @Nullable Boolean dryRun) {
      return site.call(
          table,
          (name, warnings) -> {
            Restore.Result result =
                Restore.run(
                    site.open(name, !isSet(dryRun), warnings), version, timestamp, isSet(dryRun));
            return columns(result, warnings, result.previousSnapshotId(), result.snapshotId());
          });
    }
  }

  /** {@code sys.delete}. */
  public static final class DeleteCall extends AtSite {
    DeleteCall(Site site) {
      super(site);
    }

    public @DataTypeHint(
        "ROW<summary STRING, deleted_rows BIGINT, removed_files INT, marked_files INT, snapshot_id BIGINT, warnings ARRAY<STRING>>")
    Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")) String table,
        @ArgumentHint(name = "where", type = @DataTypeHint("STRING")) String where,
        @ArgumentHint(name = "dry_run", type = @DataTypeHint("BOOLEAN"), isOptional = true)
            @Nullable Boolean dryRun) {
      return site.call(
          table,
          (name, warnings) -> {
            Delete.Result result =
                Delete.run(site.open(name, !isSet(dryRun), warnings), where, isSet(dryRun));
            return columns(
                result,
                warnings,
                result.deletedRows(),
                result.removedFiles(),
                result.markedFiles(),
                result.snapshotId());
          });
    }
  }

  /** {@code sys.register}. */
  public static final class RegisterCall extends AtSite {
    RegisterCall(Site site) {
      super(site);
    }

    public @DataTypeHint("ROW<summary STRING, metadata_file STRING, warnings ARRAY<STRING>>") Row[]
        call(
            ProcedureContext context,
            @ArgumentHint(name = "table", type = @DataTypeHint("STRING")) String table,
            @ArgumentHint(name = "location", type = @DataTypeHint("STRING")) String location,
            @ArgumentHint(name = "dry_run", type = @DataTypeHint("BOOLEAN"), isOptional = true)
                @Nullable Boolean dryRun) {
      return site.call(
          table,
          (name, warnings) -> {
            Registration.Result result =
                Registration.run(
                    site.tables(), name, Objects.requireNonNullElse(location, ""), isSet(dryRun));
            return columns(result, warnings, result.metadataFile());
          });
    }
  }

  /** {@code sys.drop}. */
  public static final class DropCall extends AtSite {
    DropCall(Site site) {
      super(site);
    }

    public @DataTypeHint("ROW<summary STRING, deleted_files INT, warnings ARRAY<STRING>>") Row[]
        call(
            ProcedureContext context,
            @ArgumentHint(name = "table", type = @DataTypeHint("STRING")) String table,
            @ArgumentHint(name = "purge", type = @DataTypeHint("BOOLEAN"), isOptional = true)
                @Nullable Boolean purge,
            @ArgumentHint(name = "dry_run", type = @DataTypeHint("BOOLEAN"), isOptional = true)
                @Nullable Boolean dryRun) {
      return site.call(
          table,
          (name, warnings) -> {
            Drop.Result result = Drop.run(site.tables(), name, isSet(purge), isSet(dryRun));
            return columns(result, warnings, result.deletedFiles());
          });
    }
  }

  /** {@code sys.fsck}. */
  public static final class FsckCall extends AtSite {
    FsckCall(Site site) {
      super(site);
    }

    public @DataTypeHint(
        "ROW<summary STRING, findings ARRAY<STRING>, remaining INT, snapshot_id BIGINT, backup STRING, warnings ARRAY<STRING>>")
    Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")) String table,
        @ArgumentHint(name = "repair", type = @DataTypeHint("BOOLEAN"), isOptional = true)
            @Nullable Boolean repair,
        @ArgumentHint(name = "file", type = @DataTypeHint("STRING"), isOptional = true)
            @Nullable String file,
        @ArgumentHint(name = "drop_deletes", type = @DataTypeHint("BOOLEAN"), isOptional = true)
            @Nullable Boolean dropDeletes,
        @ArgumentHint(name = "dry_run", type = @DataTypeHint("BOOLEAN"), isOptional = true)
            @Nullable Boolean dryRun) {
      Fsck.Options options =
          new Fsck.Options(
              isSet(repair), Stream.ofNullable(file).toList(), isSet(dropDeletes), isSet(dryRun));
      return site.call(
          table,
          (name, warnings) -> {
            Fsck.Result result =
                Fsck.run(site.open(name, options.repair() && !options.dryRun(), warnings), options);
            return columns(
                result,
                warnings,
                result.findings().stream().map(Finding::describe).toArray(String[]::new),
                result.remaining().size(),
                result.snapshotId(),
                result.backup());
          });
    }
  }
}
