package io.sinter.plan;

import io.sinter.options.Policy;
import io.sinter.plan.Plan.Cause;
import io.sinter.plan.Plan.Choice;
import io.sinter.plan.Plan.Deferral;
import io.sinter.task.Group;
import io.sinter.task.Kind;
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
final class Grouping {
  /** A full plan keeps its workers busy for a few rounds, and then looks at the table again. */
  private static final int ROUNDS_PER_PLAN = 4;

  private static final int MAX_GROUPS = 256;

  /** A delete task reads a few columns at most, so it takes more data than a rewrite. */
  private static final int DELETE_GROUP_FACTOR = 4;

  /** A rewrite may compress worse than its inputs. */
  private static final double HEADROOM = 1.1;

  private final Policy policy;
  private final List<Group> groups = new ArrayList<>();
  private final List<Deferral> deferred = new ArrayList<>();
  private long budgetBytes;
  private double rewrittenBytes;

  Grouping(Policy policy, long budgetBytes) {
    this.policy = policy;
    this.budgetBytes = budgetBytes;
  }

  List<Group> groups() {
    return groups;
  }

  List<Deferral> deferred() {
    return deferred;
  }

  void add(PartitionWork work, Choice choice) {
    // A global equality delete is retired only if every partition converts it in the same plan.
    if (isFull() && !work.convertsGlobals()) {
      defer(work, Cause.PLAN_FULL, "partitions with higher scores fill this plan");
      return;
    }
    Set<FileDebt> rewritten = Collections.newSetFromMap(new IdentityHashMap<>());
    List<FileDebt> wanted = work.files().stream().filter(work::rewrites).toList();
    for (List<FileDebt> bin : pack(wanted, policy.maxGroupBytes())) {
      if (work.isWorthRewriting(bin)) {
        rewritten.addAll(addRewrite(work, choice, bin));
      }
    }
    List<FileDebt> rest =
        work.files().stream().filter(f -> !rewritten.contains(f) && work.resolves(f)).toList();
    long needed = sum(rest, FileDebt::bitmapBytes);
    if (needed > budgetBytes) {
      defer(work, Cause.BUDGET, overBudget("resolving its deletes", needed));
      return;
    }
    long deleteGroupBytes = (long) ((double) DELETE_GROUP_FACTOR * policy.maxGroupBytes());
    // A file that is set aside can be merged, but must not end up in a task that converts.
    Map<Boolean, List<FileDebt>> readable =
        rest.stream().collect(Collectors.partitioningBy(work::canRead));
    List<List<FileDebt>> bins = new ArrayList<>();
    readable.values().forEach(part -> bins.addAll(pack(part, deleteGroupBytes)));
    for (List<FileDebt> bin : bins) {
      boolean converts = bin.stream().anyMatch(work::converts);
      Kind kind = converts ? Kind.CONVERT : Kind.MERGE;
      admit(kind, choice, bin, sum(bin, FileDebt::bitmapBytes), work.whyResolve(converts));
    }
  }

  /** Returns the files that were taken. */
  private List<FileDebt> addRewrite(PartitionWork work, Choice choice, List<FileDebt> bin) {
    if (isFull()) {
      defer(work, Cause.PLAN_FULL, bin.size() + " files wait for the next plan");
      return List.of();
    }
    List<FileDebt> taken = affordable(bin);
    if (taken.isEmpty() || !work.isWorthRewriting(taken)) {
      taken = List.of();
    } else {
      admit(Kind.REWRITE, choice, taken, expectedBytes(taken), reasons(work, taken));
      rewrittenBytes += sum(taken, FileDebt::size);
    }
    if (taken.size() < bin.size()) {
      String what = "rewriting " + (bin.size() - taken.size()) + " files";
      defer(work, Cause.BUDGET, overBudget(what, expectedBytes(bin) - expectedBytes(taken)));
    }
    return taken;
  }

  /** As many files as the budget allows, preferring small ones, in their original order. */
  private List<FileDebt> affordable(List<FileDebt> bin) {
    Set<FileDebt> fitting = Collections.newSetFromMap(new IdentityHashMap<>());
    long bytes = 0;
    for (FileDebt file : bin.stream().sorted(Comparator.comparingLong(Grouping::cost)).toList()) {
      bytes += cost(file);
      if (bytes <= budgetBytes) {
        fitting.add(file);
      }
    }
    return bin.stream().filter(fitting::contains).toList();
  }

  private static long expectedBytes(List<FileDebt> files) {
    return sum(files, Grouping::cost);
  }

  /** Dead rows take their values with them, but not their share of the footer. */
  static long cost(FileDebt file) {
    return Math.round(HEADROOM * Math.min(file.size(), file.liveBytes() + 8192));
  }

  private static String reasons(PartitionWork work, List<FileDebt> files) {
    return files.stream()
        .collect(Collectors.groupingBy(work::whyRewrite, TreeMap::new, Collectors.counting()))
        .entrySet()
        .stream()
        .map(entry -> entry.getValue() + " " + entry.getKey())
        .collect(Collectors.joining("; "));
  }

  private void admit(Kind kind, Choice choice, List<FileDebt> files, long bytes, String reason) {
    budgetBytes -= bytes;
    groups.add(
        new Group(
            kind,
            choice.specId(),
            choice.partition(),
            files.stream().map(file -> file.file().location()).toList(),
            sum(files, FileDebt::size),
            bytes,
            choice.score(),
            reason));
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

  void defer(PartitionWork work, Cause cause, String detail) {
    deferred.add(new Deferral(work.key(), work.path(), cause, detail));
  }

  /** Keeps the files' order, so that rows of similar age stay together. */
  private static List<List<FileDebt>> pack(List<FileDebt> files, long bytes) {
    return new BinPacking.ListPacker<FileDebt>(bytes, 1, false).pack(files, FileDebt::size);
  }

  private static long sum(List<FileDebt> files, ToLongFunction<FileDebt> measure) {
    return files.stream().mapToLong(measure).sum();
  }
}
