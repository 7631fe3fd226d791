package io.sinter.flink;

import io.sinter.catalog.TableName;
import io.sinter.error.Problem;
import io.sinter.flink.StageMessages.AssignedTask;
import io.sinter.flink.StageMessages.PlanEnded;
import io.sinter.flink.StageMessages.Signal;
import io.sinter.flink.StageMessages.SlotFreed;
import io.sinter.schedule.ContinuousDriver;
import io.sinter.schedule.OnePassDriver;
import io.sinter.schedule.Scheduler;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.TableDriver;
import io.sinter.schedule.lane.TaskDispatcher.Assignment;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.watch.TableChange;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** The plan stage. It sends a task only to a free worker, so nothing queues ahead of a barrier. */
final class PlanOperator extends StageOperator<TableChange, AssignedTask>
    implements BoundedOneInput {
  private static final long serialVersionUID = 1L;
  private static final long TICK_MILLIS = 15;

  /** Each tick calls the JobManager, so they grow to a hundredth of the time with no news. */
  private static final long MAX_TICK_MILLIS = 100;

  /** What becomes of the report of one pass. */
  enum Reporting {
    /** The caller reads it from the accumulator that is named after the job's uid. */
    TO_CALLER,
    /** Nobody reads it, so a failed pass must fail the job. */
    BY_FAILING
  }

  private final Reporting reporting;
  private transient BlockingQueue<TableChange> changes;
  private transient TableMetrics tableMetrics;
  private transient @Nullable OnePassDriver pass;
  private transient LiveStateAccumulator live;
  private transient boolean reported;
  private transient boolean inputEnded;

  PlanOperator(JobSpec job, Reporting reporting) {
    super(job);
    this.reporting = reporting;
  }

  @Override
  public void open() throws Exception {
    super.open();
    changes = new LinkedBlockingQueue<>();
    tableMetrics = new TableMetrics(getMetricGroup(), StageServices.SHARED.clock());
    live = new LiveStateAccumulator();
    getRuntimeContext().addAccumulator(job.uid() + LiveStateAccumulator.SUFFIX, live);
    CompactionRequest request = job.request();
    if (request != null) {
      pass =
          new OnePassDriver(
              tables.handle(job.tables().get(0)),
              job.settings(),
              request,
              StageServices.SHARED,
              job.parallelism());
      changes.add(new TableChange(job.tables().get(0), true));
    }
    inBackground(this::schedule);
  }

  @Override
  public void processElement(StreamRecord<TableChange> record) {
    changes.add(record.getValue());
  }

  private void schedule() throws IOException, InterruptedException {
    long epoch = ThreadLocalRandom.current().nextLong();
    int[] keys = keysBySlot(job.parallelism());
    feedback.begin(epoch);
    try (Scheduler scheduler =
        new Scheduler(job.parallelism(), this::driver, StageServices.SHARED.clock())) {
      Optional<OnePassDriver.Report> report = Optional.empty();
      long quietMillis = 0;
      while (report.isEmpty()) {
        long tick = Math.max(TICK_MILLIS, Math.min(MAX_TICK_MILLIS, quietMillis / 100));
        TableChange next = changes.poll(tick, TimeUnit.MILLISECONDS);
        quietMillis = next == null ? quietMillis + tick : 0;
        for (; next != null; next = changes.poll()) {
          scheduler.observe(next);
        }
        if (scheduler.awaitsSignals()) {
          for (Signal signal : feedback.drain(epoch)) {
            deliver(signal, scheduler);
            quietMillis = 0;
          }
        }
        for (Assignment each : scheduler.tick()) {
          quietMillis = 0;
          AssignedTask assigned =
              new AssignedTask(epoch, each.slot(), keys[each.worker()], each.task());
          onMailbox(() -> output.collect(new StreamRecord<>(assigned)));
        }
        live.update(scheduler::liveState);
        report = pass == null ? Optional.empty() : pass.report();
      }
      OnePassDriver.Report last = report.get();
      onMailbox(() -> report(last));
    }
  }

  private TableDriver driver(TableName table) {
    return pass != null
        ? pass
        : new ContinuousDriver(
            tables.handle(table),
            job.settings(),
            StageServices.SHARED,
            job.parallelism(),
            tableMetrics.of(table));
  }

  private static void deliver(Signal signal, Scheduler scheduler) {
    if (signal instanceof SlotFreed freed) {
      scheduler.slotFreed(freed.slot());
    } else if (signal instanceof StageMessages.Progressed task) {
      scheduler.progressed(task.slot(), task.usage(), task.waitsForMemory());
    } else if (signal instanceof PlanEnded ended) {
      scheduler.planEnded(ended.table(), ended.planId(), ended.outcome());
    }
  }

  /** Keys that keyBy sends to each subtask. Unaligned checkpoints refuse a custom partitioner. */
  static int[] keysBySlot(int slots) {
    int[] keys = new int[slots];
    for (int key = 1, missing = slots; missing > 0; key++) {
      int slot =
          KeyGroupRangeAssignment.assignKeyToParallelOperator(key, JobSpec.MAX_PARALLELISM, slots);
      if (keys[slot] == 0) {
        keys[slot] = key;
        missing--;
      }
    }
    return keys;
  }

  private void report(OnePassDriver.Report report) throws IOException {
    reported = true;
    Problem problem = report.problem();
    if (problem != null && reporting == Reporting.BY_FAILING) {
      throw new SuppressRestartsException(problem.toException());
    }
    ListAccumulator<OnePassDriver.Report> reports = new ListAccumulator<>();
    reports.add(report);
    getRuntimeContext().addAccumulator(job.uid(), reports);
    if (!inputEnded) {
      WatchSource.end(
          job, getContainingTask().getEnvironment().getOperatorCoordinatorEventGateway());
    }
  }

  /** The input ends before the pass only if the job is drained, or restarts as it finishes. */
  @Override
  public void endInput() throws InterruptedException {
    inputEnded = true;
    while (pass != null && !reported) {
      mailbox.yield();
    }
  }
}
