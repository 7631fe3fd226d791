package io.sinter.flink;

import io.sinter.catalog.CatalogTables;
import io.sinter.io.IoParallelism;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.ThrowingRunnable;

/** An operator whose work runs off the mailbox thread, so it delays no checkpoint and no cancel. */
abstract class StageOperator<I, O> extends AbstractStreamOperator<O>
    implements OneInputStreamOperator<I, O> {
  private static final long serialVersionUID = 1L;

  final JobSpec job;
  transient CatalogTables tables;
  transient Feedback feedback;
  transient MailboxExecutor mailbox;
  private transient ExecutorService threads;
  private transient volatile boolean ended;

  StageOperator(JobSpec job) {
    this.job = job;
  }

  @Override
  public void open() throws Exception {
    tables = new CatalogTables(job.catalog());
    feedback = new AggregateFeedback(getRuntimeContext().getGlobalAggregateManager(), job.uid());
    mailbox =
        getContainingTask()
            .getMailboxExecutorFactory()
            .createExecutor(getOperatorConfig().getChainIndex());
    threads = IoParallelism.threadPerJob("stage");
  }

  /** Stages turn a table's failures into outcomes, so whatever escapes fails the job. */
  final void inBackground(ThrowingRunnable<Exception> work) {
    threads.execute(
        () -> {
          try {
            work.run();
          } catch (Exception | Error e) {
            onMailbox(
                () -> {
                  throw e;
                });
          }
        });
  }

  /** Does nothing once the operator has ended. */
  final void onMailbox(ThrowingRunnable<Exception> action) {
    try {
      mailbox.execute(
          () -> {
            if (!ended) {
              action.run();
            }
          },
          "sinter");
    } catch (RejectedExecutionException closed) {
      ended = true;
    }
  }

  @Override
  public void finish() {
    ended = true;
  }

  /** Runs once the background threads have stopped, and while the catalog is still open. */
  void cleanUp() {}

  @Override
  public void close() throws Exception {
    ended = true;
    if (threads != null) {
      IoParallelism.stop(threads);
      cleanUp();
    }
    IOUtils.closeAll(tables, super::close);
  }
}
