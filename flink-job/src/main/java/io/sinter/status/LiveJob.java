package io.sinter.status;

import io.sinter.Internal;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.schedule.live.LiveState;
import java.io.IOException;
import java.util.List;

/** Where to ask what the job is doing. */
@Internal
public interface LiveJob {
  /** A state for each planner that is running. A cluster may have several. */
  List<LiveState> planners() throws IOException, InterruptedException;

  /** The same, and at least one. */
  default List<LiveState> read() {
    try {
      List<LiveState> planners = planners();
      if (planners.isEmpty()) {
        throw new SinterException(Code.FAILED, "Flink answers, but no Sinter job is running there");
      }
      return planners;
    } catch (IOException e) {
      throw new SinterException(Code.FAILED, "Cannot reach the job: " + Problem.cause(e), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SinterException(Code.FAILED, "Interrupted while asking the job", e);
    }
  }
}
