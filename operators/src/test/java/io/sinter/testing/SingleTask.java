package io.sinter.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableHandle;
import io.sinter.commit.Committer;
import io.sinter.disk.KeyCache;
import io.sinter.io.IoParallelism;
import io.sinter.rewrite.RewriteWorker;
import io.sinter.snapshot.ManifestCache;
import io.sinter.task.Lane;
import io.sinter.task.Outcome;
import io.sinter.task.PlanHeader;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import io.sinter.task.TaskResult;
import java.time.InstantSource;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.HasTableOperations;

/** A task for all data files of a table, run by the real worker under the table's own options. */
public final class SingleTask {
  private final ManifestCache manifests = new ManifestCache(IoParallelism.NONE);
  private final List<String> reads = new CopyOnWriteArrayList<>();
  private final TableHandle handle;
  private final TaskResult result;

  public SingleTask(TestTable table, TaskKind kind, KeyCache cache, HookedIO.Hook storage) {
    HookedIO.Hook counted =
        (access, location) -> {
          if (access == HookedIO.Access.READ) {
            reads.add(location);
          }
          storage.before(access, location);
        };
    this.handle =
        new TableHandle(
            table.name(),
            () ->
                new HookedOperations(
                    ((HasTableOperations) table.table()).operations(),
                    counted,
                    (updated, swap) -> swap.run()));
    Task task = withOwnId(Tasks.forAllFiles(table, kind, null));
    this.result = new RewriteWorker(handle, manifests, task, 1, Backoff.NONE, cache).run();
  }

  public static SingleTask convert(TestTable table, KeyCache cache) {
    return new SingleTask(table, TaskKind.CONVERT, cache, (access, location) -> {});
  }

  private static Task withOwnId(Task task) {
    PlanHeader old = task.plan();
    PlanHeader plan =
        new PlanHeader(
            UUID.randomUUID().toString(),
            old.table(),
            old.tableUuid(),
            old.formatVersion(),
            old.snapshotId(),
            old.sequenceNumber(),
            1,
            Lane.SOLE,
            old.policy(),
            old.spent(),
            false,
            false,
            old.snapshotProperties());
    return new Task(plan, 0, task.group(), task.range(), 0, 1, Long.MAX_VALUE, Long.MAX_VALUE);
  }

  public TaskResult result() {
    return result;
  }

  /** The rows that it found dead, which the gate must have confirmed. */
  public long deadRows() {
    assertThat(result.problem()).isNull();
    return result.verified().deadRows();
  }

  /** How many requests have gone to these files. */
  public long reads(List<? extends ContentFile<?>> files) {
    return reads.stream()
        .filter(files.stream().map(ContentFile::location).toList()::contains)
        .count();
  }

  /** Commits it, which must go through. */
  public SingleTask commit() {
    Committer committer =
        new Committer(
            handle, manifests, result.task().plan(), InstantSource.system(), Backoff.NONE);
    committer.add(result);
    committer.commitIfDue();
    Outcome outcome = committer.outcome();
    assertThat(outcome.problem()).isNull();
    assertThat(outcome.lastReplan()).isNull();
    assertThat(outcome.commits()).isOne();
    return this;
  }
}
