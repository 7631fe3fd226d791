package io.sinter.flink.pass;

import io.sinter.Internal;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.options.JobSettings;
import io.sinter.options.TablePolicy;
import io.sinter.predicate.PartitionFilter;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.TableState;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.task.Outcome;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.manifests.ManifestRewrite;
import io.sinter.upkeep.vacuum.PurgeHoldouts;
import io.sinter.upkeep.vacuum.SnapshotHolders;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.expressions.Expression;
import org.jspecify.annotations.Nullable;

/** Rewrites the files that hold deleted rows or dropped columns. */
@Internal
public final class Purge {
  private static final int MAX_IDS_SHOWN = 10;

  /**
   * A pass, and what keeps old bytes on disk after it.
   *
   * @param holdingSnapshots those that list a file of the selected partitions which the head does
   *     not, oldest first. Any such file may hold what was purged, even one compacted long ago.
   * @param holdingRefs the other branches and the tags that point at those snapshots
   * @param holders the streaming writers and the statistics for which a vacuum keeps some of them
   */
  public record Result(
      PassResult pass,
      List<Long> holdingSnapshots,
      List<String> holdingRefs,
      List<String> holders) {
    /** What is still on disk, for people; nothing if no snapshot holds old files. */
    public List<String> notes() {
      List<String> notes = new ArrayList<>();
      int count = holdingSnapshots.size();
      if (count > 0) {
        String ids =
            holdingSnapshots.stream()
                .skip(Math.max(0, count - MAX_IDS_SHOWN))
                .map(String::valueOf)
                .collect(Collectors.joining(", ", count > MAX_IDS_SHOWN ? "..., " : "", ""));
        String holders = count == 1 ? "1 snapshot holds" : count + " snapshots hold";
        notes.add(holders + " the old bytes until a vacuum: " + ids);
      }
      if (!holdingRefs.isEmpty()) {
        notes.add("A vacuum keeps those of tags and branches: " + String.join(", ", holdingRefs));
      }
      if (!holders.isEmpty()) {
        notes.add("A vacuum keeps some past its retention for: " + String.join(", ", holders));
      }
      return notes;
    }
  }

  private Purge() {}

  /** Purges the partitions that a predicate selects. */
  public static Result run(
      PassRunner passRunner, TableName name, @Nullable String where, boolean dryRun) {
    CompactionRequest request = new CompactionRequest(CompactionRequest.Verb.PURGE, where);
    PassResult pass = pass(passRunner, name, request, dryRun);
    return pass.ranToItsEnd()
        ? withHolders(passRunner, name, request, pass)
        : new Result(pass, List.of(), List.of(), List.of());
  }

  /** Rewrites the files, and then the manifests that still have their bounds. */
  static PassResult pass(
      PassRunner passRunner, TableName name, CompactionRequest request, boolean dryRun) {
    TableView before = passRunner.load(name);
    PassResult pass = passRunner.run(before, request, dryRun);
    TablePolicy policy = passRunner.settings().resolve(before);
    if (!dryRun
        && !before.isDelta()
        && pass.ranToItsEnd()
        && policy.branch().equals(policy.upkeepBranch())) {
      pass = pass.plus(dropRemovedEntries(passRunner.tables().handle(name), passRunner.settings()));
      if (pass.ranToItsEnd() && policy.publishTo().isPresent()) {
        // The published branch lists removed files too, until its next publication.
        pass = pass.then(passRunner.run(passRunner.load(name), request, false));
      }
    }
    return pass;
  }

  private static Result withHolders(
      PassRunner passRunner, TableName name, CompactionRequest request, PassResult pass) {
    TableState after =
        pass.preview() == null
            ? passRunner.tableState(passRunner.load(name), request)
            : pass.preview().tableState();
    Set<String> kept = new HashSet<>();
    after.files().data().forEach(file -> kept.add(file.location()));
    after.files().deletes().forEach(file -> kept.add(file.location()));
    if (pass.preview() != null) {
      pass.preview().plan().groups().forEach(group -> group.files().forEach(kept::remove));
    }
    Expression rows = request.filter(after.table(), after.now());
    // A filter keeps state, so threads take turns with it.
    PartitionFilter selected = new PartitionFilter(rows, after.files().specs());
    List<Long> holding =
        new PurgeHoldouts(
                after.table(),
                StageServices.SHARED.manifests(),
                file -> !kept.contains(file.location()) && test(selected, file))
            .snapshots();
    Map<String, SnapshotRef> refs = new TreeMap<>(after.table().metadata().refs());
    refs.remove(after.policy().branch());
    refs.values().removeIf(ref -> !holding.contains(ref.snapshotId()));
    Map<String, Set<Long>> holders = SnapshotHolders.of(after.table().metadata(), after.now());
    holders.values().removeIf(ids -> holding.stream().noneMatch(ids::contains));
    return new Result(pass, holding, List.copyOf(refs.keySet()), List.copyOf(holders.keySet()));
  }

  private static Outcome dropRemovedEntries(TableHandle table, JobSettings settings) {
    try {
      Long snapshotId =
          ManifestRewrite.dropRemovedEntries(UpkeepTarget.of(table).with(settings)).snapshotId();
      return snapshotId == null
          ? Outcome.NONE
          : Outcome.committed(snapshotId, Outcome.FileCounts.NONE, 0);
    } catch (RuntimeException e) {
      return Outcome.failed(table.redact(Problem.of(e)));
    }
  }

  private static boolean test(PartitionFilter filter, ContentFile<?> file) {
    synchronized (filter) {
      return filter.test(file);
    }
  }
}
