package io.sinter.flink;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableName;
import io.sinter.disk.KeyCache;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.flink.StageMessages.AssignedTask;
import io.sinter.flink.StageMessages.FinishedTask;
import io.sinter.flink.StageMessages.SlotFreed;
import io.sinter.rewrite.RewriteWorker;
import io.sinter.schedule.StageServices;
import io.sinter.task.PlanHeader;
import io.sinter.task.Task;
import io.sinter.task.TaskResult;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** The rewrite stage. A worker's slot is free when its task ends, not when that is committed. */
final class RewriteOperator extends StageOperator<AssignedTask, FinishedTask> {
  private static final long serialVersionUID = 1L;

  /** A task that moves no byte for this long gives up its slot, so that other tables go on. */
  private static final Duration STALL = Duration.ofMinutes(15);

  /** The tasks whose results have not been handed on. */
  private transient Set<Running> unsent;

  /** For each table, the last plan of which a task waited for the catalog in vain. */
  private transient Map<TableName, String> plansThatGaveUp;

  /** That of the last task to end. Loading a table anew would parse all of its history. */
  private transient AtomicReference<@Nullable IdleHandle> idle;

  private transient int slotsPerProcess;
  private transient @Nullable SharedKeyCache keyCache;

  private record IdleHandle(String planId, TableHandle table) {}

  RewriteOperator(JobSpec job) {
    super(job);
  }

  @Override
  public void open() throws Exception {
    super.open();
    unsent = ConcurrentHashMap.newKeySet();
    idle = new AtomicReference<>();
    plansThatGaveUp = new ConcurrentHashMap<>();
    Environment environment = getContainingTask().getEnvironment();
    Configuration process = environment.getTaskManagerInfo().getConfiguration();
    slotsPerProcess = Math.max(1, process.get(TaskManagerOptions.NUM_TASK_SLOTS));
    Path temporary = Path.of(environment.getTaskManagerInfo().getTmpDirectories()[0]);
    // One pass seldom meets a file twice.
    long cacheBytes = job.request() == null ? job.settings().keyCacheBytes() : 0;
    keyCache =
        new SharedKeyCache(
            List.of(environment.getJobID(), job.uid(), temporary),
            () -> new KeyCache(temporary, cacheBytes, StageServices.SHARED.clock()));
  }

  @Override
  public void processElement(StreamRecord<AssignedTask> record) {
    AssignedTask assigned = record.getValue();
    inBackground(() -> supervise(assigned));
  }

  private void supervise(AssignedTask assigned) throws IOException, InterruptedException {
    if (!feedback.isAlive(assigned.epoch())) {
      return;
    }
    PlanHeader plan = assigned.task().plan();
    IdleHandle last = idle.getAndSet(null);
    TableHandle table =
        last != null && last.planId().equals(plan.id())
            ? last.table()
            : tables.handle(plan.table());
    Running task = new Running(table, worker(table, assigned.task()));
    unsent.add(task);
    inBackground(task::run);
    TaskResult result = await(assigned, task);
    if (task.worker.gaveUpOnCatalog()) {
      plansThatGaveUp.put(plan.table(), plan.id());
    } else if (result.verified() != null) {
      idle.set(new IdleHandle(plan.id(), table));
    }
    onMailbox(
        () -> {
          unsent.remove(task);
          output.collect(new StreamRecord<>(new FinishedTask(assigned.epoch(), result)));
        });
    feedback.send(assigned.epoch(), new SlotFreed(assigned.slot()));
  }

  private RewriteWorker worker(TableHandle table, Task task) {
    Backoff backoff = StageServices.SHARED.backoff();
    if (task.plan().id().equals(plansThatGaveUp.get(table.name()))) {
      backoff = backoff.withoutPatience();
    }
    return new RewriteWorker(
        table,
        StageServices.SHARED.manifests(),
        task,
        slotsPerProcess,
        backoff,
        keyCache == null ? KeyCache.NONE : keyCache.cache());
  }

  private TaskResult await(AssignedTask assigned, Running task)
      throws IOException, InterruptedException {
    try {
      TaskResult result = null;
      while (result == null && task.worker.idleTime().compareTo(STALL) < 0) {
        result = task.poll();
        if (result == null) {
          feedback.send(
              assigned.epoch(),
              new StageMessages.Progressed(
                  assigned.slot(), task.worker.usage(), task.worker.waitsForMemory()));
        }
      }
      if (result != null) {
        return result;
      }
    } catch (IOException | InterruptedException cancelled) {
      task.abandon();
      throw cancelled;
    }
    task.abandon();
    String message = "The store has not answered a task for " + STALL.toMinutes() + " minutes";
    return TaskResult.failed(
        assigned.task(), new Problem(Code.FAILED, message), task.worker.usage());
  }

  @Override
  void cleanUp() {
    unsent.forEach(Running::abandon);
    if (keyCache != null) {
      keyCache.close();
      keyCache = null;
    }
  }

  /** A running task. If it is abandoned, its files are deleted whenever it gets to its end. */
  private static final class Running {
    private final TableHandle table;
    private final RewriteWorker worker;
    private final CountDownLatch done = new CountDownLatch(1);
    private volatile @Nullable TaskResult result;
    private volatile boolean abandoned;

    Running(TableHandle table, RewriteWorker worker) {
      this.table = table;
      this.worker = worker;
    }

    void run() {
      result = worker.run();
      done.countDown();
      discardIfAbandoned();
    }

    @Nullable TaskResult poll() throws InterruptedException {
      return done.await(1, TimeUnit.SECONDS) ? result : null;
    }

    void abandon() {
      abandoned = true;
      worker.cancel();
      discardIfAbandoned();
    }

    private void discardIfAbandoned() {
      TaskResult finished = result;
      if (abandoned && finished != null && finished.verified() != null) {
        table.discard(finished.candidate().locations());
      }
    }
  }
}
