package io.sinter.actions;

import io.sinter.catalog.TableView;
import io.sinter.flink.pass.PassResult;
import io.sinter.flink.pass.PassRunner;
import io.sinter.snapshot.LiveFiles;
import io.sinter.table.SinterOptions;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.actions.ConvertEqualityDeleteFiles;
import org.apache.iceberg.expressions.Binder;

/** Converts every equality delete of the filter's partitions. */
final class ConvertEqualityDeletesAction
    extends PassAction<ConvertEqualityDeleteFiles, ConvertEqualityDeleteFiles.Result>
    implements ConvertEqualityDeleteFiles {

  private static final List<String> OWN =
      List.of(
          SinterOptions.BRANCH.key(),
          SinterOptions.REWRITE_JOB_ORDER.key(),
          SinterOptions.MAX_FILE_GROUP_SIZE_BYTES.key());

  /** Makes every equality delete due, and position deletes never due for their own sake. */
  private static final Map<String, String> EQUALITIES_ONLY =
      Map.of(
          SinterOptions.STRATEGY.key(), "rewrite-deletes",
          SinterOptions.EQUALITY_DELETE_MAX_AGE.key(), "0s",
          SinterOptions.POSITION_DELETE_FILE_THRESHOLD.key(), String.valueOf(Integer.MAX_VALUE));

  private record Counts(int convertedEqualityDeleteFilesCount, int addedPositionDeleteFilesCount)
      implements Result {}

  ConvertEqualityDeletesAction(ActionContext context, Table table) {
    super(context, table);
  }

  @Override
  ConvertEqualityDeleteFiles self() {
    return this;
  }

  @Override
  Result run(PassRunner base, TableView table) {
    PassRunner passRunner =
        configure(base, optionsAmong(OWN), OWN.toArray(String[]::new)).with(EQUALITIES_ONLY);
    // An unknown column should not have to wait for a cluster to start.
    Binder.bind(table.metadata().schema().asStruct(), rows(), true);
    if (passRunner.tableState(table).files().deletes().stream().noneMatch(LiveFiles::isEquality)) {
      return new Counts(0, 0);
    }
    PassResult pass = pass(passRunner, table, List.of(), null).orThrow();
    TableView after = passRunner.load(table.name());
    return new Counts(
        deletes(after, pass, Snapshot::removedDeleteFiles).stream()
            .filter(LiveFiles::isEquality)
            .toList()
            .size(),
        deletes(after, pass, Snapshot::addedDeleteFiles).size());
  }
}
