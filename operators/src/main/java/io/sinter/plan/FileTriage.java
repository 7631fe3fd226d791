package io.sinter.plan;

import io.sinter.Internal;
import io.sinter.options.TablePolicy;
import io.sinter.plan.layout.SortedRuns;
import io.sinter.snapshot.IndexedDeletes;
import io.sinter.snapshot.IndexedFile;
import io.sinter.snapshot.Partition;
import io.sinter.snapshot.SnapshotIndex;
import io.sinter.task.FileSizeLimits;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.lang3.ObjectUtils;

/**
 * Sorts a snapshot's data files into those that the planner must see and the tidy ones, from the
 * index alone. It errs towards the first: each of {@link PartitionPlanner}'s reasons for work has a
 * wider one here.
 */
@Internal
public final class FileTriage {
  /**
   * Each file that {@link SizeTiers} leaves out is over twice the size of the one before, so with
   * this many beyond min-input-files there is always a tier.
   */
  private static final int SPARE_FILES = 20;

  private static final class SmallFiles {
    private int count;
    private long bytes;
    private boolean besideOtherWork;
    private int seen;
  }

  private final TablePolicy policy;
  private final FileSizeLimits sizes;
  private final int formatVersion;
  private final SortedRuns layout;
  private final CommitTimeline timeline;
  private final IndexedDeletes deletes;
  private final Predicate<IndexedFile> underSharedDeletes;
  private final Set<Long> untidy;
  private final Map<Partition, TidyFiles> tidy = new HashMap<>();

  /**
   * Goes through the index.
   *
   * @param wanted files that count as untidy whatever their state
   * @param maxPacked about how many files to take that are only small. Partitions share the number,
   *     and later plans pack the rest
   */
  public FileTriage(
      SnapshotIndex index,
      TablePolicy policy,
      SortedRuns layout,
      int formatVersion,
      CommitTimeline timeline,
      Predicate<IndexedFile> wanted,
      long maxPacked) {
    this.policy = policy;
    this.sizes = new FileSizeLimits(policy.targetFileBytes());
    this.formatVersion = formatVersion;
    this.layout = layout;
    this.timeline = timeline;
    this.deletes = new IndexedDeletes(index);
    this.underSharedDeletes = deletes.underSharedDeletes(partition -> true);
    this.untidy = deletes.danglingTargets();
    Map<Partition, SmallFiles> small = new HashMap<>();
    index.forEachData(file -> classify(file, wanted.test(file), small));
    boolean timed = !policy.partitionQuietTime().isZero();
    long share = share(small.values(), maxPacked);
    index.forEachData(
        file -> {
          if (untidy.contains(file.dataFile())) {
            return;
          }
          SmallFiles others = small.get(file.partition());
          // Manifests list the oldest files last, and a request may not touch newer ones.
          if (isPackable(file)
              && others != null
              && mayBePacked(others)
              && others.count - others.seen++ <= share) {
            untidy.add(file.dataFile());
          } else {
            tidy.merge(file.partition(), totals(file, timed), TidyFiles::plus);
          }
        });
  }

  /** How many small files each partition may have. What one does not need goes to the others. */
  private long share(Collection<SmallFiles> partitions, long all) {
    int[] counts =
        partitions.stream().filter(this::mayBePacked).mapToInt(p -> p.count).sorted().toArray();
    long left = all;
    for (int i = 0; i < counts.length; left -= counts[i++]) {
      long each = left / (counts.length - i);
      if (counts[i] > each) {
        return Math.max(each, (long) policy.minInputFiles() + SPARE_FILES);
      }
    }
    return all;
  }

  private void classify(IndexedFile file, boolean wanted, Map<Partition, SmallFiles> small) {
    if (wanted || mayNeedWork(file) || layout.isInDueRun(file)) {
      untidy.add(file.dataFile());
      small.computeIfAbsent(file.partition(), key -> new SmallFiles()).besideOtherWork = true;
    } else if (isPackable(file)) {
      SmallFiles files = small.computeIfAbsent(file.partition(), key -> new SmallFiles());
      files.besideOtherWork |= layout.mayBeDue(file.partition());
      files.count++;
      files.bytes += liveBytes(file);
    }
  }

  /** Other work may leave small files, which the same request then packs with these. */
  private boolean mayBePacked(SmallFiles files) {
    return files.besideOtherWork
        || files.count >= policy.minInputFiles()
        || files.bytes > sizes.targetBytes();
  }

  private boolean mayNeedWork(IndexedFile file) {
    IndexedDeletes.Own own = deletes.own(file);
    return !file.supported()
        || !own.supported()
        || underSharedDeletes.test(file)
        || sizes.isOversized(file.bytes())
        || own.files() > (formatVersion < 3 || own.vectors() > 0 ? 1 : 0)
        || own.files() >= policy.deleteFileThreshold()
        || deadShare(file) >= policy.deleteRatioThreshold();
  }

  /** In a clustered table, being in no run takes the place of being small. */
  private boolean isPackable(IndexedFile file) {
    return layout.isLoose(file)
        || (layout.goal().ordering() == null && sizes.isSmall(liveBytes(file)));
  }

  private double deadShare(IndexedFile file) {
    return FileDeleteStats.deadShare(deletes.own(file).rows(), file.rows());
  }

  private long liveBytes(IndexedFile file) {
    return FileDeleteStats.liveBytes(file.bytes(), deadShare(file));
  }

  private TidyFiles totals(IndexedFile file, boolean timed) {
    IndexedDeletes.Own own = deletes.own(file);
    Instant written = Instant.EPOCH;
    if (timed) {
      written = timeline.foreignWrite(file.fileSequence());
      if (own.files() > 0) {
        written = ObjectUtils.max(written, timeline.foreignWrite(own.lastAdded()));
      }
    }
    return new TidyFiles(
        1,
        file.bytes(),
        sizes.isSmall(file.bytes()) ? 1 : 0,
        own.files(),
        liveBytes(file),
        ReadCost.of(file.bytes(), own.files(), own.bytes()),
        written);
  }

  /** The hashes of the data files to load, and of those that dangling deletes name. */
  public Set<Long> untidy() {
    return untidy;
  }

  public Map<Partition, TidyFiles> tidy() {
    return tidy;
  }
}
