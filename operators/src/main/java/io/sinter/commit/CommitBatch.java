package io.sinter.commit;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableView;
import io.sinter.commit.loop.CommitLoop;
import io.sinter.commit.loop.CommitProposal;
import io.sinter.commit.loop.CommitResult;
import io.sinter.commit.loop.SnapshotDiff;
import io.sinter.commit.loop.SnapshotDraft;
import io.sinter.commit.publish.Publisher;
import io.sinter.io.ByteMeter;
import io.sinter.io.MeteredIO;
import io.sinter.options.JobSettings;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.StagedWapBatch;
import io.sinter.task.CommittedGroup;
import io.sinter.task.HiddenHistoryCheck;
import io.sinter.task.Outcome;
import io.sinter.task.PlanHeader;
import io.sinter.task.ResourceUsage;
import io.sinter.task.TaskKind;
import io.sinter.task.TaskResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * One atomic commit of some of a plan's results: a snapshot for each step that has anything to do.
 * Afterwards it deletes the files that did not become the table's, unless the outcome is unknown.
 */
final class CommitBatch {
  /** What the steps and the files need once the table is loaded. */
  private record Tools(
      MeteredIO contentIo,
      MeteredIO metadataIo,
      Map<CommitStep, SnapshotStaging> steps,
      Publisher publisher) {}

  private final TableHandle table;
  private final ManifestCache manifests;
  private final PlanHeader plan;
  private final ReceiptWriter receipts;
  private final List<TaskResult> results;
  private final Set<String> planInputs;
  private final Function<RebaseFiles, List<CommitStep>> newSteps;
  private final ByteMeter meter;
  private @Nullable Tools tools;
  private @Nullable CommitScope scope;

  /** What to report if there turns out to be nothing to commit. */
  private Outcome idle = Outcome.NONE;

  CommitBatch(
      TableHandle table,
      ManifestCache manifests,
      ReceiptWriter receipts,
      List<TaskResult> results,
      Set<String> planInputs,
      Function<RebaseFiles, List<CommitStep>> newSteps) {
    this.table = table;
    this.manifests = manifests;
    this.plan = receipts.plan();
    this.receipts = receipts;
    this.results = results;
    this.planInputs = planInputs;
    this.newSteps = newSteps;
    this.meter = new ByteMeter(unusedAllowance(results), ByteMeter.UNLIMITED);
  }

  /** Rebased deletes are paid for from what the tasks did not use of their share of the budget. */
  private static long unusedAllowance(List<TaskResult> results) {
    double unused = 0;
    for (TaskResult result : results) {
      unused += result.task().allowanceBytes() - result.usage().bytesWritten();
    }
    return (long) unused;
  }

  Outcome commit(Backoff backoff) {
    CommitResult<Outcome> result = CommitLoop.run(table, backoff, this::propose);
    CommitProposal<Outcome> landed = result.landed();
    Outcome outcome = landed == null ? idle : landed.value();
    if (result.problem() != null) {
      outcome = Outcome.failed(result.problem());
    }
    List<String> written = new ArrayList<>();
    results.forEach(each -> written.addAll(each.candidate().locations()));
    if (tools != null) {
      written.addAll(tools.contentIo().created());
      written.addAll(tools.metadataIo().created());
    }
    result.discardUnused(table, written);
    return outcome
        .plus(Outcome.lostRaces(result.lostRaces()))
        .plus(Outcome.of(new ResourceUsage(meter.bytesRead(), meter.bytesWritten(), 0, 0)));
  }

  private @Nullable CommitProposal<Outcome> propose(TableView base, List<String> trace) {
    try {
      checkSameTable(base);
      checkSameFormat(base); // guard: same-format
      Snapshot source = base.metadata().snapshot(plan.snapshotId());
      SnapshotRef ref = base.metadata().ref(plan.policy().branch());
      if (source == null || ref == null || !ref.isBranch()) {
        HiddenHistoryCheck.check(base, plan);
        throw new ReplanException(
            "its snapshot has expired, or its branch is gone" + HiddenHistoryCheck.HINT);
      }
      checkAncestor(base.metadata(), ref.snapshotId()); // guard: ancestor
      checkNothingStaged(base.metadata());
      checkNotPublished(base); // guard: now-published
      scope = scope == null ? new CommitScope(base, source, planInputs, manifests) : scope;
      return build(base, scope, trace);
    } catch (ReplanException replan) {
      idle = Outcome.replan(replan.why());
      return null;
    }
  }

  private void checkSameTable(TableView base) {
    ReplanException.unless(base.uuid().equals(plan.tableUuid()), "the table was replaced");
  }

  private void checkSameFormat(TableView base) {
    ReplanException.unless(
        base.metadata().formatVersion() == plan.formatVersion(), "the table was upgraded");
  }

  private void checkNothingStaged(TableMetadata metadata) {
    ReplanException.unless(
        StagedWapBatch.on(
                metadata, plan.policy().branch(), plan.policy(), receipts.clock().instant())
            .isEmpty(),
        "a batch was staged for write-audit-publish");
  }

  /** On a branch that has become a target, this commit would stop the publishing. */
  private void checkNotPublished(TableView base) {
    Optional<String> target = JobSettings.NONE.resolveUnsized(base.properties()).publishTo();
    ReplanException.unless(
        !target.equals(Optional.of(plan.policy().branch())), "its branch is published to");
  }

  private void checkAncestor(TableMetadata metadata, long head) {
    ReplanException.unless(
        SnapshotUtil.isAncestorOf(head, plan.snapshotId(), metadata::snapshot),
        "the table was rolled back, or its history has expired");
  }

  private @Nullable CommitProposal<Outcome> build(
      TableView base, CommitScope files, List<String> trace) {
    Tools ready = tools(base);
    SnapshotDraft draft =
        new SnapshotDraft(
            table.operations(), base.with(ready.metadataIo()), plan.policy().branch(), manifests);
    Outcome outcome = plan.publishes() ? publish(ready.publisher(), draft, trace) : Outcome.NONE;
    for (Map.Entry<CommitStep, SnapshotStaging> step : ready.steps().entrySet()) {
      outcome = outcome.plus(stage(step.getKey(), step.getValue(), files, draft, trace));
    }
    outcome = outcome.plus(moveSource(ready.publisher(), draft, trace)); // guard: move-source
    CommitProposal<Outcome> proposal = draft.propose(outcome);
    idle = outcome;
    return proposal;
  }

  private Outcome publish(Publisher publisher, SnapshotDraft draft, List<String> trace) {
    TableView base = draft.view();
    checkPartitionTypes(base); // guard: published-partition-types
    return publisher.stage(
        draft,
        base.metadata().snapshot(plan.snapshotId()),
        (source, digest) -> receipts.ofPublication(source, digest, draft, trace).toSummary());
  }

  private Outcome moveSource(Publisher publisher, SnapshotDraft draft, List<String> trace) {
    return publisher.moveSource(
        draft, () -> receipts.of(new StepChange(), draft, trace, 0).toSummary());
  }

  private void checkPartitionTypes(TableView base) {
    for (TaskResult result : results) {
      ReplanException.unless(
          result.task().kind() == TaskKind.RETIRE
              || BranchHead.acceptsPartitions(
                  base, result.candidate(), base.spec(result.task().group().specId())),
          "a partition column changed its type");
    }
  }

  /** Adds the step's snapshot to the draft, if it has anything to do. */
  private Outcome stage(
      CommitStep step,
      SnapshotStaging staging,
      CommitScope files,
      SnapshotDraft draft,
      List<String> trace) {
    BranchHead head = files.head(draft.view(), draft.head());
    while (true) {
      StepChange change = step.against(files.source(), head);
      Outcome outcome = Outcome.NONE;
      for (String why : change.replans) {
        ReplanException.unless(plan.policy().partialProgress(), why);
        outcome = outcome.plus(Outcome.replan(why));
      }
      if (change.files.isEmpty()) {
        return outcome;
      }
      Map<String, String> summary = new HashMap<>(plan.snapshotProperties());
      summary.putAll(receipts.of(change, draft, trace, meter.bytesWritten()).toSummary());
      Snapshot snapshot = staging.stage(table.operations(), head, change, summary);
      SnapshotDiff diff = staging.diff(head, snapshot);
      List<DeleteFile> unasked = diff.check(change.files);
      boolean again = false;
      again |= step.rescue(unasked); // guard: keep-equalities
      if (!again) {
        change.files.addedLocations().forEach(draft::owns);
        draft.add(snapshot);
        return outcome
            .plus(Outcome.committed(snapshot.snapshotId(), diff.counts(), change.rebasedRows))
            .plus(Outcome.landed(CommittedGroup.of(change.included)));
      }
    }
  }

  private Tools tools(TableView base) {
    if (tools == null) {
      MeteredIO contentIo = new MeteredIO(base.io(), meter, manifests.ioParallelism());
      Map<CommitStep, SnapshotStaging> steps = new LinkedHashMap<>();
      newSteps
          .apply(new RebaseFiles(plan, base.with(contentIo)))
          .forEach(step -> steps.put(step, new SnapshotStaging(plan, manifests)));
      tools =
          new Tools(
              contentIo,
              new MeteredIO(base.io(), ByteMeter.unlimited()),
              steps,
              new Publisher(table.operations(), manifests, plan, results));
    }
    return tools;
  }
}
