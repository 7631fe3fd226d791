package io.sinter.plan;

import io.sinter.delta.FileEntries;
import io.sinter.options.TablePolicy;
import io.sinter.plan.layout.SizeTiers;
import io.sinter.plan.layout.SortedRuns;
import io.sinter.snapshot.Partition;
import io.sinter.task.FileSizeLimits;
import io.sinter.task.RowOrdering;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.util.BinPacking;
import org.jspecify.annotations.Nullable;

/** Decides which files of one partition are rewritten together, and whether they are sorted. */
final class RewriteGroups {
  /**
   * Files for one task.
   *
   * @param units the sets of files that a smaller budget must not split: a run, or one file
   * @param ordering null if the rows keep their order
   */
  record Group(
      List<List<FileDeleteStats>> units, @Nullable RowOrdering ordering, int outputSpecId) {
    List<FileDeleteStats> files() {
      return units.stream().flatMap(List::stream).toList();
    }

    Group with(List<List<FileDeleteStats>> fewer) {
      return new Group(fewer, ordering, outputSpecId);
    }

    /** The bytes that a plain copy would get through in the same time. */
    long workBytes() {
      return bytes(files()) * (sorts() ? SORT_COST : 1);
    }

    boolean sorts() {
      return ordering != null || outputSpecId != units.get(0).get(0).file().specId();
    }
  }

  private static final int SORT_COST = 4;

  /** A merge of runs this large takes long enough for more files to arrive. */
  private static final long SLOW_MERGE_BYTES = 4L << 20;

  private static final int TAIL_SHARE = 16;

  private final TablePolicy policy;
  private final FileSizeLimits sizes;
  private final SortedRuns runs;
  private final Partition partition;
  private final Predicate<FileDeleteStats> required;
  private final List<Group> groups = new ArrayList<>();

  /**
   * Groups the files that must be rewritten, with those that are worth packing.
   *
   * @param movable oldest first
   * @param packs whether files may be rewritten only to be packed or merged
   */
  RewriteGroups(
      PlannerInput plannerInput,
      Partition partition,
      List<FileDeleteStats> movable,
      Predicate<FileDeleteStats> required,
      boolean packs) {
    this.policy = plannerInput.policy();
    this.sizes = new FileSizeLimits(policy.targetFileBytes());
    this.runs = plannerInput.layout();
    this.partition = partition;
    this.required = required;
    RowOrdering ordering = runs.goal().ordering();
    int specId = runs.goal().outputSpecId(partition.specId());
    if (packs && specId != partition.specId()) {
      pack(oneByOne(movable), policy.maxSortBytes())
          .forEach(bin -> groups.add(new Group(bin, ordering, specId)));
    } else if (ordering == null) {
      Set<FileDeleteStats> small =
          identitySet(packs ? small(movable, plannerInput.scope().packsAll()) : List.of());
      List<FileDeleteStats> wanted = movable.stream().filter(required.or(small::contains)).toList();
      pack(oneByOne(wanted), policy.maxGroupBytes())
          .forEach(bin -> groups.add(new Group(bin, null, partition.specId())));
    } else {
      cluster(movable, ordering, packs);
    }
    groups.removeIf(group -> !isWorthRewriting(group));
  }

  List<Group> all() {
    return groups;
  }

  private List<FileDeleteStats> small(List<FileDeleteStats> movable, boolean packsAll) {
    List<FileDeleteStats> small =
        movable.stream()
            .filter(f -> sizes.isSmall(f.liveBytes()))
            .filter(f -> !Objects.equals(f.file().sortOrderId(), FileEntries.CLUSTERED_ELSEWHERE))
            .toList();
    if (packsAll && small.size() >= policy.minInputFiles()) {
      return small;
    }
    List<FileDeleteStats> tier = SizeTiers.lowest(small, FileDeleteStats::liveBytes, sizes, 0);
    return tier.size() >= policy.minInputFiles() || liveBytes(tier) > sizes.targetBytes()
        ? tier
        : List.of();
  }

  private void cluster(List<FileDeleteStats> movable, RowOrdering ordering, boolean packs) {
    List<List<FileDeleteStats>> units = units(movable);
    Set<List<FileDeleteStats>> merged = identitySet(packs ? toMerge(units) : List.of());
    List<List<FileDeleteStats>> sorted =
        units.stream()
            .filter(unit -> merged.contains(unit) || unit.stream().allMatch(required))
            .toList();
    for (List<List<FileDeleteStats>> bin : pack(sorted, policy.maxSortBytes())) {
      if (bin.size() > 1 || isWorthSortingAlone(bin.get(0))) {
        withTailApart(bin)
            .forEach(part -> groups.add(new Group(part, ordering, partition.specId())));
      }
    }
    // Any other file of a run is copied by itself, and so keeps its place in the run.
    Set<FileDeleteStats> taken =
        identitySet(groups.stream().flatMap(group -> group.files().stream()).toList());
    movable.stream()
        .filter(file -> required.test(file) && !taken.contains(file))
        .forEach(file -> groups.add(new Group(List.of(List.of(file)), null, partition.specId())));
  }

  /**
   * Each loose file, oldest first, and then each run of which no file is missing, smallest first.
   */
  private List<List<FileDeleteStats>> units(List<FileDeleteStats> movable) {
    List<List<FileDeleteStats>> units = new ArrayList<>();
    Map<Long, List<FileDeleteStats>> byRun = new LinkedHashMap<>();
    for (FileDeleteStats file : movable) {
      runs.runOf(file.file())
          .ifPresentOrElse(
              mark -> byRun.computeIfAbsent(mark, first -> new ArrayList<>()).add(file),
              () -> units.add(List.of(file)));
    }
    byRun.entrySet().stream()
        .filter(run -> runs.isWhole(partition, run.getKey(), run.getValue().size()))
        .map(Map.Entry::getValue)
        .sorted(Comparator.comparingLong(RewriteGroups::bytes))
        .forEach(units::add);
    return units;
  }

  private List<List<FileDeleteStats>> toMerge(List<List<FileDeleteStats>> units) {
    if (runs.mergesAll(partition)) {
      return units;
    }
    List<List<FileDeleteStats>> growing =
        units.stream().filter(unit -> isLoose(unit) || !runs.isFull(bytes(unit))).toList();
    List<List<FileDeleteStats>> tier = SizeTiers.lowest(growing, RewriteGroups::bytes, sizes, 0);
    return tier.size() >= runs.minTier(partition) ? tier : List.of();
  }

  /**
   * Readers meet every input of a merge until it commits. So beside a writer, the smallest runs of
   * a slow merge get a quick one of their own, whose result newer files can join meanwhile.
   */
  private List<List<List<FileDeleteStats>>> withTailApart(List<List<FileDeleteStats>> units) {
    long total = units.stream().mapToLong(RewriteGroups::bytes).sum();
    Map<Boolean, List<List<FileDeleteStats>>> byTail =
        units.stream().collect(Collectors.partitioningBy(unit -> bytes(unit) < total / TAIL_SHARE));
    boolean splits =
        total > SLOW_MERGE_BYTES
            && !runs.mergesAll(partition)
            && byTail.values().stream().allMatch(part -> part.size() > 1);
    return splits ? Stream.of(true, false).map(byTail::get).toList() : List.of(units);
  }

  private boolean isLoose(List<FileDeleteStats> unit) {
    return runs.runOf(unit.get(0).file()).isEmpty();
  }

  private boolean isWorthSortingAlone(List<FileDeleteStats> unit) {
    return isLoose(unit) || runs.isFragmented(unit.size(), bytes(unit));
  }

  /**
   * Whether a group does some good: it has a file that needs rewriting, or leaves fewer files or
   * runs, or none that is loose.
   */
  boolean isWorthRewriting(Group group) {
    List<FileDeleteStats> files = group.files();
    if (files.isEmpty()) {
      return false;
    } else if (group.outputSpecId() != partition.specId() || files.stream().anyMatch(required)) {
      return true;
    }
    return group.sorts()
        ? group.units().size() > 1 || isWorthSortingAlone(files)
        : sizes.filesFor(liveBytes(files)) < files.size();
  }

  /** Why a file that need not be rewritten is in the group. */
  String why(Group group) {
    if (group.outputSpecId() != partition.specId()) {
      return "to be moved into the current spec";
    }
    return group.sorts() ? "to be merged into one sorted run" : "small, and of similar size";
  }

  private static List<List<FileDeleteStats>> oneByOne(List<FileDeleteStats> files) {
    return files.stream().map(List::of).toList();
  }

  /** Keeps their order, so that rows of similar age stay together. */
  private static List<List<List<FileDeleteStats>>> pack(
      List<List<FileDeleteStats>> units, long maxBytes) {
    return new BinPacking.ListPacker<List<FileDeleteStats>>(maxBytes, 1, false)
        .pack(units, RewriteGroups::bytes);
  }

  static long bytes(List<FileDeleteStats> files) {
    return files.stream().mapToLong(FileDeleteStats::size).sum();
  }

  private static long liveBytes(List<FileDeleteStats> files) {
    return files.stream().mapToLong(FileDeleteStats::liveBytes).sum();
  }

  static <T> Set<T> identitySet(Collection<T> items) {
    Set<T> set = Collections.newSetFromMap(new IdentityHashMap<>());
    set.addAll(items);
    return set;
  }
}
