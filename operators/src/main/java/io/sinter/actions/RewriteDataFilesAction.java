package io.sinter.actions;

import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.flink.pass.PassResult;
import io.sinter.flink.pass.PassRunner;
import io.sinter.options.TablePolicy;
import io.sinter.schedule.request.RequestedOrder;
import io.sinter.table.SinterOptions;
import io.sinter.task.CommittedGroup;
import io.sinter.task.Outcome;
import io.sinter.task.PreselectedGroup;
import io.sinter.task.TaskKind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.actions.BinPackRewriteFilePlanner;
import org.apache.iceberg.actions.ImmutableRewriteDataFiles;
import org.apache.iceberg.actions.RewriteDataFiles;
import org.apache.iceberg.actions.RewriteFileGroup;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Iceberg's own planner makes the groups, so they are the ones that Spark would rewrite. */
final class RewriteDataFilesAction extends PassAction<RewriteDataFiles, RewriteDataFiles.Result>
    implements RewriteDataFiles {
  private static final Logger LOG = LoggerFactory.getLogger(RewriteDataFilesAction.class);
  private static final String BRANCH = SinterOptions.BRANCH.key();

  /** Null until a strategy is chosen. Bin-packing has no layout. */
  private @Nullable Supplier<@Nullable RequestedOrder> strategy;

  RewriteDataFilesAction(ActionContext context, Table table) {
    super(context, table);
  }

  @Override
  RewriteDataFiles self() {
    return this;
  }

  @Override
  public RewriteDataFiles binPack() {
    return choose(() -> null);
  }

  @Override
  public RewriteDataFiles sort() {
    return choose(() -> RequestedOrder.SORTED);
  }

  @Override
  public RewriteDataFiles sort(SortOrder sortOrder) {
    return choose(() -> new RequestedOrder(List.of(), sortOrder));
  }

  @Override
  public RewriteDataFiles zOrder(String... columns) {
    List<String> names = List.of(columns);
    return choose(() -> RequestedOrder.zOrder(names));
  }

  private RewriteDataFiles choose(Supplier<@Nullable RequestedOrder> chosen) {
    if (strategy != null) {
      throw new IllegalArgumentException("Cannot choose a second strategy for one rewrite");
    }
    strategy = chosen;
    return this;
  }

  @Override
  Result run(PassRunner base, TableView table) {
    Map<String, String> options = ownOptions(table);
    PassRunner passRunner = configure(base, options, TARGET_FILE_SIZE_BYTES, BRANCH);
    TablePolicy policy = passRunner.settings().resolve(table);
    RequestedOrder order = strategy == null ? null : strategy.get();
    if (order != null) {
      order.on(table);
    }
    int failuresAllowed =
        PropertyUtil.propertyAsInt(
            options, PARTIAL_PROGRESS_MAX_FAILED_COMMITS, policy.maxCommits());
    List<RewriteFileGroup> groups = plan(table, table.head(policy.branch()), options);
    Outcome outcome = Outcome.NONE;
    if (!groups.isEmpty()) {
      List<PreselectedGroup> preselected =
          groups.stream().map(RewriteDataFilesAction::preselect).toList();
      PassResult pass = pass(passRunner, table, preselected, order);
      outcome = pass.report().outcome();
      checkFailure(
          pass,
          policy.partialProgress()
              && failedCommits(groups.size(), outcome, policy.maxCommits()) <= failuresAllowed);
    }
    int removedDeletes = outcome.files().deletesRemoved();
    if (PropertyUtil.propertyAsBoolean(options, REMOVE_DANGLING_DELETES, false)) {
      removedDeletes += RemoveDanglingDeletesAction.remove(this, passRunner, table).size();
    }
    return results(groups, outcome).removedDeleteFilesCount(removedDeletes).build();
  }

  private Map<String, String> ownOptions(TableView table) {
    Set<String> valid = new HashSet<>(new BinPackRewriteFilePlanner(table.table()).validOptions());
    valid.addAll(
        List.of(
            BRANCH,
            REMOVE_DANGLING_DELETES,
            USE_STARTING_SEQUENCE_NUMBER,
            OUTPUT_SPEC_ID,
            PARTIAL_PROGRESS_MAX_FAILED_COMMITS));
    Map<String, String> options = optionsAmong(valid);
    if (options.containsKey(OUTPUT_SPEC_ID)) {
      throw SinterException.badInput(
          "Cannot use option '%s': rows stay in their spec, where equality deletes can reach them"
              .formatted(OUTPUT_SPEC_ID));
    }
    if (!PropertyUtil.propertyAsBoolean(options, USE_STARTING_SEQUENCE_NUMBER, true)) {
      throw SinterException.badInput(
          "Cannot turn off '%s': new files always keep it, so that concurrent deletes reach them"
              .formatted(USE_STARTING_SEQUENCE_NUMBER));
    }
    options.putIfAbsent(
        TARGET_FILE_SIZE_BYTES,
        table
            .metadata()
            .property(
                TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
                String.valueOf(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT)));
    return options;
  }

  private List<RewriteFileGroup> plan(
      TableView table, @Nullable Snapshot head, Map<String, String> options) {
    Long snapshotId = head == null ? null : head.snapshotId();
    var planner = new BinPackRewriteFilePlanner(table.table(), rows(), snapshotId, false);
    planner.init(SizeOptions.inBytes(options));
    List<RewriteFileGroup> groups = new ArrayList<>();
    if (head != null) {
      planner.plan().groups().forEach(groups::add);
    }
    return groups;
  }

  private static PreselectedGroup preselect(RewriteFileGroup group) {
    List<String> files = group.fileScanTasks().stream().map(t -> t.file().location()).toList();
    return new PreselectedGroup(group.info().globalIndex(), TaskKind.REWRITE, files);
  }

  /**
   * Spark shares the groups evenly among its commits. Here whatever is ready shares one, so the
   * commits that were made say nothing of how many failed.
   */
  private static int failedCommits(int groups, Outcome outcome, int maxCommits) {
    long failed =
        groups
            - outcome.landed().stream().map(CommittedGroup::preselectedNumber).distinct().count();
    return (int) Math.ceil(failed / Math.ceil((double) groups / maxCommits));
  }

  /** A result can list failed groups, but cannot say that a commit may or may not have landed. */
  private static void checkFailure(PassResult pass, boolean tolerated) {
    Problem problem = pass.report().problem();
    if (problem == null) {
      return;
    }
    if (!tolerated || problem.code().blamesInput() || problem.code() == Code.COMMIT_UNKNOWN) {
      pass.orThrow();
    }
    LOG.warn("Some groups were not rewritten: {}", problem.message());
  }

  private static ImmutableRewriteDataFiles.Result.Builder results(
      List<RewriteFileGroup> groups, Outcome outcome) {
    var result = ImmutableRewriteDataFiles.Result.builder();
    Map<Integer, List<CommittedGroup>> landed =
        outcome.landed().stream().collect(Collectors.groupingBy(CommittedGroup::preselectedNumber));
    for (RewriteFileGroup group : groups) {
      List<CommittedGroup> tasks = landed.getOrDefault(group.info().globalIndex(), List.of());
      int rewritten = tasks.stream().mapToInt(CommittedGroup::inputFiles).sum();
      if (rewritten > 0) {
        result.addRewriteResults(
            ImmutableRewriteDataFiles.FileGroupRewriteResult.builder()
                .info(group.info())
                .rewrittenDataFilesCount(rewritten)
                .rewrittenBytesCount(tasks.stream().mapToLong(CommittedGroup::inputBytes).sum())
                .addedDataFilesCount(tasks.stream().mapToInt(CommittedGroup::addedFiles).sum())
                .removedDeleteFilesCount(group.danglingDVs().size())
                .build());
      }
      if (rewritten < group.inputFileNum()) {
        result.addRewriteFailures(
            ImmutableRewriteDataFiles.FileGroupFailureResult.builder()
                .info(group.info())
                .dataFilesCount(group.inputFileNum() - rewritten)
                .build());
      }
    }
    return result;
  }
}
