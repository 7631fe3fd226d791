package io.sinter.sql;

import static io.sinter.sql.ProcedureEnvironment.isSet;

import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.flink.pass.Erase;
import io.sinter.flink.pass.Optimize;
import io.sinter.flink.pass.PassResult;
import io.sinter.flink.pass.PassRunner;
import io.sinter.flink.pass.Purge;
import io.sinter.flink.pass.Upgrade;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.schedule.request.RequestedOrder;
import io.sinter.upkeep.erase.ValueHolder;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The procedures that rewrite files, each as a job on the cluster that the session uses. */
@Internal
public final class RewriteProcedures {
  private RewriteProcedures() {}

  static Map<String, Procedure> all(ProcedureEnvironment environment) {
    return Map.ofEntries(
        Map.entry("compact", new CompactCall(environment)),
        Map.entry("purge", new PurgeCall(environment)),
        Map.entry("optimize", new OptimizeCall(environment)),
        Map.entry("erase", new EraseCall(environment)),
        Map.entry("upgrade", new UpgradeCall(environment)));
  }

  /** {@code sys.compact}. */
  public record CompactCall(ProcedureEnvironment environment) implements Procedure {
    @DataTypeHint(
        "ROW<summary STRING, commits INT, data_files_removed INT, data_files_added INT, warnings ARRAY<STRING>>")
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") String table,
        @ArgumentHint(name = "where", isOptional = true) @Nullable String where,
        @ArgumentHint(name = "dry_run", isOptional = true) @Nullable Boolean dryRun,
        @ArgumentHint(name = ProcedureEnvironment.MISSPELT, isOptional = true)
            @Nullable Boolean misspelt) {
      return environment.call(
          table,
          dryRun,
          misspelt,
          call -> {
            PassRunner passRunner = environment.passRunner(context);
            CompactionRequest request =
                new CompactionRequest(CompactionRequest.Verb.COMPACT, where);
            return call.row(
                "", passRunner.run(passRunner.load(call.table()), request, call.dryRun()));
          });
    }
  }

  /** {@code sys.purge}. */
  public record PurgeCall(ProcedureEnvironment environment) implements Procedure {
    @DataTypeHint(
        "ROW<summary STRING, commits INT, data_files_removed INT, data_files_added INT, holding_snapshots ARRAY<BIGINT>, warnings ARRAY<STRING>>")
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") String table,
        @ArgumentHint(name = "where", isOptional = true) @Nullable String where,
        @ArgumentHint(name = "dry_run", isOptional = true) @Nullable Boolean dryRun,
        @ArgumentHint(name = ProcedureEnvironment.MISSPELT, isOptional = true)
            @Nullable Boolean misspelt) {
      return environment.call(
          table,
          dryRun,
          misspelt,
          call -> {
            Purge.Result result =
                Purge.run(environment.passRunner(context), call.table(), where, call.dryRun());
            result.notes().forEach(call::warn);
            Object holding = result.holdingSnapshots().toArray(Long[]::new);
            return call.row("", result.pass(), holding);
          });
    }
  }

  /** {@code sys.optimize}. */
  public record OptimizeCall(ProcedureEnvironment environment) implements Procedure {
    @DataTypeHint(
        "ROW<summary STRING, commits INT, data_files_removed INT, data_files_added INT, warnings ARRAY<STRING>>")
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") String table,
        @ArgumentHint(name = "where", isOptional = true) @Nullable String where,
        @ArgumentHint(name = "sort", isOptional = true) @Nullable Boolean sort,
        @ArgumentHint(name = "zorder_by", isOptional = true) @Nullable String zorderBy,
        @ArgumentHint(name = "dry_run", isOptional = true) @Nullable Boolean dryRun,
        @ArgumentHint(name = ProcedureEnvironment.MISSPELT, isOptional = true)
            @Nullable Boolean misspelt,
        @ArgumentHint(name = "to_current_spec", isOptional = true)
            @Nullable Boolean toCurrentSpec) {
      return environment.call(
          table,
          dryRun,
          misspelt,
          call -> {
            if (isSet(sort) && zorderBy != null) {
              throw SinterException.badInput("Cannot use both sort and zorder_by: choose one");
            }
            RequestedOrder sorted = isSet(sort) ? RequestedOrder.SORTED : null;
            RequestedOrder order = zorderBy == null ? sorted : RequestedOrder.zOrder(zorderBy);
            PassResult result =
                Optimize.run(
                    environment.passRunner(context),
                    call.table(),
                    where,
                    order,
                    isSet(toCurrentSpec),
                    call.dryRun());
            return call.row("", result);
          });
    }
  }

  /** {@code sys.erase}. */
  public record EraseCall(ProcedureEnvironment environment) implements Procedure {
    @DataTypeHint(
        "ROW<summary STRING, deleted_rows BIGINT, erased BOOLEAN, holders ARRAY<STRING>, warnings ARRAY<STRING>>")
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") String table,
        @ArgumentHint(name = "where") String where,
        @ArgumentHint(name = "check_only", isOptional = true) @Nullable Boolean checkOnly,
        @ArgumentHint(name = "dry_run", isOptional = true) @Nullable Boolean dryRun,
        @ArgumentHint(name = "check", isOptional = true) @Nullable Boolean check,
        @ArgumentHint(name = ProcedureEnvironment.MISSPELT, isOptional = true)
            @Nullable Boolean misspelt) {
      return environment.call(
          table,
          dryRun,
          misspelt,
          call -> {
            // The second is a reserved word. Undeclared, it would be dropped and the rows erased.
            boolean checks = isSet(checkOnly) || isSet(check);
            Erase erase = new Erase(environment.passRunner(context), call.table(), where);
            Erase.Result result =
                checks ? erase.check() : call.dryRun() ? erase.plan() : erase.run();
            return call.row(
                result,
                result.deletedRows(),
                result.erased(),
                result.holders().stream().map(ValueHolder::describe).toArray(String[]::new));
          });
    }
  }

  /** {@code sys.upgrade}. */
  public record UpgradeCall(ProcedureEnvironment environment) implements Procedure {
    @DataTypeHint(
        "ROW<summary STRING, commits INT, data_files_removed INT, data_files_added INT, format_version INT, warnings ARRAY<STRING>>")
    public Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table") String table,
        @ArgumentHint(name = "format_version") Integer formatVersion,
        @ArgumentHint(name = "force", isOptional = true) @Nullable Boolean force,
        @ArgumentHint(name = "dry_run", isOptional = true) @Nullable Boolean dryRun,
        @ArgumentHint(name = ProcedureEnvironment.MISSPELT, isOptional = true)
            @Nullable Boolean misspelt) {
      return environment.call(
          table,
          dryRun,
          misspelt,
          call -> {
            Upgrade.Result result =
                Upgrade.run(
                    environment.passRunner(context),
                    call.table(),
                    Objects.requireNonNullElse(formatVersion, 0),
                    isSet(force),
                    call.dryRun());
            return call.row(result.describe() + "; ", result.pass(), result.toVersion());
          });
    }
  }
}
