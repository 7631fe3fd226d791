package io.sinter.sql;

import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableName;
import io.sinter.error.SinterException;
import io.sinter.flink.ExecutionEnvironments;
import io.sinter.flink.pass.PassRunner;
import io.sinter.options.JobSettings;
import io.sinter.upkeep.Workers;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.apache.iceberg.catalog.Namespace;
import org.jspecify.annotations.Nullable;

/** Where a catalog's procedures work, and what they all do on the way in and out. */
record ProcedureEnvironment(CatalogTables tables, Namespace base, JobSettings settings) {
  /**
   * Flink drops an argument that no parameter is named for before a procedure can see it, so this
   * likely misspelling of dry_run would make the run real. Each procedure declares it only to
   * refuse it. Flink itself refuses a name that differs from a declared one only in letter case.
   */
  static final String MISSPELT = "dryrun";

  Row[] call(
      @Nullable String table,
      @Nullable Boolean dryRun,
      @Nullable Boolean misspelt,
      Function<ProcedureCall, Row> work) {
    if (misspelt != null) {
      throw SinterException.badInput(
          "There is no argument '" + MISSPELT + "'. Did you mean 'dry_run'?");
    }
    try {
      TableName name = TableName.parse(Objects.requireNonNullElse(table, ""));
      if (name.isPattern()) {
        throw SinterException.badInput("A procedure takes one table, not the pattern " + name);
      }
      return new Row[] {
        work.apply(new ProcedureCall(tables, settings, qualify(name), isSet(dryRun)))
      };
    } catch (Throwable e) {
      // The cause is left out, because its messages may quote a credential.
      throw tables.config().describe(e).toException();
    }
  }

  /** Iceberg's name for what SQL calls db.table. */
  TableName qualify(TableName name) {
    return name.isPath() || base.isEmpty() ? name : new TableName(base + "." + name);
  }

  /** Runs jobs on the session's cluster, without those of its settings that suit only queries. */
  PassRunner passRunner(ProcedureContext context) {
    StreamExecutionEnvironment session = context.getExecutionEnvironment();
    Map<String, String> flink = new HashMap<>(session.getConfiguration().toMap());
    // The stages feed back into each other, which batch mode would deadlock.
    flink.put(ExecutionOptions.RUNTIME_MODE.key(), "STREAMING");
    // Or a cluster that YARN starts for this one job would not wait for its report to be fetched.
    flink.put(DeploymentOptions.ATTACHED.key(), "true");
    // A savepoint is another job's. Flink 1.20 renamed the keys.
    flink
        .keySet()
        .removeIf(
            key ->
                StringUtils.startsWithAny(
                    key, "execution.savepoint.", "execution.state-recovery."));
    if (!ExecutionEnvironments.isRemote(flink)) {
      // An embedded cluster is started for the job, and must have as many slots as that needs.
      flink.remove(TaskManagerOptions.NUM_TASK_SLOTS.key());
    }
    return new PassRunner(tables, settings, Math.max(1, session.getParallelism()), flink);
  }

  Workers workers(ProcedureContext context) {
    return passRunner(context).workers();
  }

  static boolean isSet(@Nullable Boolean flag) {
    return Boolean.TRUE.equals(flag);
  }
}
