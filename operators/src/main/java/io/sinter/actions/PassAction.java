package io.sinter.actions;

import io.sinter.catalog.TableView;
import io.sinter.flink.pass.PassResult;
import io.sinter.flink.pass.PassRunner;
import io.sinter.schedule.request.ActionOverrides;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.schedule.request.RequestedOrder;
import io.sinter.table.SinterOptions;
import io.sinter.task.PreselectedGroup;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** An action that is one pass of the four stages. */
abstract class PassAction<A, R> extends BaseAction<A, R> {
  /** These beat the table's {@code sinter.*} properties, which are tuned for the continuous job. */
  private static final Map<String, String> ICEBERG_DEFAULTS =
      Map.of(
          SinterOptions.PARTIAL_PROGRESS_ENABLED.key(), "false",
          SinterOptions.PARTIAL_PROGRESS_MAX_COMMITS.key(), "10",
          SinterOptions.MAX_CONCURRENT_FILE_GROUP_REWRITES.key(), "5",
          SinterOptions.MIN_COMMIT_INTERVAL.key(), "0s",
          SinterOptions.BRANCH.key(), SnapshotRef.MAIN_BRANCH);

  /** What every pass takes. */
  private static final Set<String> COMMON =
      Set.of(
          SinterOptions.PARTIAL_PROGRESS_ENABLED.key(),
          SinterOptions.PARTIAL_PROGRESS_MAX_COMMITS.key(),
          SinterOptions.MAX_CONCURRENT_FILE_GROUP_REWRITES.key(),
          SinterOptions.MIN_COMMIT_INTERVAL.key(),
          SinterOptions.WAP_MAX_WAIT.key(),
          SinterOptions.DAILY_BUDGET.key(),
          SinterOptions.MAX_BYTES_PER_SECOND.key(),
          SinterOptions.KEY_MEMORY.key());

  private final Map<String, String> summary = new HashMap<>();
  private Expression filter = Expressions.alwaysTrue();

  PassAction(ActionContext context, Table table) {
    super(context, table);
  }

  public A snapshotProperty(String property, String value) {
    summary.put(property, value);
    return self();
  }

  public A filter(Expression expression) {
    filter = Expressions.and(filter, expression);
    return self();
  }

  Expression rows() {
    return filter;
  }

  /** The options, which must be common ones or these. */
  Map<String, String> optionsAmong(Collection<String> own) {
    Set<String> valid = new HashSet<>(COMMON);
    valid.addAll(own);
    return checkedOptions(valid);
  }

  /** Passes with Iceberg's defaults, and with those of the options that are common or named. */
  static PassRunner configure(PassRunner passRunner, Map<String, String> options, String... named) {
    Map<String, String> taken = new HashMap<>(options);
    taken.keySet().removeIf(key -> !COMMON.contains(key) && !List.of(named).contains(key));
    return passRunner.with(ICEBERG_DEFAULTS).with(taken);
  }

  /** Does the picks or, given none, what the planner finds in the filter's partitions. */
  PassResult pass(
      PassRunner passRunner,
      TableView table,
      List<PreselectedGroup> preselected,
      @Nullable RequestedOrder order) {
    ActionOverrides overrides = new ActionOverrides(table.uuid(), filter, preselected, summary);
    return passRunner.run(
        table,
        new CompactionRequest(CompactionRequest.Verb.COMPACT, null, order, false, null, overrides),
        false);
  }

  /** The delete files that a pass's snapshots say they added or removed. */
  static List<DeleteFile> deletes(
      TableView after, PassResult pass, BiFunction<Snapshot, FileIO, Iterable<DeleteFile>> which) {
    List<DeleteFile> files = new ArrayList<>();
    for (long id : pass.report().outcome().snapshots()) {
      Snapshot snapshot = after.metadata().snapshot(id);
      if (snapshot == null) {
        throw new IllegalStateException(
            "Committed snapshot " + id + ", but cannot say what it did: it has already expired");
      }
      which.apply(snapshot, after.io()).forEach(files::add);
    }
    return files;
  }
}
