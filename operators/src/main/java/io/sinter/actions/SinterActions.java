package io.sinter.actions;

import io.sinter.catalog.CatalogConfig;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.actions.ActionsProvider;
import org.apache.iceberg.actions.ConvertEqualityDeleteFiles;
import org.apache.iceberg.actions.DeleteOrphanFiles;
import org.apache.iceberg.actions.ExpireSnapshots;
import org.apache.iceberg.actions.RemoveDanglingDeleteFiles;
import org.apache.iceberg.actions.RewriteDataFiles;
import org.apache.iceberg.actions.RewriteManifests;
import org.apache.iceberg.actions.RewritePositionDeleteFiles;

/**
 * Iceberg's maintenance actions, without Spark. Immutable.
 *
 * <pre>{@code
 * SinterActions.forCatalog(Map.of("catalog-type", "rest", "uri", uri))
 *     .rewritePositionDeletes(table)
 *     .option("partial-progress.enabled", "true")
 *     .execute();
 * }</pre>
 *
 * <p>An action that rewrites files, or looks for the unused files of a large table, runs as a Flink
 * job: on the cluster that runs the program, or else inside the process. Its tasks load the table
 * for themselves, so the provider needs the properties of the table's catalog. A table that it
 * finds there under the same name, but with another UUID, is refused.
 */
public final class SinterActions implements ActionsProvider {
  private final ActionContext context;

  private SinterActions(ActionContext context) {
    this.context = context;
  }

  /** For the tables of a catalog. Takes Iceberg's Flink catalog properties. */
  public static SinterActions forCatalog(Map<String, String> catalogProperties) {
    return new SinterActions(
        new ActionContext(new CatalogConfig(catalogProperties), null, Map.of()));
  }

  /** For tables from {@code HadoopTables} or a {@code HadoopCatalog}, which need no properties. */
  public static SinterActions forPaths() {
    return forCatalog(Map.of());
  }

  /** A provider whose jobs have this many rewrite subtasks. */
  public SinterActions withParallelism(int subtasks) {
    return new SinterActions(new ActionContext(context.catalog(), subtasks, context.flink()));
  }

  /** A provider whose jobs have this Flink option, such as {@code io.tmp.dirs}. */
  public SinterActions withFlinkOption(String key, String value) {
    Map<String, String> flink = new HashMap<>(context.flink());
    flink.put(key, value);
    return new SinterActions(
        new ActionContext(context.catalog(), context.parallelism(), Map.copyOf(flink)));
  }

  @Override
  public RewritePositionDeleteFiles rewritePositionDeletes(Table table) {
    return new RewritePositionDeletesAction(context, table);
  }

  /** The same as {@link #rewritePositionDeletes}. */
  public RewritePositionDeleteFiles rewritePositionDeleteFiles(Table table) {
    return rewritePositionDeletes(table);
  }

  @Override
  public RewriteDataFiles rewriteDataFiles(Table table) {
    return new RewriteDataFilesAction(context, table);
  }

  @Override
  public RemoveDanglingDeleteFiles removeDanglingDeleteFiles(Table table) {
    return new RemoveDanglingDeletesAction(context, table);
  }

  /** Replaces equality deletes with position deletes, and leaves the data files as they are. */
  public ConvertEqualityDeleteFiles convertEqualityDeleteFiles(Table table) {
    return new ConvertEqualityDeletesAction(context, table);
  }

  @Override
  public RewriteManifests rewriteManifests(Table table) {
    return new RewriteManifestsAction(context, table);
  }

  @Override
  public ExpireSnapshots expireSnapshots(Table table) {
    return new ExpireSnapshotsAction(context, table);
  }

  @Override
  public DeleteOrphanFiles deleteOrphanFiles(Table table) {
    return new DeleteOrphanFilesAction(context, table);
  }
}
