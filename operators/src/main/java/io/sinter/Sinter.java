package io.sinter;

import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.TableName;
import io.sinter.flink.JobSpec;
import io.sinter.flink.JobTopology;
import io.sinter.options.JobSettings;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.table.SinterOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Attaches compaction to a Flink job of your own.
 *
 * <pre>{@code
 * Sinter.forCatalog(Map.of("catalog-type", "rest", "uri", uri))
 *     .tables("db.*")
 *     .option("min-input-files", "10")
 *     .attach(env);
 * }</pre>
 *
 * <p>The stages keep no state and need no checkpoints. The job's restart strategy is left as it is.
 */
public final class Sinter {
  private final CatalogConfig catalog;
  private final List<TableName> tables = new ArrayList<>();
  private final Map<String, String> options = new HashMap<>();
  private @Nullable Integer parallelism;
  private String uid = JobSpec.DEFAULT_UID;

  private Sinter(CatalogConfig catalog) {
    this.catalog = catalog;
  }

  /** Takes Iceberg's Flink catalog properties. Tables given by directory need none. */
  public static Sinter forCatalog(Map<String, String> catalogProperties) {
    return new Sinter(new CatalogConfig(catalogProperties));
  }

  /**
   * Adds tables: {@code db.table}, a pattern such as {@code db.*}, or a directory. With none, the
   * job keeps the catalog's tables that have {@code sinter.enabled=true}.
   */
  public Sinter tables(String... names) {
    for (String name : names) {
      tables.add(TableName.parse(name));
    }
    return this;
  }

  /**
   * Sets one of the {@link SinterOptions}. In the continuous job a table's own property beats it;
   * in one pass it beats the property.
   */
  public Sinter option(String key, String value) {
    options.put(key, value);
    return this;
  }

  /** The number of rewrite subtasks; by default, the environment's parallelism. */
  public Sinter parallelism(int subtasks) {
    this.parallelism = subtasks;
    return this;
  }

  /** The prefix of the operators' uids. Each attachment in one job needs its own. */
  public Sinter uid(String prefix) {
    this.uid = prefix;
    return this;
  }

  /** Attaches stages that keep the tables compacted for as long as the job runs. */
  public void attach(StreamExecutionEnvironment env) {
    attach(env, new JobSettings(options, Map.of()), null);
  }

  /**
   * Attaches stages that do whatever is worth doing now on one table, and then finish. If the pass
   * fails, so does the job. A checkpoint cannot complete while the pass runs.
   */
  public void attachOnePass(StreamExecutionEnvironment env) {
    attach(env, new JobSettings(Map.of(), options), CompactionRequest.COMPACT);
  }

  private void attach(
      StreamExecutionEnvironment env, JobSettings settings, @Nullable CompactionRequest request) {
    int subtasks = parallelism == null ? Math.max(1, env.getParallelism()) : parallelism;
    JobTopology.attach(env, new JobSpec(uid, catalog, tables, settings, request, subtasks));
  }
}
