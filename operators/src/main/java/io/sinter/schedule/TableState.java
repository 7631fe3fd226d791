package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.options.TablePolicy;
import io.sinter.plan.CompactionDebt;
import io.sinter.plan.FileTriage;
import io.sinter.plan.TidyFiles;
import io.sinter.plan.layout.LayoutGoal;
import io.sinter.plan.layout.SortedRuns;
import io.sinter.predicate.PartitionFilter;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.schedule.request.CompactionRequest.Verb;
import io.sinter.schedule.request.LayoutGoals;
import io.sinter.snapshot.IndexedDeletes;
import io.sinter.snapshot.IndexedFile;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.Partition;
import io.sinter.snapshot.SnapshotIndex;
import io.sinter.snapshot.StagedWapBatch;
import io.sinter.snapshot.TableSupportCheck;
import io.sinter.task.FileSizeLimits;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * One look at a table. Taking it writes nothing.
 *
 * @param head null if the table is empty
 * @param files those that a plan may touch, and every delete file but those of tidy files
 * @param tidy the other data files, by partition
 */
@Internal
public record TableState(
    TableView table,
    TablePolicy policy,
    @Nullable Snapshot head,
    SnapshotIndex index,
    LiveFiles files,
    Map<Partition, TidyFiles> tidy,
    SortedRuns layout,
    ReceiptHistory history,
    Instant now) {

  /** With the files that the policy's thresholds may call work for. */
  public static TableState forUpkeep(
      TableView table, TablePolicy policy, ManifestCache manifests, Instant now) {
    return indexed(table, policy, manifests, now)
        .aimedAt(CompactionRequest.COMPACT, policy)
        .with(policy, file -> false);
  }

  /** With the files that a request may touch. */
  public static TableState forRequest(
      TableView table,
      TablePolicy policy,
      ManifestCache manifests,
      Instant now,
      CompactionRequest request) {
    return indexed(table, policy, manifests, now).forRequest(request);
  }

  /** The same look, with a request's thresholds and the files that it may touch. */
  TableState forRequest(CompactionRequest request) {
    TablePolicy eager = policy.eager();
    TableState aimed = aimedAt(request, eager);
    if (request.overrides() != null) {
      return aimed.with(eager, file -> true);
    } else if (request.onlyFiles() != null) {
      Set<Long> named = IndexedFile.hashes(request.onlyFiles());
      return aimed.with(eager, file -> named.contains(file.dataFile()));
    } else if (policy.rewriteAll() || request.verb() == Verb.PURGE || request.order() != null) {
      PartitionFilter selected = new PartitionFilter(request.filter(table, now), table.specs());
      return aimed.with(eager, file -> selected.test(file.partition()));
    }
    return aimed.with(eager, file -> false);
  }

  private TableState aimedAt(CompactionRequest request, TablePolicy thresholds) {
    LayoutGoal goal = LayoutGoals.of(table, thresholds, index, request, now);
    SortedRuns runs = SortedRuns.of(index, goal, thresholds, history.timeline()::at, now);
    return new TableState(table, policy, head, index, files, tidy, runs, history, now);
  }

  /** The same look, with every small or loose file, even if too few are left to be packed. */
  TableState withSmallFiles() {
    FileSizeLimits sizes = new FileSizeLimits(policy.targetFileBytes());
    return with(policy, file -> sizes.isSmall(file.bytes()) || layout.isLoose(file));
  }

  /** The same look, with every file that has a delete. */
  TableState withDeletes() {
    IndexedDeletes deletes = new IndexedDeletes(index);
    return with(policy, file -> deletes.own(file).files() > 0);
  }

  private static TableState indexed(
      TableView table, TablePolicy policy, ManifestCache manifests, Instant now) {
    policy.publishTo().ifPresent(branch -> table.checkIceberg("publish a branch of"));
    Snapshot head = table.head(policy.branch());
    FileSizeLimits sizes = new FileSizeLimits(policy.targetFileBytes());
    AtomicLong room = new AtomicLong(ManifestCache.MAX_ENTRIES);
    SnapshotIndex index =
        manifests.index(
            table, head, file -> sizes.isSmall(file.bytes()) && room.getAndDecrement() > 0);
    LiveFiles none = new LiveFiles(table.specs(), List.of(), List.of());
    return new TableState(
        table,
        policy,
        head,
        index,
        none,
        Map.of(),
        SortedRuns.NONE,
        ReceiptHistory.of(table.metadata()),
        now);
  }

  /** The same look, with the files that these thresholds may call work for, and those wanted. */
  TableState with(TablePolicy thresholds, Predicate<IndexedFile> wanted) {
    FileTriage triage =
        new FileTriage(
            index,
            thresholds,
            layout,
            table.metadata().formatVersion(),
            history.timeline(),
            wanted,
            ManifestCache.MAX_ENTRIES);
    LiveFiles loaded = LiveFiles.of(table, index.load(triage.untidy(), partition -> true));
    TableSupportCheck.check(table, loaded);
    return new TableState(
        table, thresholds, head, index, loaded, triage.tidy(), layout, history, now);
  }

  boolean hasGlobalDeletes() {
    return files.deletes().stream().anyMatch(files::isGlobal);
  }

  /** When min-commit-interval lets the continuous job start another plan. */
  public Instant nextPlanAt() {
    return history.lastCommitTime().orElse(Instant.EPOCH).plus(policy.minCommitInterval());
  }

  /** The batch of write-audit-publish that a commit to this branch must wait for. */
  public Optional<StagedWapBatch> stagedOn(String branch) {
    return StagedWapBatch.on(table.metadata(), branch, policy, now);
  }

  public CompactionDebt debt() {
    return CompactionDebt.of(
        files, tidy, new FileSizeLimits(policy.targetFileBytes()), history.timeline());
  }
}
