package io.sinter.actions;

import io.sinter.catalog.TableView;
import io.sinter.flink.pass.PassRunner;
import io.sinter.upkeep.vacuum.OrphanFiles;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Table;
import org.apache.iceberg.actions.DeleteOrphanFiles;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The second half of a vacuum. */
final class DeleteOrphanFilesAction
    extends FileDeletingAction<DeleteOrphanFiles, DeleteOrphanFiles.Result, OrphanFiles>
    implements DeleteOrphanFiles {
  private static final Logger LOG = LoggerFactory.getLogger(DeleteOrphanFilesAction.class);

  DeleteOrphanFilesAction(ActionContext context, Table table) {
    super(context, table);
  }

  @Override
  DeleteOrphanFiles self() {
    return this;
  }

  @Override
  public DeleteOrphanFiles location(String location) {
    return set(orphans -> orphans.location(location));
  }

  @Override
  public DeleteOrphanFiles olderThan(long timestampMillis) {
    return set(orphans -> orphans.olderThan(Instant.ofEpochMilli(timestampMillis)));
  }

  @Override
  public DeleteOrphanFiles prefixMismatchMode(PrefixMismatchMode mode) {
    return set(orphans -> orphans.prefixMismatchMode(mode));
  }

  @Override
  public DeleteOrphanFiles equalSchemes(Map<String, String> schemes) {
    return set(orphans -> orphans.equalSchemes(schemes));
  }

  @Override
  public DeleteOrphanFiles equalAuthorities(Map<String, String> authorities) {
    return set(orphans -> orphans.equalAuthorities(authorities));
  }

  @Override
  Result run(PassRunner passRunner, TableView table) {
    checkedOptions(Set.of());
    OrphanFiles orphans =
        configured(new OrphanFiles(target(passRunner, table))).deleteWith(fileDeleter());
    List<String> deleted = orphans.run();
    orphans.warnings().forEach(warning -> LOG.warn("{}: {}", table, warning));
    return new Found(deleted);
  }

  record Found(List<String> orphanFileLocations) implements Result {
    /** Iceberg 1.11 adds this to the interface, with a default of zero. */
    @SuppressWarnings("MissingOverride")
    public long orphanFilesCount() {
      return orphanFileLocations.size();
    }
  }
}
