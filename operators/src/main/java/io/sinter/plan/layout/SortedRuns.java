package io.sinter.plan.layout;

import io.sinter.Internal;
import io.sinter.options.JobSettings;
import io.sinter.options.TablePolicy;
import io.sinter.snapshot.IndexedFile;
import io.sinter.snapshot.Partition;
import io.sinter.snapshot.SnapshotIndex;
import io.sinter.snapshot.SortedRunMark;
import io.sinter.task.FileSizeLimits;
import io.sinter.task.RowOrdering;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/**
 * The sorted runs of each partition of a clustered table, from the index alone. A <i>loose</i> file
 * is one that is in no run of the table's order, or is of a spec that it must leave.
 *
 * <p>While a partition is written to, its runs and loose files are merged by tier. Once it is quiet
 * they become one run, as far as one sort holds them.
 */
@Internal
public final class SortedRuns {
  public static final SortedRuns NONE =
      new SortedRuns(LayoutGoal.NONE, JobSettings.NONE.resolve(Map.of()));

  /** A point query reads a file of each run, so with this many, a smaller tier is merged too. */
  private static final int CROWDED = 6;

  private static final int MIN_CROWDED_TIER = 2;

  private static final class Run {
    private int files;
    private long bytes;
    private boolean mayBeDue;
  }

  private static final class Runs {
    private final Map<Long, Run> byMark = new HashMap<>(2);
    private int loose;
    private int claimed;
    private long looseWeight;
    private long lastSequence;
    private boolean quiet;
    private boolean mayBeDue;
  }

  private final LayoutGoal goal;
  private final TablePolicy policy;
  private final FileSizeLimits sizes;
  private final LongPredicate inRun;
  private final Map<Partition, Runs> partitions = new HashMap<>();
  private @Nullable Instant nextChange;

  private SortedRuns(LayoutGoal goal, TablePolicy policy) {
    this.goal = goal;
    this.policy = policy;
    this.nextChange = goal.heldUntil();
    this.sizes = new FileSizeLimits(policy.targetFileBytes());
    this.inRun = goal.ordering() == null ? mark -> false : goal.ordering().runs();
  }

  /**
   * Goes through the index, if the table is clustered.
   *
   * @param committedAt the time of a sequence number
   */
  public static SortedRuns of(
      SnapshotIndex index,
      LayoutGoal goal,
      TablePolicy policy,
      LongFunction<Instant> committedAt,
      Instant now) {
    SortedRuns runs = new SortedRuns(goal, policy);
    RowOrdering ordering = goal.ordering();
    if (ordering != null) {
      index.forEachData(file -> runs.addData(file, ordering));
      index.forEachDelete(runs::addDelete);
      runs.partitions.values().forEach(each -> runs.judge(each, committedAt, now));
    }
    return runs;
  }

  private void addData(IndexedFile file, RowOrdering ordering) {
    Runs runs = partitions.computeIfAbsent(file.partition(), key -> new Runs());
    // A rewrite has the number of the snapshot that it read, which is when it was last written to.
    runs.lastSequence = Math.max(runs.lastSequence, file.sequence());
    if (inRun.test(file.sortedRun())) {
      Run run = runs.byMark.computeIfAbsent(file.sortedRun(), mark -> new Run());
      run.files++;
      run.bytes += file.bytes();
    } else {
      runs.loose++;
      runs.claimed += ordering.isClaimedBy(file.sortedRun()) ? 1 : 0;
      runs.looseWeight += SizeTiers.weight(file.bytes(), sizes);
    }
  }

  private void addDelete(IndexedFile file) {
    Runs runs = partitions.get(file.partition());
    if (runs != null) {
      runs.lastSequence = Math.max(runs.lastSequence, file.sequence());
    }
  }

  private void judge(Runs runs, LongFunction<Instant> committedAt, Instant now) {
    if (isSettled(runs)) {
      return;
    }
    Instant quietAt = committedAt.apply(runs.lastSequence).plus(policy.clusterAfter());
    runs.quiet = policy.clusterAfter().isZero() || !quietAt.isAfter(now);
    if (runs.quiet) {
      runs.mayBeDue = true;
      runs.byMark.values().forEach(run -> run.mayBeDue = true);
      return;
    }
    nextChange = ObjectUtils.min(nextChange, quietAt);
    // Taking every loose file for smaller than every run can only make the tier larger.
    List<Run> growing = runs.byMark.values().stream().filter(run -> !isFull(run.bytes)).toList();
    List<Run> tier = SizeTiers.lowest(growing, run -> run.bytes, sizes, runs.looseWeight);
    runs.mayBeDue = runs.loose + tier.size() >= minTier(runs);
    tier.forEach(run -> run.mayBeDue = runs.mayBeDue);
  }

  private boolean isSettled(Runs runs) {
    if (runs.loose > 0) {
      return runs.loose == 1 && runs.claimed == 1 && runs.byMark.isEmpty();
    }
    long twoSmallest =
        runs.byMark.values().stream().mapToLong(run -> run.bytes).sorted().limit(2).sum();
    return (runs.byMark.size() == 1 || twoSmallest > policy.maxSortBytes())
        && runs.byMark.values().stream().noneMatch(run -> isFragmented(run.files, run.bytes));
  }

  private int minTier(Runs runs) {
    return runs.loose + runs.byMark.size() >= CROWDED
        ? Math.min(MIN_CROWDED_TIER, policy.minInputFiles())
        : policy.minInputFiles();
  }

  /** Whether it is too large to be merged with one of its own size. */
  public boolean isFull(long bytes) {
    return bytes > policy.maxSortBytes() / 2;
  }

  /** Whether a run would have half as many files if it were written again. */
  public boolean isFragmented(int files, long bytes) {
    return files >= Math.max(policy.minInputFiles(), 2L * sizes.filesFor(bytes))
        && bytes <= policy.maxSortBytes();
  }

  /**
   * How well a table is clustered.
   *
   * @param settledPartitions those that no merge would improve
   * @param mostRuns in any partition, where a loose file counts as one: what a point query reads
   */
  public record Summary(int partitions, long settledPartitions, int looseFiles, int mostRuns) {}

  /** Empty unless the table is clustered. */
  public Optional<Summary> summary() {
    Collection<Runs> all = partitions.values();
    return Optional.ofNullable(goal.ordering())
        .map(
            order ->
                new Summary(
                    all.size(),
                    all.stream().filter(this::isSettled).count(),
                    all.stream().mapToInt(runs -> runs.loose).sum(),
                    all.stream()
                        .mapToInt(runs -> runs.loose + runs.byMark.size())
                        .max()
                        .orElse(0)));
  }

  public LayoutGoal goal() {
    return goal;
  }

  public boolean isLoose(IndexedFile file) {
    return isMoved(file.partition()) || (goal.ordering() != null && !inRun.test(file.sortedRun()));
  }

  /** The mark that the file shares with the others of its run; empty if it is in none. */
  public OptionalLong runOf(DataFile file) {
    return LongStream.of(SortedRunMark.of(file)).filter(inRun).findAny();
  }

  private boolean isMoved(Partition partition) {
    return goal.movedSpecs().contains(partition.specId());
  }

  /** Whether a plan may want the partition's loose files. */
  public boolean mayBeDue(Partition partition) {
    Runs runs = partitions.get(partition);
    return isMoved(partition) || (runs != null && runs.mayBeDue);
  }

  /** Whether a plan may want the run that this file is in. */
  public boolean isInDueRun(IndexedFile file) {
    Run run = run(file.partition(), file.sortedRun());
    return run != null && run.mayBeDue && !isMoved(file.partition());
  }

  /** Whether so many files are all that a run has. */
  public boolean isWhole(Partition partition, long mark, int files) {
    Run run = run(partition, mark);
    return run != null && run.files == files;
  }

  private @Nullable Run run(Partition partition, long mark) {
    Runs runs = partitions.get(partition);
    return runs == null ? null : runs.byMark.get(mark);
  }

  /** Whether it is time to make one run of the partition. */
  public boolean mergesAll(Partition partition) {
    Runs runs = partitions.get(partition);
    return runs != null && runs.quiet;
  }

  /** How many runs and loose files make a tier that is worth merging. */
  public int minTier(Partition partition) {
    Runs runs = partitions.get(partition);
    return runs == null ? policy.minInputFiles() : minTier(runs);
  }

  /** When the mere passing of time could next make a merge or a move due. */
  public @Nullable Instant nextChange() {
    return nextChange;
  }
}
