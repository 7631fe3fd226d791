package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.format.DroppedColumns;
import io.sinter.options.TablePolicy;
import io.sinter.plan.Plan;
import io.sinter.plan.PlanScope;
import io.sinter.plan.Planner;
import io.sinter.plan.PlannerInput;
import io.sinter.plan.PreselectedPlanner;
import io.sinter.plan.SortPlanner;
import io.sinter.plan.WorkLimits;
import io.sinter.predicate.PartitionFilter;
import io.sinter.schedule.request.ActionOverrides;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.schedule.request.CompactionRequest.Verb;
import io.sinter.snapshot.FingerprintSet;
import io.sinter.snapshot.IndexedFile;
import io.sinter.snapshot.LiveFiles;
import io.sinter.task.FileGroup;
import io.sinter.task.Outcome;
import io.sinter.task.PlanHeader;
import io.sinter.task.RowOrdering;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * One request, carried out plan after plan. Its plans see only the debt that the table had when it
 * began, and what they have made of that, so it ends however fast others write.
 */
@Internal
public final class RequestProgress {
  /** Plans in a row that may lose to other writers before the run gives up. */
  private static final int MAX_FRUITLESS_PLANS = 5;

  private final CompactionRequest request;
  private final Expression filter;
  private final @Nullable RowOrdering ordering;
  private final DroppedColumns dropped;
  private final long startSequence;
  private final FingerprintSet startFiles;
  private final List<PlanHeader> plans = new ArrayList<>();

  /** Those of them that moved rows, which a sort must then merge with their new neighbours. */
  private final List<PlanHeader> moves = new ArrayList<>();

  /** It starts empty, so that it holds only files that were due for this request. */
  private final SetAsideTracker setAside = new SetAsideTracker();

  private Outcome total = Outcome.NONE;
  private int fruitless;
  private boolean lastPlanMoves;

  public RequestProgress(CompactionRequest request, TableState start) {
    TableView table = start.table();
    Instant now = start.now();
    this.request = request;
    request.check(table, now);
    this.filter = request.filter(table, now);
    this.ordering = request.order() == null ? null : request.order().on(table);
    this.dropped = new DroppedColumns(table);
    this.startSequence = table.metadata().lastSequenceNumber();
    this.startFiles = FingerprintSet.ofDataFiles(start.index());
  }

  /** The live files, without the deletes that others have added since the start. */
  LiveFiles filesInScope(LiveFiles live) {
    List<DeleteFile> deletes = live.deletes().stream().filter(d -> isInScope(d, live)).toList();
    return deletes.size() == live.deletes().size()
        ? live
        : new LiveFiles(live.specs(), live.data(), deletes);
  }

  private boolean isInScope(DeleteFile delete, LiveFiles live) {
    if (LiveFiles.sequence(delete) <= startSequence) {
      return true;
    }
    String target = ContentFileUtil.referencedDataFileLocation(delete);
    if (request.verb() == Verb.PURGE) {
      // Another writer may have folded the deletes that were there at the start into a new file.
      DataFile file = target == null ? null : live.data(target);
      return file != null && isMovable(file);
    }
    return target != null && wrote(delete.location());
  }

  PlanScope scope(LiveFiles live, TablePolicy policy) {
    PartitionFilter selected = new PartitionFilter(filter, live.specs());
    boolean purge = request.verb() == Verb.PURGE;
    boolean named = request.onlyFiles() != null;
    if (purge && !named) {
      dropped.inspect(live.data().stream().filter(selected).filter(this::isMovable).toList());
    }
    return new PlanScope(
        selected,
        this::isMovable,
        file -> (policy.rewriteAll() && wasThere(file)) || named || (purge && dropped.areIn(file)),
        purge,
        request.verb() == Verb.OPTIMIZE,
        WorkLimits.NONE);
  }

  Plan plan(PlannerInput plannerInput) {
    ActionOverrides overrides = request.overrides();
    if (overrides != null && !overrides.preselected().isEmpty()) {
      return PreselectedPlanner.plan(plannerInput, overrides.preselected(), ordering);
    }
    Plan plan =
        ordering == null ? Planner.plan(plannerInput) : SortPlanner.plan(plannerInput, ordering);
    lastPlanMoves = plan.groups().stream().anyMatch(FileGroup::changesSpec);
    return plan;
  }

  CompactionRequest request() {
    return request;
  }

  /** Whether the request may rewrite the file. */
  boolean isMovable(DataFile file) {
    if (request.onlyFiles() != null) {
      return request.onlyFiles().contains(file.location());
    } else if (moves.stream().anyMatch(plan -> plan.wrote(file.location()))) {
      return true;
    } else if (request.verb() == Verb.PURGE || ordering != null) {
      // By age, so that rows which another engine has compacted meanwhile are not missed. On format
      // version 1 files have no age.
      return startSequence == 0
          ? wasThere(file)
          : LiveFiles.sequence(file) <= startSequence && !wrote(file.location());
    }
    // Nor may a file that another compaction has made of them meanwhile stay in its old spec.
    boolean isAsOld =
        request.toCurrentSpec() && startSequence > 0 && LiveFiles.sequence(file) <= startSequence;
    return wasThere(file) || wrote(file.location()) || isAsOld;
  }

  private boolean wasThere(DataFile file) {
    return startFiles.has(IndexedFile.hash(file.location()));
  }

  private boolean wrote(String location) {
    return plans.stream().anyMatch(plan -> plan.wrote(location));
  }

  public SetAsideTracker setAside() {
    return setAside;
  }

  /** Sets aside the files that stopped a plan's tasks, and says whether any is new. */
  boolean learn(Outcome outcome, Instant now) {
    return !setAside.learn(outcome.setAside(), now).isEmpty();
  }

  /**
   * Counts a plan's outcome, and says whether another plan could get further.
   *
   * @param learnt what {@link #learn} said of it
   */
  boolean advance(PlanHeader plan, Outcome outcome, boolean learnt) {
    plans.add(plan);
    if (lastPlanMoves) {
      moves.add(plan);
    }
    total = total.plus(outcome);
    fruitless = outcome.commits() == 0 && !learnt ? fruitless + 1 : 0;
    if (outcome.replans() > 0 && fruitless >= MAX_FRUITLESS_PLANS) {
      fail(tooManyConflicts(outcome, fruitless));
    }
    return total.problem() == null && (outcome.commits() > 0 || outcome.replans() > 0 || learnt);
  }

  static Problem tooManyConflicts(Outcome last, int plans) {
    return new Problem(
        Code.COMMIT_REJECTED,
        "%d plans in a row could not be committed, the last because %s"
            .formatted(plans, last.lastReplan()));
  }

  void fail(Problem problem) {
    total = total.plus(Outcome.failed(problem));
  }

  /** Why the request was not completed: a failure, or else the files that had to be left. */
  @Nullable Problem problem() {
    return total.problem() == null ? SetAsideTracker.summary(setAside.files()) : total.problem();
  }

  Outcome total() {
    return total;
  }
}
