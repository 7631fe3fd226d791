package io.sinter.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.flink.StageMessages.SlotFreed;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;
import org.junit.jupiter.api.Test;

class FeedbackTest {
  /** Keeps one accumulator, as the JobManager does. */
  private static final class JobManager implements GlobalAggregateManager {
    private Object accumulator;
    private final CompletableFuture<Void> called = new CompletableFuture<>();
    private volatile Thread watched;

    @Override
    @SuppressWarnings("unchecked")
    public synchronized <I, A, O> O updateGlobalAggregate(
        String name, Object value, AggregateFunction<I, A, O> function) {
      accumulator =
          function.add(
              (I) value, accumulator == null ? function.createAccumulator() : (A) accumulator);
      if (Thread.currentThread() == watched) {
        called.complete(null);
      }
      return function.getResult((A) accumulator);
    }
  }

  private final JobManager manager = new JobManager();
  private final Feedback planner = new AggregateFeedback(manager, "sinter");

  /** Asks on another thread, and returns once that has made its first call. */
  private CompletableFuture<Boolean> askIfAlive(long epoch) throws Exception {
    CompletableFuture<Boolean> answer =
        CompletableFuture.supplyAsync(
            () -> {
              manager.watched = Thread.currentThread();
              try {
                return new AggregateFeedback(manager, "sinter").isAlive(epoch);
              } catch (IOException | InterruptedException e) {
                throw new IllegalStateException(e);
              }
            });
    manager.called.get(1, TimeUnit.MINUTES);
    return answer;
  }

  @Test
  void signalsOfAnEarlierEpochAreDropped() throws IOException {
    planner.begin(1);
    planner.send(1, new SlotFreed(0));
    planner.begin(2);
    planner.send(1, new SlotFreed(1));
    planner.send(2, new SlotFreed(2));

    assertThat(planner.drain(2)).containsExactly(new SlotFreed(2));
    assertThat(planner.drain(2)).isEmpty();
  }

  @Test
  void aReplayedRecordIsStaleEvenBeforeTheNewPlannerHasBegun() throws Exception {
    planner.begin(1);
    planner.drain(1);
    CompletableFuture<Boolean> alive = askIfAlive(1);
    planner.begin(2);

    assertThat(alive.get()).isFalse();
  }

  @Test
  void aPlannerThatDrainsIsAlive() throws Exception {
    planner.begin(1);
    CompletableFuture<Boolean> alive = askIfAlive(1);
    planner.drain(1);

    assertThat(alive.get()).isTrue();
  }
}
