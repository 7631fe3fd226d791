package io.sinter.upkeep;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.commit.loop.CommitLoop;
import io.sinter.commit.loop.CommitLoop.Proposal;
import io.sinter.commit.loop.DroppedSourceManifests;
import io.sinter.commit.loop.PinnedOperations;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.io.ByteMeter;
import io.sinter.io.IoParallelism;
import io.sinter.io.MeteredIO;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.Receipt;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/** One commit that adds snapshots to main. Afterwards it deletes whatever it wrote in vain. */
@Internal
public final class UpkeepCommit {
  /**
   * Validates against a base and stages its snapshots on the draft, or none if there is no work.
   */
  public interface Author {
    void write(Draft draft);
  }

  private final UpkeepTarget target;
  private final String operation;
  private @Nullable MeteredIO io;

  public UpkeepCommit(UpkeepTarget target, String operation) {
    this.target = target;
    this.operation = operation;
  }

  /** One attempt. */
  public final class Draft {
    private final List<Snapshot> snapshots = new ArrayList<>();
    private final Set<String> files = new HashSet<>();
    private TableView view;

    private Draft(TableView view) {
      this.view = view;
    }

    /** The base, with the snapshots staged so far. */
    public TableView view() {
      return view;
    }

    /** Says that the table owns this file if the attempt lands. */
    public void owns(String location) {
      files.add(location);
    }

    /** Stages an update, which must come to exactly the amendment. */
    public void stage(FileChanges changes, Function<Table, SnapshotUpdate<?>> change) {
      PinnedOperations pinned =
          new PinnedOperations(
              target.table().operations(), view, view.metadata().currentSnapshot());
      SnapshotUpdate<?> update = change.apply(pinned.table());
      update.set(Receipt.OPERATION, operation);
      // Iceberg's filtering threads share a set without a lock.
      Snapshot snapshot = pinned.apply(update, IoParallelism.NONE);
      changes.check(view, snapshot, target.manifests());
      add(snapshot);
    }

    private void add(Snapshot snapshot) {
      snapshots.add(snapshot);
      files.add(snapshot.manifestListLocation());
      ManifestCache.list(view, snapshot).forEach(manifest -> files.add(manifest.path()));
      view =
          view.with(
              TableMetadata.buildFrom(view.metadata())
                  .setBranchSnapshot(snapshot, SnapshotRef.MAIN_BRANCH)
                  .build());
    }
  }

  /** Returns the new head's id, or null if there was nothing to commit. */
  public @Nullable Long publish(TableView first, Author author) {
    CommitLoop.Result<Set<String>> result =
        CommitLoop.publish(
            target.table(), target.backoff(), (base, trace) -> propose(first, base, author));
    Proposal<Set<String>> landed = result.landed();
    if (io != null && !result.isUnknown()) {
      Set<String> unused = new HashSet<>(io.created());
      unused.removeAll(landed == null ? Set.of() : landed.value());
      target.table().discard(unused);
    }
    Problem problem = result.problem();
    if (problem != null) {
      throw target.table().redact(problem).toException();
    }
    return landed == null ? null : landed.updated().currentSnapshot().snapshotId();
  }

  private @Nullable Proposal<Set<String>> propose(TableView first, TableView base, Author author) {
    UpkeepTarget.checkSame(first, base);
    if (first.metadata().formatVersion() != base.metadata().formatVersion()) {
      throw new SinterException(
          Code.COMMIT_REJECTED,
          "Cannot commit to " + base + ": it was upgraded meanwhile. Try again");
    }
    if (base.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)) {
      throw new SinterException(
          Code.UNSUPPORTED_TABLE,
          "Cannot write to " + base + ": it is encrypted, and the new files would not be");
    }
    io = io == null ? new MeteredIO(base.io(), ByteMeter.unlimited()) : io;
    Draft draft = new Draft(base.with(io));
    author.write(draft);
    Snapshot merged =
        DroppedSourceManifests.merge(
            target.table().operations(), draft.view, draft.snapshots, target.manifests());
    if (merged != null) {
      draft.add(merged);
    }
    return draft.snapshots.isEmpty()
        ? null
        : new Proposal<>(draft.view.metadata(), draft.snapshots, draft.files);
  }
}
