package io.sinter.stage;

import io.sinter.Internal;
import io.sinter.rewrite.Rewriter;
import io.sinter.rewrite.Sorter;
import io.sinter.sort.SpillingSorter;
import io.sinter.table.LiveFiles;
import io.sinter.table.Manifests;
import io.sinter.table.Meter;
import io.sinter.table.MeteredIO;
import io.sinter.table.Problem;
import io.sinter.table.Supported;
import io.sinter.table.TableHandle;
import io.sinter.table.TableView;
import io.sinter.verify.Gate;
import io.sinter.work.Candidate;
import io.sinter.work.PlanHeader;
import io.sinter.work.SetAside;
import io.sinter.work.Task;
import io.sinter.work.TaskResult;
import io.sinter.work.Usage;
import io.sinter.work.Verified;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/** Runs one task and its gate. It always yields a result, and leaves files only if that passed. */
@Internal
public final class Worker {
  private final TableHandle table;
  private final Manifests manifests;
  private final Task task;
  private final long keyMemoryBytes;
  private final Sorter.Factory sorters;
  private final Meter meter;
  private final long startNanos = System.nanoTime();
  private @Nullable MeteredIO io;
  private long gateNanos;
  private Function<Problem, List<SetAside>> blame = problem -> List.of();

  /** For one of {@code slots} workers that share this process's heap. */
  public Worker(TableHandle table, Manifests manifests, Task task, int slots) {
    this(table, manifests, task, slots, List.of(System.getProperty("java.io.tmpdir")));
  }

  /** The same, with the directories into which a sort spills. */
  public Worker(
      TableHandle table, Manifests manifests, Task task, int slots, List<String> spillDirectories) {
    this.sorters = SpillingSorter.in(spillDirectories);
    this.table = table;
    this.manifests = manifests;
    this.task = task;
    this.keyMemoryBytes = task.plan().policy().keyMemoryBytes(slots);
    this.meter = new Meter(task.allowanceBytes(), task.bytesPerSecond());
  }

  /** Through which another thread can watch the task, or cancel it. */
  public Meter meter() {
    return meter;
  }

  public TaskResult run() {
    try {
      Verified verified = rewriteAndVerify();
      return verified == null
          ? TaskResult.outdated(task, usage())
          : TaskResult.passed(task, verified, usage());
    } catch (Throwable e) {
      // Errors too: a table that exhausts the heap, or whose store throws one, fails alone.
      table.discard(io == null ? Set.of() : io.created());
      Problem problem = Problem.of(e);
      List<SetAside> files =
          blame.apply(problem).stream()
              .map(file -> file.with(table.redact(file.problem())))
              .toList();
      return TaskResult.stopped(task, table.redact(problem), files, usage());
    }
  }

  private @Nullable Verified rewriteAndVerify() {
    PlanHeader plan = task.plan();
    // Loaded afresh, so that the schema has every column that the snapshot's files may hold.
    TableView current = table.refresh();
    Snapshot snapshot = current.metadata().snapshot(plan.snapshotId());
    if (snapshot == null
        || !current.uuid().equals(plan.tableUuid())
        || current.metadata().formatVersion() != plan.formatVersion()) {
      return null;
    }
    Manifests.Entries entries = manifests.read(current, snapshot);
    LiveFiles files =
        new LiveFiles(current.metadata().specsById(), entries.data(), entries.deletes());
    Supported.check(current, files);
    io = new MeteredIO(current.io(), meter, manifests.overlap());
    TableView metered = current.with(io);
    blame = problem -> InputCheck.afterFailure(metered, files, task, problem);
    Candidate candidate = Rewriter.run(metered, files, task, keyMemoryBytes, sorters);
    long gateStart = System.nanoTime();
    try {
      return Gate.check(metered, entries, task, candidate, keyMemoryBytes);
    } finally {
      gateNanos = System.nanoTime() - gateStart;
    }
  }

  /** What the task has cost so far. */
  public Usage usage() {
    return new Usage(
        meter.bytesRead(),
        meter.bytesWritten(),
        TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos),
        TimeUnit.NANOSECONDS.toMillis(gateNanos));
  }
}
