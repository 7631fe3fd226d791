package io.sinter.rewrite;

import io.sinter.Internal;
import io.sinter.catalog.Backoff;
import io.sinter.catalog.CatalogOutage;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableView;
import io.sinter.disk.KeyCache;
import io.sinter.disk.KeySpace;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.io.ByteMeter;
import io.sinter.io.MeteredIO;
import io.sinter.snapshot.IndexedFile;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.SnapshotIndex;
import io.sinter.snapshot.TableSupportCheck;
import io.sinter.task.Candidate;
import io.sinter.task.HiddenHistoryCheck;
import io.sinter.task.PlanHeader;
import io.sinter.task.ResourceUsage;
import io.sinter.task.SetAsideFile;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import io.sinter.task.TaskResult;
import io.sinter.task.VerifiedCandidate;
import io.sinter.verify.Gate;
import io.sinter.verify.GateEntries;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/** Runs one task and its gate. It always yields a result, and leaves files only if that passed. */
@Internal
public final class RewriteWorker {
  /** The table, the plan's snapshot, and the task's files in it with their deletes. */
  private record Source(TableView table, SnapshotIndex index, LiveFiles files) {}

  private final TableHandle table;
  private final ManifestCache manifests;
  private final Task task;
  private final KeySpace keys;
  private final CatalogOutage outage;
  private final HeapBudget heap;
  private final ByteMeter meter;
  private volatile HeapBudget.@Nullable Claim claim;
  private volatile boolean waiting;
  private volatile boolean cancelled;

  /** When the work began. Waiting for the catalog or for memory is no work. */
  private volatile long startNanos = System.nanoTime();

  private @Nullable MeteredIO io;
  private long gateNanos;
  private Function<Problem, List<SetAsideFile>> filesAtFault = problem -> List.of();

  /** With no key cache. */
  public RewriteWorker(
      TableHandle table, ManifestCache manifests, Task task, int slots, Backoff backoff) {
    this(table, manifests, task, slots, backoff, KeyCache.NONE);
  }

  /** For one of {@code slots} workers that share this process's heap. */
  public RewriteWorker(
      TableHandle table,
      ManifestCache manifests,
      Task task,
      int slots,
      Backoff backoff,
      KeyCache cache) {
    this(table, manifests, task, slots, backoff, cache, HeapBudget.PROCESS);
  }

  RewriteWorker(
      TableHandle table,
      ManifestCache manifests,
      Task task,
      int slots,
      Backoff backoff,
      KeyCache cache,
      HeapBudget heap) {
    this.table = table;
    this.manifests = manifests;
    this.task = task;
    // The inputs of any other rewrite are about to leave the table.
    boolean fills =
        (task.kind() == TaskKind.CONVERT || task.plan().publishes()) && cache.isEnabled();
    this.keys = new KeySpace(task.plan().policy().keyMemoryBytes(slots), cache, fills);
    this.outage = new CatalogOutage(table, backoff);
    this.heap = heap;
    this.meter = new ByteMeter(task.allowanceBytes(), task.bytesPerSecond());
  }

  /** How long no byte has moved, but for waits that Sinter imposed. Any thread may ask. */
  public Duration idleTime() {
    return waiting
        ? Duration.ZERO
        : ObjectUtils.min(meter.idleTime(), Duration.ofNanos(System.nanoTime() - startNanos));
  }

  public boolean waitsForMemory() {
    return waiting;
  }

  /** Fails the task from another thread. Its memory is given up at once, in case it hangs. */
  public void cancel() {
    cancelled = true;
    meter.cancel();
    releaseMemory();
  }

  /** Whether the task ran out of patience with the catalog. */
  public boolean gaveUpOnCatalog() {
    return outage.isExhausted();
  }

  public TaskResult run() {
    try {
      Source source = admit();
      return source == null ? TaskResult.outdated(task, usage()) : work(source);
    } catch (Throwable e) {
      // Errors too: a table that exhausts the heap, or whose store throws one, fails alone.
      table.discard(io == null ? Set.of() : io.created());
      Problem problem = Problem.of(e);
      List<SetAsideFile> files =
          filesAtFault.apply(problem).stream()
              .map(file -> file.with(table.redact(file.problem())))
              .toList();
      return TaskResult.stopped(task, table.redact(problem), files, usage());
    } finally {
      releaseMemory();
    }
  }

  /** Returns once the task's memory is free; with null if its snapshot or table is gone. */
  private @Nullable Source admit() {
    Source source = load();
    if (source == null) {
      return null;
    }
    HeapBudget.Claim mine =
        heap.claim(TaskMemory.estimate(source.table(), source.files(), task, keys));
    claim = mine;
    if (!cancelled && !mine.isWaiting()) {
      return source;
    }
    // The index of files would take memory meanwhile, and the store's keys might run out.
    source = null;
    await(mine);
    return load();
  }

  private void await(HeapBudget.Claim mine) {
    waiting = true;
    try {
      if (!cancelled) {
        mine.await();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      cancelled = true;
    }
    startNanos = System.nanoTime();
    waiting = false;
    if (cancelled) {
      throw new CancellationException("Cancelled");
    }
  }

  private void releaseMemory() {
    HeapBudget.Claim current = claim;
    if (current != null) {
      current.release();
    }
  }

  private @Nullable Source load() {
    PlanHeader plan = task.plan();
    // Loaded afresh, so that the schema has every column that the snapshot's files may hold.
    TableView current = outage.refresh();
    startNanos = System.nanoTime();
    HiddenHistoryCheck.check(current, plan);
    Snapshot snapshot = current.metadata().snapshot(plan.snapshotId());
    if (snapshot == null
        || !current.uuid().equals(plan.tableUuid())
        || current.metadata().formatVersion() != plan.formatVersion()) {
      return null;
    }
    Set<Long> inputs = IndexedFile.hashes(task.group().files());
    SnapshotIndex index =
        manifests.index(current, snapshot, file -> inputs.contains(file.dataFile()));
    LiveFiles files =
        LiveFiles.of(current, index.load(inputs, index.partitionsOf(inputs)::contains));
    TableSupportCheck.check(current, files);
    return new Source(current, index, files);
  }

  private TaskResult work(Source source) {
    io = new MeteredIO(source.table().io(), meter, manifests.ioParallelism());
    TableView metered = source.table().with(io);
    filesAtFault = problem -> InputCheck.afterFailure(metered, source.files(), task, problem);
    List<Task> parts = Rewriter.split(metered, source.files(), task, keys);
    List<VerifiedCandidate> verified =
        parts.stream().map(part -> rewriteAndVerify(source, metered, part)).toList();
    TaskResult result = TaskResult.passed(parts.get(0), verified.get(0), usage());
    return parts.size() == 1
        ? result
        : result.withSpared(TaskResult.passed(parts.get(1), verified.get(1), ResourceUsage.NONE));
  }

  private VerifiedCandidate rewriteAndVerify(Source source, TableView metered, Task task) {
    Candidate candidate = Rewriter.run(metered, source.files(), task, keys);
    List<DataFile> inputs = source.files().data(task.group().files());
    long gateStart = System.nanoTime();
    try {
      ManifestCache.Entries entries = GateEntries.of(source.index(), task.group().files());
      VerifiedCandidate verified = Gate.check(metered, entries, task, candidate, keys);
      if (task.kind() == TaskKind.REWRITE) {
        keys.cache().release(inputs);
      }
      return verified;
    } catch (SinterException e) {
      if (e.code() == SinterException.Code.GATE_REJECTED) {
        // Either side's cached keys may be to blame, so the next attempt scans.
        keys.cache().drop(inputs);
      }
      throw e;
    } finally {
      gateNanos += System.nanoTime() - gateStart;
    }
  }

  /** What the task has cost so far. */
  public ResourceUsage usage() {
    return new ResourceUsage(
        meter.bytesRead(),
        meter.bytesWritten(),
        TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos),
        TimeUnit.NANOSECONDS.toMillis(gateNanos));
  }
}
