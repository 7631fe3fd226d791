package io.sinter.snapshot;

import io.sinter.Internal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Which data files the deletes of a {@link SnapshotIndex} apply to, as far as it can tell. */
@Internal
public final class IndexedDeletes {
  /**
   * The delete files that name one data file, summed up.
   *
   * @param oldest their lowest data sequence number
   * @param lastAdded their highest file sequence number
   */
  public record Own(
      int files,
      int vectors,
      long rows,
      long bytes,
      long oldest,
      long lastAdded,
      boolean supported) {
    public static final Own NONE = new Own(0, 0, 0, 0, Long.MAX_VALUE, 0, true);

    private Own plus(IndexedFile delete) {
      return new Own(
          files + 1,
          vectors + (delete.kind() == IndexedFile.Kind.VECTOR ? 1 : 0),
          rows + delete.rows(),
          bytes + delete.bytes(),
          Math.min(oldest, delete.sequence()),
          Math.max(lastAdded, delete.fileSequence()),
          supported && delete.supported());
    }

    /** One does not if it is older than the data file, or if a vector hides it. */
    public boolean allApplyTo(IndexedFile data) {
      return oldest >= data.sequence() && (vectors == 0 || files == 1);
    }
  }

  private final SnapshotIndex index;
  private final Map<Long, Own> own = new HashMap<>();
  private final List<IndexedFile> shared = new ArrayList<>();

  /** The sequence number of the newest data that a partition's shared deletes may apply to. */
  private final Map<Partition, Long> reach = new HashMap<>();

  private long globalReach = -1;

  public IndexedDeletes(SnapshotIndex index) {
    this.index = index;
    index.forEachDelete(this::add);
  }

  private void add(IndexedFile delete) {
    if (delete.isFileScoped()) {
      own.put(delete.dataFile(), own(delete).plus(delete));
    } else if (delete.kind() == IndexedFile.Kind.GLOBAL_EQUALITIES) {
      globalReach = Math.max(globalReach, reach(delete));
    } else {
      shared.add(delete);
      reach.merge(delete.partition(), reach(delete), Math::max);
    }
  }

  private static long reach(IndexedFile shared) {
    return shared.sequence() - (shared.kind() == IndexedFile.Kind.PARTITION_POSITIONS ? 0 : 1);
  }

  public Own own(IndexedFile data) {
    return own.getOrDefault(data.dataFile(), Own.NONE);
  }

  /**
   * Accepts each data file, of this snapshot or a later one, that the global deletes or those of
   * these partitions may apply to.
   */
  public Predicate<IndexedFile> underSharedDeletes(Predicate<Partition> partitions) {
    Map<Partition, Long> chosen = new HashMap<>(reach);
    chosen.keySet().removeIf(partitions.negate());
    long global = globalReach;
    long furthest = chosen.values().stream().reduce(global, Math::max);
    return data ->
        data.sequence() <= global
            || (data.sequence() <= furthest
                && data.sequence() <= chosen.getOrDefault(data.partition(), -1L));
  }

  /** The hashes of the data files, live or not, that some delete names but does not apply to. */
  public Set<Long> danglingTargets() {
    Set<Long> targets = new HashSet<>(own.keySet());
    index.forEachData(
        data -> {
          if (own(data).allApplyTo(data)) {
            targets.remove(data.dataFile());
          }
        });
    return targets;
  }

  /** The partitions with a shared delete that applies to no data file. */
  public Set<Partition> danglingPartitions() {
    Map<Partition, Long> oldest = new HashMap<>();
    Map<Partition, Long> oldestWithoutVector = new HashMap<>();
    index.forEachData(
        data -> {
          if (reach.containsKey(data.partition())) {
            oldest.merge(data.partition(), data.sequence(), Math::min);
            if (own(data).vectors() == 0) {
              oldestWithoutVector.merge(data.partition(), data.sequence(), Math::min);
            }
          }
        });
    Set<Partition> partitions = new HashSet<>();
    for (IndexedFile delete : shared) {
      boolean positions = delete.kind() == IndexedFile.Kind.PARTITION_POSITIONS;
      Map<Partition, Long> data = positions ? oldestWithoutVector : oldest;
      if (reach(delete) < data.getOrDefault(delete.partition(), Long.MAX_VALUE)) {
        partitions.add(delete.partition());
      }
    }
    return partitions;
  }
}
