package io.sinter.actions;

import io.sinter.catalog.TableView;
import io.sinter.flink.pass.PassResult;
import io.sinter.flink.pass.PassRunner;
import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.LiveFiles;
import io.sinter.table.SinterOptions;
import io.sinter.task.PreselectedGroup;
import io.sinter.task.TaskKind;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.actions.ImmutableRemoveDanglingDeleteFiles;
import org.apache.iceberg.actions.RemoveDanglingDeleteFiles;

/** Removes the delete files that apply to no data file, whether or not there are partitions. */
final class RemoveDanglingDeletesAction
    extends PassAction<RemoveDanglingDeleteFiles, RemoveDanglingDeleteFiles.Result>
    implements RemoveDanglingDeleteFiles {

  RemoveDanglingDeletesAction(ActionContext context, Table table) {
    super(context, table);
  }

  @Override
  RemoveDanglingDeleteFiles self() {
    return this;
  }

  @Override
  Result run(PassRunner base, TableView table) {
    String branch = SinterOptions.BRANCH.key();
    PassRunner passRunner = configure(base, checkedOptions(Set.of(branch)), branch);
    return ImmutableRemoveDanglingDeleteFiles.Result.builder()
        .removedDeleteFiles(remove(this, passRunner, table))
        .build();
  }

  /** Removes those that dangle now, in a pass of the given action, and returns them. */
  static List<DeleteFile> remove(PassAction<?, ?> action, PassRunner passRunner, TableView table) {
    LiveFiles live = passRunner.tableState(passRunner.load(table.name())).files();
    List<String> ids =
        live.deletesUnusedBy(live.data()).stream().map(ApplicableDeletes::id).toList();
    if (ids.isEmpty()) {
      return List.of();
    }
    PassResult pass =
        action
            .pass(passRunner, table, List.of(new PreselectedGroup(1, TaskKind.RETIRE, ids)), null)
            .orThrow();
    return deletes(passRunner.load(table.name()), pass, Snapshot::removedDeleteFiles);
  }
}
