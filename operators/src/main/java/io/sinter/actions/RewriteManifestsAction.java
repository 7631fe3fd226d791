package io.sinter.actions;

import io.sinter.catalog.TableView;
import io.sinter.flink.pass.PassRunner;
import io.sinter.upkeep.manifests.ManifestRewrite;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.actions.ImmutableRewriteManifests;
import org.apache.iceberg.actions.RewriteManifests;

/** A checkpoint, by default of the current spec alone. */
final class RewriteManifestsAction
    extends UpkeepAction<RewriteManifests, RewriteManifests.Result, ManifestRewrite>
    implements RewriteManifests {

  RewriteManifestsAction(ActionContext context, Table table) {
    super(context, table);
  }

  @Override
  RewriteManifests self() {
    return this;
  }

  @Override
  public RewriteManifests specId(int specId) {
    return set(checkpoint -> checkpoint.specId(specId));
  }

  @Override
  public RewriteManifests rewriteIf(Predicate<ManifestFile> predicate) {
    return set(checkpoint -> checkpoint.rewriteIf(predicate));
  }

  @Override
  public RewriteManifests sortBy(List<String> partitionFields) {
    return set(checkpoint -> checkpoint.sortBy(partitionFields));
  }

  @Override
  public RewriteManifests stagingLocation(String location) {
    return set(checkpoint -> checkpoint.stagingLocation(location));
  }

  @Override
  public RewriteManifests snapshotProperty(String property, String value) {
    return set(checkpoint -> checkpoint.snapshotProperty(property, value));
  }

  @Override
  Result run(PassRunner passRunner, TableView table) {
    // Spark's one option only tunes Spark, so it is taken and has no effect.
    checkedOptions(Set.of("use-caching"));
    ManifestRewrite checkpoint =
        new ManifestRewrite(target(passRunner, table)).specId(table.metadata().defaultSpecId());
    ManifestRewrite.Result result = configured(checkpoint).run();
    return ImmutableRewriteManifests.Result.builder()
        .rewrittenManifests(result.rewritten())
        .addedManifests(result.added())
        .build();
  }
}
