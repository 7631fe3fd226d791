package io.sinter.commit;

import io.sinter.Internal;
import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableHandle;
import io.sinter.options.TablePolicy;
import io.sinter.snapshot.ManifestCache;
import io.sinter.task.HiddenHistoryCheck;
import io.sinter.task.Outcome;
import io.sinter.task.PlanHeader;
import io.sinter.task.TaskKind;
import io.sinter.task.TaskResult;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Collects the results of one plan and commits them, in few batches: each commit can cost another
 * writer one of its retries. Data rewrites go before delete tasks, and every prefix is correct.
 */
@Internal
public final class Committer {
  private final TableHandle table;
  private final ManifestCache manifests;
  private final PlanHeader plan;
  private final InstantSource clock;
  private final List<TaskResult> waiting = new ArrayList<>();
  private final Map<Integer, Integer> arrivedByUnit = new HashMap<>();
  private final Set<String> inputs = new HashSet<>();
  private final KeyRanges keyRanges = new KeyRanges();
  private Backoff backoff;
  private int arrived;
  private int passed;
  private Instant lastCommit;
  private Outcome outcome = Outcome.NONE;

  public Committer(
      TableHandle table,
      ManifestCache manifests,
      PlanHeader plan,
      InstantSource clock,
      Backoff backoff) {
    this.table = table;
    this.manifests = manifests;
    this.plan = plan;
    this.clock = clock;
    this.backoff = backoff;
    this.lastCommit = clock.instant();
  }

  /** Takes over the result's files. It commits nothing yet. */
  public void add(TaskResult result) {
    arrived++;
    arrivedByUnit.merge(result.task().unit(), 1, Integer::sum);
    outcome = outcome.plus(Outcome.of(result.usage())).plus(Outcome.setAside(result.setAside()));
    if (result.problem() != null) {
      outcome = outcome.plus(Outcome.failed(result.problem(), List.of(result.task().index())));
    } else if (result.verified() == null && result.setAside().isEmpty()) {
      outcome =
          outcome.plus(Outcome.replan("its snapshot or table is gone" + HiddenHistoryCheck.HINT));
    }
    List<TaskResult> ranges = keyRanges.add(result);
    if (ranges.stream().anyMatch(range -> range.verified() == null)) {
      discard(ranges);
    } else if (ranges.size() == 1) {
      accept(result, 1);
    } else if (!ranges.isEmpty()) {
      KeyRanges.join(ranges)
          .ifPresentOrElse(whole -> accept(whole, ranges.size()), () -> disagree(ranges));
    }
  }

  private void accept(TaskResult result, int tasks) {
    passed += tasks;
    for (TaskResult part = result; part != null; part = part.spared()) {
      waiting.add(part);
      inputs.addAll(part.task().group().files());
    }
  }

  private void disagree(List<TaskResult> ranges) {
    discard(ranges);
    outcome = outcome.plus(Outcome.replan("the key ranges of a sort do not fit together"));
  }

  /** Commits what is ready, if the plan is complete or a partial commit is due. */
  public void commitIfDue() {
    TablePolicy policy = plan.policy();
    if (plan.stopsOnFailure() && outcome.problem() != null) {
      abandon();
      return;
    }
    if (!policy.partialProgress() || plan.publishes()) {
      if (arrived == plan.taskCount()) {
        commitWhole();
      }
      return;
    }
    List<TaskResult> ready = waiting.stream().filter(this::isReady).toList();
    boolean due =
        (long) ready.size() * policy.maxCommits() >= plan.taskCount()
            && !clock.instant().isBefore(lastCommit.plus(policy.minCommitInterval()));
    if (!ready.isEmpty() && (due || arrived == plan.taskCount())) {
      commitPart(ready);
    }
  }

  private boolean isReady(TaskResult result) {
    return isRewrite(result)
        || arrivedByUnit.getOrDefault(result.task().unit(), 0) == result.task().unitSize();
  }

  private void commitWhole() {
    List<TaskResult> all = List.copyOf(waiting);
    if (passed < plan.taskCount()) {
      abandon();
    } else {
      commit(
          all,
          rebaseFiles ->
              List.of(
                  new DataFileStep(rebaseFiles, rewrites(all)),
                  new DeleteFileStep(rebaseFiles, others(all))));
    }
  }

  private void commitPart(List<TaskResult> ready) {
    List<TaskResult> rewrites = rewrites(ready);
    List<TaskResult> others = others(ready);
    if (!rewrites.isEmpty()) {
      commit(rewrites, rebaseFiles -> dataSteps(rebaseFiles, rewrites));
    }
    // A rebase leaves its retiring to this step.
    if (!others.isEmpty() || (outcome.rebasedRows() > 0 && arrived == plan.taskCount())) {
      commit(others, rebaseFiles -> List.of(new DeleteFileStep(rebaseFiles, others)));
    }
  }

  private void commit(List<TaskResult> results, Function<RebaseFiles, List<CommitStep>> steps) {
    // From here the batch owns the files: only it knows whether they may have become the table's.
    waiting.removeIf(
        result ->
            results.stream().anyMatch(taken -> taken.task().index() == result.task().index()));
    CommitBatch batch =
        new CommitBatch(
            table, manifests, new ReceiptWriter(plan, outcome, clock), results, inputs, steps);
    Outcome committed = batch.commit(backoff);
    backoff = committed.problem() == null ? backoff : backoff.withoutPatience();
    outcome = outcome.plus(committed);
    lastCommit = clock.instant();
  }

  /**
   * Files that change spec may need a new sequence number, which would cost the others their place
   * before newer equality deletes. So they get a snapshot of their own, unless a plan commits
   * whole: after an upgrade, the first snapshot gives rows the ids that would spoil the second.
   */
  private static List<CommitStep> dataSteps(RebaseFiles rebaseFiles, List<TaskResult> rewrites) {
    List<CommitStep> steps = new ArrayList<>();
    for (boolean moves : List.of(false, true)) {
      List<TaskResult> some =
          rewrites.stream().filter(each -> each.task().group().changesSpec() == moves).toList();
      if (!some.isEmpty()) {
        steps.add(new DataFileStep(rebaseFiles, some));
      }
    }
    return steps;
  }

  private static boolean isRewrite(TaskResult result) {
    return result.task().kind() == TaskKind.REWRITE;
  }

  private static List<TaskResult> rewrites(List<TaskResult> results) {
    return results.stream()
        .filter(Committer::isRewrite)
        .sorted(Comparator.comparingInt(result -> result.task().index()))
        .toList();
  }

  private static List<TaskResult> others(List<TaskResult> results) {
    return results.stream().filter(result -> !isRewrite(result)).toList();
  }

  /** Deletes the files of results that no commit was tried for. */
  public void abandon() {
    waiting.addAll(keyRanges.removeAll());
    List<TaskResult> all = List.copyOf(waiting);
    waiting.clear();
    discard(all);
  }

  private void discard(List<TaskResult> results) {
    table.discard(
        results.stream()
            .filter(result -> result.verified() != null)
            .flatMap(result -> result.candidate().locations().stream())
            .toList());
  }

  /** Whether every task has arrived and been settled. */
  public boolean isFinished() {
    return arrived == plan.taskCount() && waiting.isEmpty();
  }

  public Outcome outcome() {
    return outcome;
  }
}
