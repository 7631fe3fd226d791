package io.sinter.snapshot;

import io.sinter.Internal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** What a table's metadata says of its snapshots. */
@Internal
public final class Snapshots {
  private Snapshots() {}

  /** Early version 1 snapshots have none. */
  public static Map<String, String> summary(Snapshot snapshot) {
    return Objects.requireNonNullElse(snapshot.summary(), Map.of());
  }

  /** The head and its ancestors, newest first, as far as the first gap. */
  public static List<Snapshot> history(TableMetadata table, @Nullable Snapshot head) {
    List<Snapshot> history = new ArrayList<>();
    if (head != null) {
      SnapshotUtil.ancestorsOf(head.snapshotId(), table::snapshot).forEach(history::add);
    }
    return history;
  }
}
