package io.sinter.plan;

import io.sinter.options.TablePolicy;
import io.sinter.plan.Plan.Cause;
import io.sinter.plan.Plan.Choice;
import io.sinter.plan.Plan.Deferral;
import io.sinter.plan.RewriteGroups.Group;
import io.sinter.task.FileGroup;
import io.sinter.task.PositionMap;
import io.sinter.task.TaskKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.iceberg.util.BinPacking;

/** Cuts partitions' work into groups, until the plan is full or the budget is spent. */
final class FileGrouper {
  /** A full plan keeps its workers busy for a few rounds, and then looks at the table again. */
  private static final int ROUNDS_PER_PLAN = 4;

  private static final int MAX_GROUPS = 256;

  /** A delete task reads a few columns at most, so it takes more data than a rewrite. */
  private static final int DELETE_GROUP_FACTOR = 4;

  /** A rewrite may compress worse than its inputs. */
  private static final double HEADROOM = 1.1;

  private final TablePolicy policy;
  private final WorkLimits limits;
  private final List<FileGroup> groups = new ArrayList<>();
  private final List<Deferral> deferred = new ArrayList<>();
  private long budgetBytes;
  private double rewrittenBytes;
  private double workBytes;

  FileGrouper(TablePolicy policy, WorkLimits limits, long budgetBytes) {
    this.limits = limits;
    this.policy = policy;
    this.budgetBytes = budgetBytes;
  }

  List<FileGroup> groups() {
    return groups;
  }

  List<Deferral> deferred() {
    return deferred;
  }

  void add(PartitionPlanner work, Choice choice) {
    // A global equality delete is retired only if every partition converts it in the same plan.
    if (isFull() && !work.convertsGlobals()) {
      defer(work, Cause.PLAN_FULL, "partitions with higher scores fill this plan");
      return;
    }
    Set<FileDeleteStats> rewritten = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Group group : work.groups().all()) {
      if (group.workBytes() >= limits.minGroupBytes().applyAsLong(work.key())) {
        rewritten.addAll(addRewrite(work, choice, group));
      }
    }
    if (limits.resolves().test(work.key())) {
      addResolving(work, choice, rewritten);
    }
  }

  private void addResolving(PartitionPlanner work, Choice choice, Set<FileDeleteStats> rewritten) {
    List<FileDeleteStats> rest =
        work.files().stream().filter(f -> !rewritten.contains(f) && work.resolves(f)).toList();
    long needed = sum(rest, FileDeleteStats::bitmapBytes);
    if (needed > budgetBytes) {
      defer(work, Cause.BUDGET, overBudget("resolving its deletes", needed));
      return;
    }
    // A file that is set aside can be merged, but must not end up in a task that converts.
    Map<Boolean, List<FileDeleteStats>> readable =
        rest.stream().collect(Collectors.partitioningBy(work::canRead));
    List<List<FileDeleteStats>> bins = new ArrayList<>();
    readable.values().forEach(part -> bins.addAll(pack(part, deleteGroupBytes(policy))));
    for (List<FileDeleteStats> bin : bins) {
      boolean converts = bin.stream().anyMatch(work::converts);
      TaskKind kind = converts ? TaskKind.CONVERT : TaskKind.MERGE;
      admit(
          group(
              kind,
              choice,
              bin,
              sum(bin, FileDeleteStats::bitmapBytes),
              work.whyResolve(converts)));
    }
  }

  static long deleteGroupBytes(TablePolicy policy) {
    return (long) ((double) DELETE_GROUP_FACTOR * policy.maxGroupBytes());
  }

  /** Returns the files that were taken. */
  private List<FileDeleteStats> addRewrite(PartitionPlanner work, Choice choice, Group group) {
    List<FileDeleteStats> bin = group.files();
    if (workBytes + group.workBytes() > limits.maxRewriteBytes()) {
      defer(work, Cause.TOO_LONG, bin.size() + " files are left to a plan of their own");
      return List.of();
    } else if (isFull()) {
      defer(work, Cause.PLAN_FULL, bin.size() + " files wait for the next plan");
      return List.of();
    }
    Group fitting = affordable(group);
    List<FileDeleteStats> taken =
        work.groups().isWorthRewriting(fitting) ? fitting.files() : List.of();
    long bytes = cost(taken, group.sorts());
    if (!taken.isEmpty()) {
      admit(
          group(TaskKind.REWRITE, choice, taken, bytes, reasons(work, fitting))
              .with(group.ordering(), group.outputSpecId()));
      rewrittenBytes += sum(taken, FileDeleteStats::size);
      workBytes += fitting.workBytes();
    }
    if (taken.size() < bin.size()) {
      String what = "rewriting " + (bin.size() - taken.size()) + " files";
      defer(work, Cause.BUDGET, overBudget(what, cost(bin, group.sorts()) - bytes));
    }
    return taken;
  }

  /** As much as the budget allows, preferring small files and runs, in their original order. */
  private Group affordable(Group group) {
    Set<List<FileDeleteStats>> fitting = RewriteGroups.identitySet(List.of());
    long bytes = 0;
    for (List<FileDeleteStats> unit :
        group.units().stream()
            .sorted(Comparator.comparingLong(unit -> cost(unit, false)))
            .toList()) {
      bytes += cost(unit, group.sorts());
      if (bytes <= budgetBytes) {
        fitting.add(unit);
      }
    }
    return group.with(group.units().stream().filter(fitting::contains).toList());
  }

  /** An upper estimate of what a rewrite writes. A sort also notes where each row went. */
  static long cost(List<FileDeleteStats> files, boolean sorts) {
    return sum(files, FileGrouper::cost)
        + (sorts ? PositionMap.maxBytes(sum(files, file -> file.file().recordCount())) : 0);
  }

  /** Dead rows take their values with them, but not their share of the footer. */
  private static long cost(FileDeleteStats file) {
    return Math.round(HEADROOM * Math.min(file.size(), file.liveBytes() + 8192));
  }

  private static String reasons(PartitionPlanner work, Group group) {
    return group.files().stream()
        .collect(
            Collectors.groupingBy(
                file -> work.whyRewrite(file, group), TreeMap::new, Collectors.counting()))
        .entrySet()
        .stream()
        .map(entry -> entry.getValue() + " " + entry.getKey())
        .collect(Collectors.joining("; "));
  }

  private void admit(FileGroup group) {
    budgetBytes -= group.expectedBytes();
    groups.add(group);
  }

  private static FileGroup group(
      TaskKind kind, Choice choice, List<FileDeleteStats> files, long bytes, String reason) {
    return new FileGroup(
        kind,
        choice.specId(),
        choice.partition(),
        files.stream().map(file -> file.file().location()).toList(),
        sum(files, FileDeleteStats::size),
        bytes,
        choice.score(),
        reason);
  }

  private boolean isFull() {
    double maxBytes =
        (double) ROUNDS_PER_PLAN * policy.maxConcurrentTasks() * policy.maxGroupBytes();
    // A plan that commits whole or not at all must hold all the work.
    return policy.partialProgress() && (groups.size() >= MAX_GROUPS || rewrittenBytes >= maxBytes);
  }

  private String overBudget(String what, long bytes) {
    return "%s needs about %d bytes, and daily-budget leaves %d"
        .formatted(what, bytes, budgetBytes);
  }

  void defer(PartitionPlanner work, Cause cause, String detail) {
    deferred.add(new Deferral(work.key(), cause, detail));
  }

  /** Keeps the files' order, so that rows of similar age stay together. */
  private static List<List<FileDeleteStats>> pack(List<FileDeleteStats> files, long bytes) {
    return new BinPacking.ListPacker<FileDeleteStats>(bytes, 1, false)
        .pack(files, FileDeleteStats::size);
  }

  private static long sum(List<FileDeleteStats> files, ToLongFunction<FileDeleteStats> measure) {
    return files.stream().mapToLong(measure).sum();
  }
}
