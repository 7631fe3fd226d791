package io.sinter.flink.pass;

import io.sinter.Internal;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.flink.ExecutionEnvironments;
import io.sinter.flink.JobSpec;
import io.sinter.flink.JobTopology;
import io.sinter.options.JobSettings;
import io.sinter.options.TablePolicy;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.TableState;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.schedule.status.PlanPreview;
import io.sinter.upkeep.Workers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs passes of the four stages, each as a Flink job of its own.
 *
 * @param parallelism null for the cluster's default
 * @param flink Flink's options
 */
@Internal
public record PassRunner(
    CatalogTables tables,
    JobSettings settings,
    @Nullable Integer parallelism,
    Map<String, String> flink) {

  /** The same, with options that beat all others. */
  public PassRunner with(Map<String, String> options) {
    Map<String, String> command = new HashMap<>(settings.command());
    command.putAll(options);
    return new PassRunner(
        tables, new JobSettings(settings.job(), settings.policies(), command), parallelism, flink);
  }

  /** Runs the request to its end or, on a dry run, makes only its first plan. */
  public PassResult run(TableView table, CompactionRequest request, boolean dryRun) {
    if (dryRun) {
      return PassResult.planned(
          PlanPreview.of(
              tables.handle(table.name()), table, settings, request, StageServices.SHARED));
    }
    // Bad input should not have to wait for a cluster to start.
    request.check(table, StageServices.SHARED.clock().instant());
    int subtasks =
        parallelism == null ? ExecutionEnvironments.defaultParallelism(flink) : parallelism;
    JobSpec job =
        new JobSpec(
            JobSpec.DEFAULT_UID,
            tables.config(),
            List.of(table.name()),
            settings,
            request,
            subtasks);
    return new PassResult(JobTopology.runOnce(ExecutionEnvironments.create(job, flink), job), null);
  }

  /** The same cluster, for the tasks of upkeep. */
  public Workers workers() {
    return new ClusterWorkers(tables.config(), parallelism, () -> flink);
  }

  public TableView load(TableName name) {
    return tables.handle(name).refresh();
  }

  /** With the files that the request may touch. */
  TableState tableState(TableView table, CompactionRequest request) {
    StageServices services = StageServices.SHARED;
    TablePolicy policy = settings.resolve(table);
    return TableState.forRequest(
        table, policy, services.manifests(), services.clock().instant(), request);
  }

  /** With every delete file, but for the one that a tidy data file may have. */
  public TableState tableState(TableView table) {
    TablePolicy policy = settings.resolve(table);
    return TableState.forUpkeep(
        table, policy, StageServices.SHARED.manifests(), StageServices.SHARED.clock().instant());
  }

  /** Flink's options may be credentials. */
  @Override
  public String toString() {
    return tables.config().toString();
  }
}
