package io.sinter.flink;

import io.sinter.Internal;
import io.sinter.schedule.live.LiveState;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.accumulators.SimpleAccumulator;
import org.apache.flink.core.execution.JobClient;

/**
 * The planner's {@link LiveState} as JSON. Flink takes it to the JobManager with each heartbeat,
 * and serves it by REST. Unlike a gauge, it goes to no metrics reporter.
 */
@Internal
public final class LiveStateAccumulator implements SimpleAccumulator<String> {
  /** Its name is the job's uid, and then this. */
  public static final String SUFFIX = "-live-state";

  private static final long serialVersionUID = 1L;
  private static final Duration INTERVAL = Duration.ofMillis(500);

  private volatile String json = "";
  private transient long updatedNanos = System.nanoTime() - INTERVAL.toNanos();

  void update(Supplier<LiveState> state) {
    if (System.nanoTime() - updatedNanos >= INTERVAL.toNanos()) {
      updatedNanos = System.nanoTime();
      add(state.get().toJson());
    }
  }

  /** Of each planner among a job's accumulators, by name, that has published one. */
  public static List<LiveState> among(Map<String, ?> accumulators) throws IOException {
    List<LiveState> states = new ArrayList<>();
    for (Map.Entry<String, ?> each : accumulators.entrySet()) {
      if (each.getKey().endsWith(SUFFIX)
          && each.getValue() instanceof String text
          && !text.isEmpty()) {
        states.add(LiveState.fromJson(text));
      }
    }
    return states;
  }

  public static List<LiveState> of(JobClient job) throws IOException, InterruptedException {
    try {
      return among(job.getAccumulators().get(10, TimeUnit.SECONDS));
    } catch (ExecutionException | TimeoutException | IllegalStateException e) {
      throw new IOException("The job does not answer", e);
    }
  }

  @Override
  public void add(String value) {
    json = value;
  }

  @Override
  public String getLocalValue() {
    return json;
  }

  @Override
  public void resetLocal() {
    json = "";
  }

  @Override
  public void merge(Accumulator<String, String> other) {
    json = other.getLocalValue();
  }

  @Override
  public LiveStateAccumulator clone() {
    LiveStateAccumulator copy = new LiveStateAccumulator();
    copy.add(json);
    return copy;
  }
}
