package io.sinter.commit.loop;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.snapshot.ManifestCache;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.jspecify.annotations.Nullable;

/** The snapshots that one attempt is to add to a branch, each staged on the one before. */
@Internal
public final class SnapshotDraft {
  private final TableOperations real;
  private final String branch;
  private final ManifestCache manifests;
  private final List<Snapshot> snapshots = new ArrayList<>();
  private final List<Snapshot> published = new ArrayList<>();
  private final Set<String> files = new HashSet<>();
  private TableView view;

  public SnapshotDraft(
      TableOperations real, TableView base, String branch, ManifestCache manifests) {
    this.real = real;
    this.view = base;
    this.branch = branch;
    this.manifests = manifests;
  }

  /** The base, with the snapshots added so far. */
  public TableView view() {
    return view;
  }

  /** The parent of the next snapshot. */
  public Snapshot head() {
    return view.metadata().snapshot(view.metadata().ref(branch).snapshotId());
  }

  public int snapshotCount() {
    return published.size() + snapshots.size();
  }

  /** Whether it has snapshots, and none for its own branch. */
  public boolean onlyPublishes() {
    return snapshots.isEmpty() && !published.isEmpty();
  }

  /** Says that the table owns this file if the attempt lands. */
  public void owns(String location) {
    files.add(location);
  }

  /** Takes a snapshot that was staged on the head, and has passed its {@link SnapshotDiff}. */
  public void add(Snapshot snapshot) {
    snapshots.add(snapshot);
    moveTo(snapshot, branch);
  }

  /** Takes a snapshot for another branch. All those must come before the draft's own. */
  public void publish(Snapshot snapshot, String target) {
    published.add(snapshot);
    moveTo(snapshot, target);
  }

  /**
   * Makes the attempt fail if the snapshot has expired when it arrives, and so may have lost files.
   * A catalog that replays changes checks that only of a snapshot that a ref is set to.
   */
  public void requireRetained(Snapshot snapshot) {
    String name = "sinter-" + UUID.randomUUID();
    view =
        view.with(
            TableMetadata.buildFrom(view.metadata())
                .setRef(name, SnapshotRef.tagBuilder(snapshot.snapshotId()).build())
                .removeRef(name)
                .build());
  }

  private void moveTo(Snapshot snapshot, String ref) {
    files.add(snapshot.manifestListLocation());
    ManifestCache.list(view, snapshot).forEach(manifest -> files.add(manifest.path()));
    view =
        view.with(
            TableMetadata.buildFrom(view.metadata()).setBranchSnapshot(snapshot, ref).build());
  }

  /** Ends the draft. Null if it has no snapshot. */
  public <T> @Nullable CommitProposal<T> propose(T value) {
    Snapshot merged = DroppedSourceManifests.merge(real, view, snapshots, manifests);
    if (merged != null) {
      add(merged);
    }
    List<Snapshot> ours = Stream.concat(published.stream(), snapshots.stream()).toList();
    return ours.isEmpty()
        ? null
        : new CommitProposal<>(view.metadata(), ours, files, now -> hasAny(now, ours), value);
  }

  private static boolean hasAny(TableView table, List<Snapshot> ours) {
    return ours.stream()
        .anyMatch(
            each -> UnconfirmedCommit.isSame(each, table.metadata().snapshot(each.snapshotId())));
  }
}
