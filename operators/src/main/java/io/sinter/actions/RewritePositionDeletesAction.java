package io.sinter.actions;

import io.sinter.catalog.TableView;
import io.sinter.flink.pass.PassResult;
import io.sinter.flink.pass.Passes;
import io.sinter.snapshot.Deletes;
import io.sinter.task.Kind;
import io.sinter.task.Landed;
import io.sinter.task.Pick;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.actions.BinPackRewritePositionDeletePlanner;
import org.apache.iceberg.actions.ImmutableRewritePositionDeleteFiles;
import org.apache.iceberg.actions.RewritePositionDeleteFiles;
import org.apache.iceberg.actions.RewritePositionDeletesGroup;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.ScanTaskUtil;

/** Iceberg's own planner makes the groups, so they are the ones that Spark would rewrite. */
final class RewritePositionDeletesAction
    extends PassAction<RewritePositionDeleteFiles, RewritePositionDeleteFiles.Result>
    implements RewritePositionDeleteFiles {

  RewritePositionDeletesAction(Site site, Table table) {
    super(site, table);
  }

  @Override
  RewritePositionDeleteFiles self() {
    return this;
  }

  @Override
  Result run(Passes base, TableView table) {
    var planner = new BinPackRewritePositionDeletePlanner(table.table(), rows(), false);
    Map<String, String> options = optionsAmong(planner.validOptions());
    Passes passes = configure(base, options);
    planner.init(SizeOptions.inBytes(options));
    List<RewritePositionDeletesGroup> groups = new ArrayList<>();
    if (table.metadata().currentSnapshot() != null) {
      planner.plan().groups().forEach(groups::add);
    }
    var result = ImmutableRewritePositionDeleteFiles.Result.builder();
    // As in Spark: a data file has one vector already, so there is nothing to merge.
    if (groups.stream()
        .flatMap(group -> group.rewrittenDeleteFiles().stream())
        .allMatch(ContentFileUtil::isDV)) {
      return result.build();
    }
    List<Pick> picks = groups.stream().map(RewritePositionDeletesAction::pick).toList();
    PassResult pass = pass(passes, table, picks, null).orThrow();
    Set<String> removed =
        deletes(passes.load(table.name()), pass, Snapshot::removedDeleteFiles).stream()
            .map(Deletes::id)
            .collect(Collectors.toSet());
    Map<Integer, List<Landed>> landed =
        pass.report().outcome().landed().stream().collect(Collectors.groupingBy(Landed::pick));
    for (RewritePositionDeletesGroup group : groups) {
      List<DeleteFile> gone =
          group.rewrittenDeleteFiles().stream()
              .filter(file -> removed.contains(Deletes.id(file)))
              .toList();
      List<Landed> tasks = landed.getOrDefault(group.info().globalIndex(), List.of());
      if (!gone.isEmpty() || !tasks.isEmpty()) {
        result.addRewriteResults(
            ImmutableRewritePositionDeleteFiles.FileGroupRewriteResult.builder()
                .info(group.info())
                .rewrittenDeleteFilesCount(gone.size())
                .rewrittenBytesCount(
                    gone.stream().mapToLong(ScanTaskUtil::contentSizeInBytes).sum())
                .addedDeleteFilesCount(tasks.stream().mapToInt(Landed::addedFiles).sum())
                .addedBytesCount(tasks.stream().mapToLong(Landed::addedBytes).sum())
                .build());
      }
    }
    return result.build();
  }

  private static Pick pick(RewritePositionDeletesGroup group) {
    List<String> ids = group.rewrittenDeleteFiles().stream().map(Deletes::id).toList();
    return new Pick(group.info().globalIndex(), Kind.MERGE, ids);
  }
}
