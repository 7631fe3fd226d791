package io.sinter.plan;

import io.sinter.options.TablePolicy;
import io.sinter.options.TablePolicy.Strategy;
import io.sinter.plan.Plan.Choice;
import io.sinter.plan.Plan.Estimate;
import io.sinter.plan.layout.SizeTiers;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.Partition;
import io.sinter.task.FileSizeLimits;
import io.sinter.task.PartitionPath;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;

/** Decides, for each file of one partition, whether it needs work and which kind is cheaper. */
final class PartitionPlanner {
  /** Up to here a file costs about as much to copy as its delete file costs to write. */
  private static final long TINY_BYTES = 16 * 1024;

  private final PlannerInput plannerInput;
  private final TablePolicy policy;
  private final FileSizeLimits sizes;
  private final PartitionPath key;
  private final TidyFiles tidy;
  private final List<FileDeleteStats> files;
  private final List<DeleteFile> deletes;

  /** The equality deletes that a conversion could retire. */
  private final List<DeleteFile> equalities;

  /** Those that must stay for a file that is set aside. Only a rewrite frees others of them. */
  private final List<DeleteFile> pinned;

  private final boolean pinnedDue;
  private final int surplusPositionFiles;
  private final boolean converts;
  private final boolean merges;

  /** Why each file is rewritten, other than to pack it. */
  private final IdentityHashMap<FileDeleteStats, String> required = new IdentityHashMap<>();

  private final RewriteGroups groups;
  private final Set<FileDeleteStats> grouped;

  PartitionPlanner(
      PlannerInput plannerInput, List<DataFile> partition, long tableRows, boolean globalsDue) {
    this.plannerInput = plannerInput;
    this.policy = plannerInput.policy();
    this.sizes = new FileSizeLimits(policy.targetFileBytes());
    DataFile first = partition.get(0);
    this.key = new PartitionPath(first.specId(), plannerInput.partitionPath(first));
    this.tidy = plannerInput.tidy().getOrDefault(Partition.of(first), TidyFiles.NONE);
    this.files = FileDeleteStats.of(plannerInput.files(), partition, tableRows);
    this.deletes = plannerInput.files().deletesFor(partition);
    List<DataFile> readable =
        partition.stream().filter(plannerInput.exclusions()::canRead).toList();
    List<DeleteFile> applying =
        (readable.size() == partition.size() ? deletes : plannerInput.files().deletesFor(readable))
            .stream().filter(LiveFiles::isEquality).toList();
    this.equalities = applying.stream().filter(plannerInput::isWorthResolving).toList();
    this.pinned = applying.stream().filter(each -> !plannerInput.isWorthResolving(each)).toList();
    this.pinnedDue = areDue(pinned, plannerInput);
    this.surplusPositionFiles = countSurplusPositionFiles();
    boolean wanted =
        areDue(equalities, plannerInput)
            || (globalsDue && equalities.stream().anyMatch(plannerInput.files()::isGlobal));
    this.converts = wanted && !plannerInput.now().isBefore(plannerInput.convertFrom());
    this.merges =
        converts || surplusPositionFiles >= (isPurge() ? 1 : policy.positionDeleteFileThreshold());
    this.groups = chooseRewrites();
    this.grouped =
        RewriteGroups.identitySet(
            groups.all().stream().flatMap(group -> group.files().stream()).toList());
  }

  private int countSurplusPositionFiles() {
    List<FileDeleteStats> mergeable = files.stream().filter(this::canMerge).toList();
    List<DeleteFile> shared =
        mergeable.stream()
            .map(file -> file.deletes().sharedPositions())
            .max(Comparator.comparingInt(List::size))
            .orElse(List.of());
    return mergeable.stream()
            .mapToInt(f -> f.surplusOwnFiles(policy, plannerInput.formatVersion()))
            .sum()
        + (int) shared.stream().filter(plannerInput::isWorthResolving).count();
  }

  /** Whether equality deletes, oldest first, are many enough or old enough to be resolved. */
  static boolean areDue(List<DeleteFile> equalities, PlannerInput plannerInput) {
    TablePolicy policy = plannerInput.policy();
    return !equalities.isEmpty()
        && (plannerInput.scope().purge()
            || equalities.size() >= policy.equalityDeleteFileThreshold()
            || !plannerInput.now().isBefore(dueByAge(equalities.get(0), plannerInput)));
  }

  static Instant dueByAge(DeleteFile delete, PlannerInput plannerInput) {
    return plannerInput
        .timeline()
        .effectiveSince(delete)
        .plus(plannerInput.policy().equalityDeleteMaxAge());
  }

  private RewriteGroups chooseRewrites() {
    List<FileDeleteStats> movable =
        files.stream()
            .filter(file -> canRead(file) && plannerInput.scope().movable().test(file.file()))
            .toList();
    for (FileDeleteStats file : movable) {
      String reason = reasonToRewrite(file);
      if (reason != null) {
        required.put(file, reason);
      }
    }
    boolean packs =
        plannerInput.scope().packsAll()
            || (!isPurge() && policy.strategy() != Strategy.REWRITE_DELETES);
    return new RewriteGroups(
        plannerInput, Partition.of(files.get(0).file()), movable, required::containsKey, packs);
  }

  private @Nullable String reasonToRewrite(FileDeleteStats file) {
    if (plannerInput.scope().forced().test(file.file())) {
      return isPurge() && !policy.rewriteAll() ? "has dropped columns" : "asked to rewrite";
    } else if (policy.strategy() == Strategy.REWRITE_DATA && hasDueDeletes(file)) {
      return "strategy is rewrite-data";
    } else if (isPurge()) {
      // Files under shared deletes are resolved first, which shows whether they have dead rows.
      return file.deletes().own().isEmpty() ? null : "has deleted rows";
    }
    return policy.strategy() == Strategy.REWRITE_DELETES ? null : reasonByCost(file);
  }

  private @Nullable String reasonByCost(FileDeleteStats file) {
    if (file.deletes().count() >= policy.deleteFileThreshold()) {
      return "at delete-file-threshold";
    } else if (file.deadShare() + (converts || pinnedDue ? file.equalityShare() : 0)
        >= policy.deleteRatioThreshold()) {
      return "at delete-ratio-threshold";
    } else if (sizes.isOversized(file.size()) && file.file().recordCount() > 1) {
      return "too large";
    } else if (hasDueDeletes(file)
        && file.size() <= Math.min(TINY_BYTES, SizeTiers.floorBytes(sizes))) {
      return "no dearer to copy than to give a delete file";
    }
    return null;
  }

  private boolean hasDueDeletes(FileDeleteStats file) {
    return needsResolving(file) || (pinnedDue && file.hasEqualities());
  }

  private boolean needsResolving(FileDeleteStats file) {
    return converts(file) || (merges && needsMerge(file));
  }

  private boolean needsMerge(FileDeleteStats file) {
    return canMerge(file)
        && (file.surplusOwnFiles(policy, plannerInput.formatVersion()) > 0
            || anyWorthResolving(file.deletes().sharedPositions()));
  }

  /** Whatever pins a shared delete pins all the newer ones, so the oldest tells. */
  private boolean anyWorthResolving(List<DeleteFile> shared) {
    return !shared.isEmpty() && plannerInput.isWorthResolving(shared.get(0));
  }

  boolean canRead(FileDeleteStats file) {
    return plannerInput.exclusions().canRead(file.file());
  }

  private boolean canMerge(FileDeleteStats file) {
    return plannerInput.exclusions().canMerge(file.file());
  }

  private boolean isPurge() {
    return plannerInput.scope().purge();
  }

  PartitionPath key() {
    return key;
  }

  /** Oldest first. */
  List<FileDeleteStats> files() {
    return files;
  }

  boolean rewrites(FileDeleteStats file) {
    return grouped.contains(file);
  }

  /** Whether a file that is not rewritten gets a delete task. */
  boolean resolves(FileDeleteStats file) {
    return policy.strategy() != Strategy.REWRITE_DATA && needsResolving(file);
  }

  boolean converts(FileDeleteStats file) {
    return converts
        && canRead(file)
        && (anyWorthResolving(file.deletes().partitionEqualities())
            || anyWorthResolving(file.deletes().globalEqualities()));
  }

  boolean convertsGlobals() {
    return converts && equalities.stream().anyMatch(plannerInput.files()::isGlobal);
  }

  boolean hasWork() {
    return files.stream().anyMatch(file -> rewrites(file) || resolves(file));
  }

  RewriteGroups groups() {
    return groups;
  }

  String whyRewrite(FileDeleteStats file, RewriteGroups.Group group) {
    return required.getOrDefault(file, groups.why(group));
  }

  String whyResolve(boolean converting) {
    return (converting
            ? equalities.size() + " equality delete files"
            : surplusPositionFiles + " surplus position delete files")
        + " on data that is cheaper to keep";
  }

  /** Whether equality deletes are due, but it is too soon after the last conversion. */
  boolean waitsForPace() {
    return !converts && areDue(equalities, plannerInput);
  }

  /** When the equality deletes will be dealt with if nothing else happens; null if now or never. */
  @Nullable Instant nextChange() {
    if (converts || equalities.isEmpty()) {
      return null;
    }
    return waitsForPace() ? plannerInput.convertFrom() : dueByAge(equalities.get(0), plannerInput);
  }

  /** The same, for the equality deletes that must stay. */
  @Nullable Instant pinnedDueAt() {
    return pinnedDue || pinned.isEmpty() ? null : dueByAge(pinned.get(0), plannerInput);
  }

  /** When the partition will have been quiet for long enough. */
  Instant quietAt() {
    if (policy.partitionQuietTime().isZero()) {
      return Instant.EPOCH;
    }
    return Stream.<ContentFile<?>>concat(
            files.stream().map(FileDeleteStats::file), deletes.stream())
        .map(plannerInput.timeline()::foreignWrite)
        .reduce(tidy.lastForeignWrite(), ObjectUtils::max)
        .plus(policy.partitionQuietTime());
  }

  Choice choice() {
    long now = ReadCost.now(files, tidy);
    Estimate chosen = ReadCost.after(files, tidy, this::rewrites, this::resolves, sizes);
    double reads = plannerInput.reads().applyAsDouble(files.get(0).file());
    Instant since = plannerInput.waitingSince().getOrDefault(key, plannerInput.now());
    // Doubling for each hour of waiting lets the coldest partition through in the end.
    double hours = Duration.between(since, plannerInput.now()).toSeconds() / 3600.0;
    double saved = Math.max(1, now - chosen.readCostAfter());
    return new Choice(
        key.specId(),
        key.path(),
        reads,
        reads * saved / Math.max(1, chosen.workBytes()) * Math.pow(2, Math.min(64, hours)),
        now,
        chosen,
        ReadCost.after(files, tidy, f -> rewrites(f) || f.deletes().count() > 0, f -> false, sizes),
        ReadCost.after(files, tidy, f -> false, f -> f.deletes().count() > 0, sizes));
  }
}
