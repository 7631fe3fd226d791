package io.sinter.flink.pass;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.schedule.OnePassDriver;
import io.sinter.task.Outcome;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class PassResultTest {
  @Test
  void aLaterPassThatStopsBeforeAnyPlanFailsTheWhole() {
    Problem stop = new Problem(Code.PUBLISHING_STOPPED, "foreign");
    Outcome committed = Outcome.committed(7, Outcome.FileCounts.NONE, 0);

    PassResult both = result(committed, null).then(result(Outcome.NONE, stop));

    assertThat(both.report().problem()).isEqualTo(stop);
    assertThat(both.report().outcome().snapshots()).containsExactly(7L);
  }

  private static PassResult result(Outcome outcome, Problem problem) {
    return new PassResult(
        new OnePassDriver.Report(outcome, problem, Duration.ZERO, List.of(), List.of()), null);
  }
}
