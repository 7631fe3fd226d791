package io.sinter.flink.pass;

import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.catalog.Tables;
import io.sinter.flink.Environments;
import io.sinter.flink.JobSpec;
import io.sinter.flink.Topology;
import io.sinter.options.Policy;
import io.sinter.options.Settings;
import io.sinter.schedule.Services;
import io.sinter.schedule.Survey;
import io.sinter.schedule.request.Goal;
import io.sinter.schedule.status.Preview;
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
public record Passes(
    Tables tables, Settings settings, @Nullable Integer parallelism, Map<String, String> flink) {

  /** The same, with options that beat all others. */
  public Passes with(Map<String, String> options) {
    Map<String, String> command = new HashMap<>(settings.command());
    command.putAll(options);
    return new Passes(tables, new Settings(settings.job(), command), parallelism, flink);
  }

  /** Pursues the goal to its end or, on a dry run, makes only its first plan. */
  public PassResult run(TableView table, Goal goal, boolean dryRun) {
    if (dryRun) {
      return PassResult.planned(
          Preview.of(tables.handle(table.name()), survey(table), goal, Services.SHARED));
    }
    // Bad input should not have to wait for a cluster to start.
    goal.check(table, Services.SHARED.clock().instant());
    int subtasks = parallelism == null ? Environments.defaultParallelism(flink) : parallelism;
    JobSpec job =
        new JobSpec(
            JobSpec.DEFAULT_UID, tables.config(), List.of(table.name()), settings, goal, subtasks);
    return new PassResult(Topology.runOnce(Environments.create(job, flink), job), null);
  }

  public TableView load(TableName name) {
    return tables.handle(name).refresh();
  }

  public Survey survey(TableView table) {
    Policy policy = settings.resolve(table.properties());
    return Survey.of(table, policy, Services.SHARED.manifests(), Services.SHARED.clock().instant());
  }

  /** Flink's options may be credentials. */
  @Override
  public String toString() {
    return tables.config().toString();
  }
}
