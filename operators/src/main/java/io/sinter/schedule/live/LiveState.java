package io.sinter.schedule.live;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import io.sinter.Internal;
import io.sinter.text.Figures;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one planner is doing. As JSON it passes between releases, so fields may only be added.
 *
 * @param tables all that the job keeps
 */
@Internal
public record LiveState(long timeMs, int workers, List<TableWork> tables) {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  /**
   * A table's plans in flight. The bytes are those of all their tasks, ended or not.
   *
   * @param nextLookMs when the job looks again, even if the table does not change
   * @param queued the first of its {@code queuedTasks}
   */
  public record TableWork(
      String table,
      boolean planning,
      boolean committing,
      @Nullable Long nextLookMs,
      long bytesDone,
      long bytesTotal,
      List<RunningTask> tasks,
      int queuedTasks,
      List<QueuedTask> queued) {
    public boolean isRunning() {
      return committing || !tasks.isEmpty();
    }
  }

  /**
   * A task that a worker has.
   *
   * @param bytesDone read and written, by the task and by its gate
   * @param bytesTotal an estimate, like {@code secondsLeft}, which is null until a byte has moved
   */
  public record RunningTask(
      String kind,
      String partition,
      int worker,
      long seconds,
      long bytesDone,
      long bytesTotal,
      @Nullable Long secondsLeft,
      boolean waitsForMemory) {
    public String describe() {
      String doing =
          "%s of %s on worker %d: ".formatted(kind, Figures.partition(partition), worker);
      return doing + progress();
    }

    public String progress() {
      return waitsForMemory
          ? "waits for memory"
          : "%s of about %s%s"
              .formatted(
                  Figures.bytes(bytesDone),
                  Figures.bytes(bytesTotal),
                  secondsLeft == null ? "" : ", " + Figures.age(secondsLeft * 1000) + " left");
    }
  }

  /** A task that is planned, and why no worker has it yet. */
  public record QueuedTask(String kind, String partition, long bytesTotal, String reason) {}

  public String toJson() {
    return JSON.valueToTree(this).toString();
  }

  public static LiveState fromJson(String json) throws JsonProcessingException {
    return JSON.readValue(json, LiveState.class);
  }
}
