package io.sinter.commit;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableView;
import io.sinter.commit.loop.CommitLoop;
import io.sinter.commit.loop.CommitLoop.Proposal;
import io.sinter.commit.loop.DroppedSourceManifests;
import io.sinter.commit.loop.SnapshotDiff;
import io.sinter.io.ByteMeter;
import io.sinter.io.MeteredIO;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.StagedWapBatch;
import io.sinter.task.CommittedGroup;
import io.sinter.task.HiddenHistoryCheck;
import io.sinter.task.Outcome;
import io.sinter.task.PlanHeader;
import io.sinter.task.ResourceUsage;
import io.sinter.task.TaskResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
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
  /** What an attempt achieves if it lands, and the files that the table then owns. */
  private record Effect(Outcome outcome, Set<String> files) {}

  /** What the steps and the files need once the table is loaded. */
  private record Tools(
      MeteredIO contentIo, MeteredIO metadataIo, Map<CommitStep, SnapshotStaging> steps) {}

  private final TableHandle table;
  private final ManifestCache manifests;
  private final PlanHeader plan;
  private final ReceiptWriter receipts;
  private final List<TaskResult> results;
  private final Function<RebaseFiles, List<CommitStep>> newSteps;
  private final ByteMeter meter;
  private @Nullable Tools tools;

  /** What to report if there turns out to be nothing to commit. */
  private Outcome idle = Outcome.NONE;

  CommitBatch(
      TableHandle table,
      ManifestCache manifests,
      ReceiptWriter receipts,
      List<TaskResult> results,
      Function<RebaseFiles, List<CommitStep>> newSteps) {
    this.table = table;
    this.manifests = manifests;
    this.plan = receipts.plan();
    this.receipts = receipts;
    this.results = results;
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
    CommitLoop.Result<Effect> result = CommitLoop.publish(table, backoff, this::propose);
    Proposal<Effect> landed = result.landed();
    Outcome outcome = landed == null ? idle : landed.value().outcome();
    if (result.problem() != null) {
      outcome = Outcome.failed(result.problem());
    }
    Set<String> unused = new HashSet<>();
    results.forEach(each -> unused.addAll(each.candidate().locations()));
    if (tools != null) {
      unused.addAll(tools.contentIo().created());
      unused.addAll(tools.metadataIo().created());
    }
    unused.removeAll(landed == null ? Set.of() : landed.value().files());
    unused.removeIf(file -> result.isUnknown()); // guard: keep-when-unknown
    table.discard(unused);
    return outcome
        .plus(Outcome.lostRaces(result.lostRaces()))
        .plus(Outcome.of(new ResourceUsage(meter.bytesRead(), meter.bytesWritten(), 0, 0)));
  }

  private @Nullable Proposal<Effect> propose(TableView base, List<String> trace) {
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
      return build(base, LiveFiles.at(base, source, manifests), ref.snapshotId(), trace);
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

  private void checkAncestor(TableMetadata metadata, long head) {
    ReplanException.unless(
        SnapshotUtil.isAncestorOf(head, plan.snapshotId(), metadata::snapshot),
        "the table was rolled back, or its history has expired");
  }

  private @Nullable Proposal<Effect> build(
      TableView base, LiveFiles source, long headId, List<String> trace) {
    Tools ready = tools(base);
    TableView view = base.with(ready.metadataIo());
    Snapshot parent = base.metadata().snapshot(headId);
    List<Snapshot> snapshots = new ArrayList<>();
    Set<String> files = new HashSet<>();
    Outcome outcome = Outcome.NONE;
    for (Map.Entry<CommitStep, SnapshotStaging> step : ready.steps().entrySet()) {
      BranchHead head = BranchHead.at(view, parent, manifests);
      Staged staged = stage(step.getKey(), step.getValue(), source, head, trace, snapshots.size());
      outcome = outcome.plus(staged.outcome());
      if (staged.snapshot() != null) {
        parent = staged.snapshot();
        snapshots.add(parent);
        files.addAll(staged.files());
        TableMetadata.Builder next = TableMetadata.buildFrom(view.metadata());
        view = view.with(next.setBranchSnapshot(parent, plan.policy().branch()).build());
      }
    }
    Snapshot merged = DroppedSourceManifests.merge(table.operations(), view, snapshots, manifests);
    if (merged != null) {
      snapshots.add(merged);
      files.add(merged.manifestListLocation());
      ManifestCache.list(view, merged).forEach(manifest -> files.add(manifest.path()));
      TableMetadata.Builder next = TableMetadata.buildFrom(view.metadata());
      view = view.with(next.setBranchSnapshot(merged, plan.policy().branch()).build());
    }
    idle = outcome;
    return snapshots.isEmpty()
        ? null
        : new Proposal<>(view.metadata(), snapshots, new Effect(outcome, files));
  }

  private record Staged(@Nullable Snapshot snapshot, Outcome outcome, List<String> files) {}

  private Staged stage(
      CommitStep step,
      SnapshotStaging staging,
      LiveFiles source,
      BranchHead head,
      List<String> trace,
      int earlier) {
    while (true) {
      StepChange change = step.against(source, head);
      Outcome outcome = Outcome.NONE;
      for (String why : change.replans) {
        ReplanException.unless(plan.policy().partialProgress(), why);
        outcome = outcome.plus(Outcome.replan(why));
      }
      if (change.isEmpty()) {
        return new Staged(null, outcome, List.of());
      }
      Map<String, String> summary = new HashMap<>(plan.snapshotProperties());
      summary.putAll(receipts.of(change, earlier, trace, meter.bytesWritten()).toSummary());
      Snapshot snapshot = staging.stage(table.operations(), head, change, summary);
      SnapshotDiff difference = new SnapshotDiff(head, snapshot, manifests);
      var unasked = difference.check(change);
      boolean again = false;
      again |= step.rescue(unasked); // guard: keep-equalities
      if (!again) {
        List<String> files = new ArrayList<>(change.addedLocations());
        files.add(snapshot.manifestListLocation());
        ManifestCache.list(head.table(), snapshot).forEach(manifest -> files.add(manifest.path()));
        Outcome done =
            Outcome.committed(snapshot.snapshotId(), difference.counts(), change.rebasedRows);
        Outcome preselected = Outcome.landed(CommittedGroup.of(change.included));
        return new Staged(snapshot, outcome.plus(done).plus(preselected), files);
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
      tools = new Tools(contentIo, new MeteredIO(base.io(), ByteMeter.unlimited()), steps);
    }
    return tools;
  }
}
