package io.sinter.flink;

import io.sinter.catalog.TableName;
import io.sinter.commit.Committer;
import io.sinter.flink.StageMessages.FinishedTask;
import io.sinter.flink.StageMessages.PlanEnded;
import io.sinter.schedule.StageServices;
import io.sinter.task.PlanHeader;
import io.sinter.task.TaskResult;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * The commit stage. Each plan has a thread, and those of one table take turns, so commits are
 * serial per table and concurrent across tables.
 */
final class CommitOperator extends StageOperator<FinishedTask, Void> {
  private static final long serialVersionUID = 1L;

  private transient Map<String, BlockingQueue<TaskResult>> inboxes;
  private transient Map<TableName, Lock> turns;

  CommitOperator(JobSpec job) {
    super(job);
  }

  @Override
  public void open() throws Exception {
    super.open();
    inboxes = new ConcurrentHashMap<>();
    turns = new ConcurrentHashMap<>();
  }

  @Override
  public void processElement(StreamRecord<FinishedTask> record) {
    FinishedTask finished = record.getValue();
    PlanHeader plan = finished.result().task().plan();
    BlockingQueue<TaskResult> fresh = new LinkedBlockingQueue<>();
    BlockingQueue<TaskResult> inbox = inboxes.computeIfAbsent(plan.id(), id -> fresh);
    inbox.add(finished.result());
    if (inbox == fresh) {
      inBackground(() -> commit(finished.epoch(), plan, inbox));
    }
  }

  private void commit(long epoch, PlanHeader plan, BlockingQueue<TaskResult> inbox)
      throws IOException, InterruptedException {
    if (!feedback.isAlive(epoch)) {
      inboxes.remove(plan.id());
      return;
    }
    StageServices services = StageServices.SHARED;
    Committer committer =
        new Committer(
            tables.handle(plan.table()),
            services.manifests(),
            plan,
            services.clock(),
            services.backoff());
    try {
      while (!committer.isFinished()) {
        for (TaskResult next = inbox.poll(1, TimeUnit.SECONDS); next != null; next = inbox.poll()) {
          committer.add(next);
        }
        commitInTurn(plan, committer);
      }
    } finally {
      inbox.forEach(committer::add);
      committer.abandon();
      inboxes.remove(plan.id());
    }
    // What a cancel broke off is no failure, and the planner may not have been cancelled yet.
    if (!Thread.currentThread().isInterrupted()) {
      feedback.send(epoch, new PlanEnded(plan.table(), plan.id(), committer.outcome()));
    }
  }

  /** Or each conversion would make a long rewrite rebase again, and might starve it. */
  private void commitInTurn(PlanHeader plan, Committer committer) throws InterruptedException {
    Lock turn = turns.computeIfAbsent(plan.table(), table -> new ReentrantLock(true));
    turn.lockInterruptibly();
    try {
      committer.commitIfDue();
    } finally {
      turn.unlock();
    }
  }
}
