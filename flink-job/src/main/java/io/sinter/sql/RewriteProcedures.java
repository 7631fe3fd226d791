package io.sinter.sql;

import static io.sinter.sql.Site.isSet;

import io.sinter.Internal;
import io.sinter.pass.Optimize;
import io.sinter.pass.PassResult;
import io.sinter.pass.Passes;
import io.sinter.pass.Purge;
import io.sinter.pass.Upgrade;
import io.sinter.sql.Procedures.AtSite;
import io.sinter.stage.Layout;
import io.sinter.table.SinterException;
import io.sinter.work.Outcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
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

  static Map<String, Procedure> all(Site site) {
    return Map.of(
        "purge",
        new PurgeCall(site),
        "optimize",
        new OptimizeCall(site),
        "upgrade",
        new UpgradeCall(site));
  }

  private static Passes passes(Site site, ProcedureContext context) {
    StreamExecutionEnvironment session = context.getExecutionEnvironment();
    Map<String, String> flink = new HashMap<>(session.getConfiguration().toMap());
    // The stages feed back into each other, which batch mode would deadlock, and keep no state.
    flink.put(ExecutionOptions.RUNTIME_MODE.key(), "STREAMING");
    flink.keySet().removeIf(key -> key.startsWith("execution.savepoint."));
    Optional.ofNullable(flink.get(JobManagerOptions.ADDRESS.key()))
        .ifPresent(host -> flink.putIfAbsent(RestOptions.ADDRESS.key(), host));
    return new Passes(site.tables(), site.settings(), Math.max(1, session.getParallelism()), flink);
  }

  private static List<@Nullable Object> columns(
      String prefix, PassResult pass, List<String> warnings, Object... more) {
    Outcome outcome = pass.orThrow().report().outcome();
    warnings.addAll(pass.report().warnings());
    List<@Nullable Object> columns =
        new ArrayList<>(
            List.of(
                prefix + pass.describe(),
                outcome.commits(),
                outcome.files().dataRemoved(),
                outcome.files().dataAdded()));
    columns.addAll(Arrays.asList(more));
    return columns;
  }

  /** {@code sys.purge}. */
  public static final class PurgeCall extends AtSite {
    PurgeCall(Site site) {
      super(site);
    }

    public @DataTypeHint(
        "ROW<summary STRING, commits INT, data_files_removed INT, data_files_added INT, holding_snapshots ARRAY<BIGINT>, warnings ARRAY<STRING>>")
    Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")) String table,
        @ArgumentHint(name = "where", type = @DataTypeHint("STRING"), isOptional = true)
            @Nullable String where,
        @ArgumentHint(name = "dry_run", type = @DataTypeHint("BOOLEAN"), isOptional = true)
            @Nullable Boolean dryRun) {
      return site.call(
          table,
          (name, warnings) -> {
            Purge.Result result = Purge.run(passes(site, context), name, where, isSet(dryRun));
            warnings.addAll(result.notes());
            Object holding = result.holdingSnapshots().toArray(Long[]::new);
            return columns(name + ": ", result.pass(), warnings, holding);
          });
    }
  }

  /** {@code sys.optimize}. */
  public static final class OptimizeCall extends AtSite {
    OptimizeCall(Site site) {
      super(site);
    }

    public @DataTypeHint(
        "ROW<summary STRING, commits INT, data_files_removed INT, data_files_added INT, warnings ARRAY<STRING>>")
    Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")) String table,
        @ArgumentHint(name = "where", type = @DataTypeHint("STRING"), isOptional = true)
            @Nullable String where,
        @ArgumentHint(name = "sort", type = @DataTypeHint("BOOLEAN"), isOptional = true)
            @Nullable Boolean sort,
        @ArgumentHint(name = "zorder_by", type = @DataTypeHint("STRING"), isOptional = true)
            @Nullable String zorderBy,
        @ArgumentHint(name = "dry_run", type = @DataTypeHint("BOOLEAN"), isOptional = true)
            @Nullable Boolean dryRun) {
      if (isSet(sort) && zorderBy != null) {
        throw SinterException.badInput("Cannot use both sort and zorder_by: choose one");
      }
      Layout sorted = isSet(sort) ? Layout.SORTED : null;
      Layout layout = zorderBy == null ? sorted : Layout.zOrder(zorderBy);
      return site.call(
          table,
          (name, warnings) -> {
            PassResult result =
                Optimize.run(passes(site, context), name, where, layout, isSet(dryRun));
            return columns(name + ": ", result, warnings);
          });
    }
  }

  /** {@code sys.upgrade}. */
  public static final class UpgradeCall extends AtSite {
    UpgradeCall(Site site) {
      super(site);
    }

    public @DataTypeHint(
        "ROW<summary STRING, commits INT, data_files_removed INT, data_files_added INT, format_version INT, warnings ARRAY<STRING>>")
    Row[] call(
        ProcedureContext context,
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")) String table,
        @ArgumentHint(name = "format_version", type = @DataTypeHint("INT")) Integer formatVersion,
        @ArgumentHint(name = "force", type = @DataTypeHint("BOOLEAN"), isOptional = true)
            @Nullable Boolean force,
        @ArgumentHint(name = "dry_run", type = @DataTypeHint("BOOLEAN"), isOptional = true)
            @Nullable Boolean dryRun) {
      return site.call(
          table,
          (name, warnings) -> {
            Upgrade.Result result =
                Upgrade.run(
                    passes(site, context),
                    name,
                    Objects.requireNonNullElse(formatVersion, 0),
                    isSet(force),
                    isSet(dryRun));
            return columns(
                name + ": " + result.describe() + "; ",
                result.pass(),
                warnings,
                result.toVersion());
          });
    }
  }
}
