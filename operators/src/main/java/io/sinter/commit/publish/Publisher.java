package io.sinter.commit.publish;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.commit.loop.PinnedOperations;
import io.sinter.commit.loop.SnapshotAssembly;
import io.sinter.commit.loop.SnapshotDiff;
import io.sinter.commit.loop.SnapshotDraft;
import io.sinter.io.IoParallelism;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.PublicationGap;
import io.sinter.snapshot.SnapshotIndex;
import io.sinter.task.Outcome;
import io.sinter.task.PlanHeader;
import io.sinter.task.TaskResult;
import io.sinter.verify.PublicationGate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.RewriteManifests;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.hadoop.HadoopTableOperations;
import org.jspecify.annotations.Nullable;

/**
 * Adds a plan's publication to each attempt of its commit. The manifests are written and verified
 * once for each head of the target, so a lost race costs only a manifest list.
 */
@Internal
public final class Publisher {
  /** The most snapshots of one commit. */
  private static final int MAX_RUNS = 32;

  /** Gives the keys of a publication's receipt. */
  public interface Receipts {
    Map<String, String> of(Snapshot source, long digest);
  }

  /** An attempt's snapshots have the ids of the attempt before, so the parent's is enough. */
  private record Key(@Nullable Long parentId, long sourceId, int schemaId) {}

  private record Prepared(
      SnapshotAssembly assembly, String operation, Map<String, String> counts, long digest) {}

  private final TableOperations real;
  private final ManifestCache manifests;
  private final PlanHeader plan;
  private final List<TaskResult> results;
  private final Map<Key, Prepared> prepared = new HashMap<>();

  public Publisher(
      TableOperations real, ManifestCache manifests, PlanHeader plan, List<TaskResult> results) {
    this.real = real;
    this.manifests = manifests;
    this.plan = plan;
    this.results = results;
  }

  /** Adds nothing if another Sinter has published this snapshot, or a later one. */
  public Outcome stage(SnapshotDraft draft, Snapshot source, Receipts receipts) {
    PublicationGap gap = PublicationGap.at(draft.view(), plan.policy(), source);
    checkNotForeign(gap); // guard: foreign-target
    boolean late = false;
    late |= gap.isAhead() || !gap.isDue(); // guard: never-back
    if (late) {
      return Outcome.replan("its snapshot was published meanwhile");
    }
    Outcome outcome = Outcome.NONE;
    for (Snapshot end : endsOfRuns(gap)) {
      outcome = outcome.plus(publish(draft, end, List.of(), receipts));
    }
    List<String> written = new ArrayList<>();
    for (TaskResult result : results) {
      result.candidate().data().forEach(file -> written.add(file.location()));
      result.candidate().deletes().forEach(file -> written.add(file.location()));
    }
    // The source may have no use for one, if another writer has been quicker there.
    written.forEach(draft::owns); // guard: published-files
    return outcome.plus(publish(draft, source, results, receipts));
  }

  private static void checkNotForeign(PublicationGap gap) {
    if (gap.isForeign()) {
      throw gap.stop().orElseThrow().toException();
    }
  }

  /**
   * Appends that were compacted before they were published could only be shown as an overwrite,
   * which streaming readers pass over. So each run of appends or of rewrites is published by
   * itself.
   */
  private List<Snapshot> endsOfRuns(PublicationGap gap) {
    List<Snapshot> pending = gap.pending();
    List<Snapshot> ends = new ArrayList<>();
    if (gap.unbroken()
        && pending.stream()
            .filter(PublicationGap::changesRows)
            .allMatch(each -> DataOperations.APPEND.equals(each.operation()))) {
      for (int i = 0; i + 1 < pending.size() && ends.size() + 1 < MAX_RUNS; i++) {
        Snapshot each = pending.get(i);
        if (PublicationGap.changesRows(each) != PublicationGap.changesRows(pending.get(i + 1))
            && isFitAsItIs(gap.table(), each)) {
          ends.add(each);
        }
      }
    }
    return ends;
  }

  private boolean isFitAsItIs(TableView table, Snapshot snapshot) {
    SnapshotIndex index = index(table, snapshot);
    PublishedFiles files = new PublishedFiles(table, plan.policy(), index, List.of());
    return (!table.isV3() || snapshot.firstRowId() != null)
        && index.files().allMatch(files::shares);
  }

  private Outcome publish(
      SnapshotDraft draft, Snapshot source, List<TaskResult> applied, Receipts receipts) {
    TableView table = draft.view();
    PublicationGap gap = PublicationGap.at(table, plan.policy(), source);
    Snapshot parent = gap.parent();
    Key key =
        new Key(
            parent == null ? null : parent.snapshotId(),
            source.snapshotId(),
            table.metadata().currentSchemaId());
    Prepared ready = prepared.computeIfAbsent(key, any -> prepare(gap, applied));
    Map<String, String> summary = new LinkedHashMap<>(ready.counts());
    summary.putAll(receipts.of(source, ready.digest()));
    Snapshot snapshot = ready.assembly().on(table, ready.operation(), summary);
    if (replaysChanges()) {
      draft.requireRetained(source); // guard: source-retained
    }
    draft.publish(snapshot, gap.target());
    return Outcome.committed(snapshot.snapshotId(), Outcome.FileCounts.NONE, 0);
  }

  private Prepared prepare(PublicationGap gap, List<TaskResult> applied) {
    TableView table = gap.table();
    Snapshot parent = gap.parent();
    SnapshotIndex source = index(table, gap.source());
    SnapshotIndex target = index(table, parent);
    TargetChange change =
        new TargetChange(target, source, new PublishedFiles(table, plan.policy(), source, applied));
    long snapshotId = real.newSnapshotId();
    TargetManifests files = new TargetManifests(real, table, manifests.ioParallelism(), snapshotId);
    files.write(target, source, change, gap.source().sequenceNumber());
    SnapshotAssembly assembly =
        new SnapshotAssembly(
            real, manifests, snapshotId, parentId(parent), files.kept(), files.written());
    String operation = change.operation(gap);
    SnapshotIndex published = index(table, assembly.on(table, operation, Map.of()));
    long digest = PublicationGate.check(table, plan.policy(), source, published, applied);
    return new Prepared(assembly, operation, change.summary(), digest);
  }

  /**
   * A catalog that replays lets a snapshot with no parent take a sequence number that another
   * branch has taken meanwhile. So there the first names a parent, which reads as expired.
   */
  private @Nullable Long parentId(@Nullable Snapshot parent) {
    if (parent != null) {
      return parent.snapshotId();
    }
    if (replaysChanges()) {
      return real.newSnapshotId(); // guard: absent-parent
    }
    return null;
  }

  /** Whether the catalog may apply a commit to newer metadata than its base, as over REST. */
  private boolean replaysChanges() {
    return !(real instanceof BaseMetastoreTableOperations || real instanceof HadoopTableOperations);
  }

  /**
   * Ends a commit that has no snapshot for the source with an empty one, if the catalog replays. A
   * writer that loses a race retries if its branch has moved, but fails validation if only its
   * sequence number was taken.
   */
  public Outcome moveSource(SnapshotDraft draft, Supplier<Map<String, String>> receipt) {
    if (!draft.onlyPublishes() || !replaysChanges()) {
      return Outcome.NONE;
    }
    Snapshot head = draft.head();
    PinnedOperations pinned =
        new PinnedOperations(real, draft.view().asMain(plan.policy().branch()), head);
    RewriteManifests nothing = pinned.table().rewriteManifests();
    receipt.get().forEach(nothing::set);
    Snapshot empty = pinned.apply(nothing, IoParallelism.NONE);
    new SnapshotDiff(draft.view(), head, empty, manifests).checkNoChange();
    draft.add(empty);
    return Outcome.committed(empty.snapshotId(), Outcome.FileCounts.NONE, 0);
  }

  private SnapshotIndex index(TableView table, @Nullable Snapshot snapshot) {
    return manifests.index(table, snapshot, file -> false);
  }
}
