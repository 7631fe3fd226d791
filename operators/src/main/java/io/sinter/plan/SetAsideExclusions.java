package io.sinter.plan;

import io.sinter.Internal;
import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.LiveFiles;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/** The work that is ruled out because some data or delete files are set aside. Immutable. */
@Internal
public final class SetAsideExclusions {
  public static final SetAsideExclusions NONE = new SetAsideExclusions();

  private final Set<String> unreadable = new HashSet<>();
  private final Set<String> unmergeable = new HashSet<>();
  private final Set<String> pinned = new HashSet<>();

  private SetAsideExclusions() {}

  /** For the files at these locations. */
  public static SetAsideExclusions of(LiveFiles live, Set<String> locations) {
    if (locations.isEmpty()) {
      return NONE;
    }
    List<DeleteFile> badDeletes =
        live.deletes().stream().filter(file -> locations.contains(file.location())).toList();
    LiveFiles bad = new LiveFiles(live.specs(), List.of(), badDeletes);
    List<DataFile> unreadable = new ArrayList<>();
    List<DataFile> unmergeable = new ArrayList<>();
    for (DataFile file : live.data()) {
      ApplicableDeletes applying = bad.deletesFor(file);
      // Only the whole table knows whether a deletion vector hides a position file.
      boolean positions =
          applying.positions().stream().anyMatch(delete -> live.appliesByPosition(delete, file));
      if (positions) {
        unmergeable.add(file);
      }
      if (positions || applying.equalityCount() > 0 || locations.contains(file.location())) {
        unreadable.add(file);
      }
    }
    SetAsideExclusions all = new SetAsideExclusions();
    unreadable.forEach(file -> all.unreadable.add(file.location()));
    unmergeable.forEach(file -> all.unmergeable.add(file.location()));
    live.deletesFor(unreadable).stream()
        .filter(LiveFiles::isEquality)
        .forEach(delete -> all.pinned.add(ApplicableDeletes.id(delete)));
    live.deletesFor(unmergeable).forEach(delete -> all.pinned.add(ApplicableDeletes.id(delete)));
    return all;
  }

  /** Whether a task can tell its live rows, as a rewrite and a conversion must. */
  boolean canRead(DataFile file) {
    return !unreadable.contains(file.location());
  }

  /** A merge reads only the file's position deletes. */
  boolean canMerge(DataFile file) {
    return !unmergeable.contains(file.location());
  }

  /**
   * Whether the delete must stay, for the sake of a file that cannot be freed of it. Resolving it
   * for other files would then spare readers nothing, and would be due again at once.
   */
  boolean pins(DeleteFile delete) {
    return !pinned.isEmpty() && pinned.contains(ApplicableDeletes.id(delete));
  }
}
