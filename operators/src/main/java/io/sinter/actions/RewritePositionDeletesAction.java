package io.sinter.actions;

import io.sinter.catalog.TableView;
import io.sinter.flink.pass.PassResult;
import io.sinter.flink.pass.PassRunner;
import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.task.CommittedGroup;
import io.sinter.task.PreselectedGroup;
import io.sinter.task.TaskKind;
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

  RewritePositionDeletesAction(ActionContext context, Table table) {
    super(context, table);
  }

  @Override
  RewritePositionDeleteFiles self() {
    return this;
  }

  @Override
  Result run(PassRunner base, TableView table) {
    var planner = new BinPackRewritePositionDeletePlanner(table.table(), rows(), false);
    Map<String, String> options = optionsAmong(planner.validOptions());
    PassRunner passRunner = configure(base, options);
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
    List<PreselectedGroup> preselected =
        groups.stream().map(RewritePositionDeletesAction::preselect).toList();
    PassResult pass = pass(passRunner, table, preselected, null).orThrow();
    Set<String> removed =
        deletes(passRunner.load(table.name()), pass, Snapshot::removedDeleteFiles).stream()
            .map(ApplicableDeletes::id)
            .collect(Collectors.toSet());
    Map<Integer, List<CommittedGroup>> landed =
        pass.report().outcome().landed().stream()
            .collect(Collectors.groupingBy(CommittedGroup::preselectedNumber));
    for (RewritePositionDeletesGroup group : groups) {
      List<DeleteFile> gone =
          group.rewrittenDeleteFiles().stream()
              .filter(file -> removed.contains(ApplicableDeletes.id(file)))
              .toList();
      List<CommittedGroup> tasks = landed.getOrDefault(group.info().globalIndex(), List.of());
      if (!gone.isEmpty() || !tasks.isEmpty()) {
        result.addRewriteResults(
            ImmutableRewritePositionDeleteFiles.FileGroupRewriteResult.builder()
                .info(group.info())
                .rewrittenDeleteFilesCount(gone.size())
                .rewrittenBytesCount(
                    gone.stream().mapToLong(ScanTaskUtil::contentSizeInBytes).sum())
                .addedDeleteFilesCount(tasks.stream().mapToInt(CommittedGroup::addedFiles).sum())
                .addedBytesCount(tasks.stream().mapToLong(CommittedGroup::addedBytes).sum())
                .build());
      }
    }
    return result.build();
  }

  private static PreselectedGroup preselect(RewritePositionDeletesGroup group) {
    List<String> ids = group.rewrittenDeleteFiles().stream().map(ApplicableDeletes::id).toList();
    return new PreselectedGroup(group.info().globalIndex(), TaskKind.MERGE, ids);
  }
}
