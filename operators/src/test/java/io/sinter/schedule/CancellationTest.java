package io.sinter.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.task.Outcome;
import io.sinter.task.Task;
import io.sinter.testing.HookedIO.Access;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a cancel breaks off is not a failure. */
class CancellationTest extends HookedTable {

  @AfterEach
  void clearInterrupt() {
    Thread.interrupted();
  }

  /** One look at the table, during which no file can be written. */
  private void look(boolean cancelled) {
    storage =
        (access, location) -> {
          if (access == Access.CREATE) {
            if (cancelled) {
              Thread.currentThread().interrupt();
            }
            throw new UncheckedIOException(new IOException("The upload broke off"));
          }
        };
    job.decide();
    Thread.interrupted();
    storage = (access, location) -> {};
    ahead = ahead.plusMinutes(10);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void aCancelIsNotAManifestRewriteRequestsThirdFailure(int cancelledAttempt) {
    append(2);
    set("request.a", "checkpoint");

    for (int attempt = 0; attempt < 3; attempt++) {
      look(attempt == cancelledAttempt);
    }
    assertThat(lastRequest("result")).isEqualTo("none");

    look(false);
    assertThat(lastRequest("result")).isEqualTo("failed");
  }

  @Test
  void aCancelIsNotAPlansThirdFailure() {
    append(2);
    set("request.a", "compact");

    for (int attempt = 0; attempt < 3; attempt++) {
      List<Task> tasks = job.decide().tasks();
      if (attempt == 2) {
        Thread.currentThread().interrupt();
      }
      job.settle(tasks, Outcome.failed(new Problem(Code.FAILED, "It broke off")));
      Thread.interrupted();
      ahead = ahead.plusMinutes(10);
    }
    work();

    assertThat(lastRequest("result")).isEqualTo("done");
  }

  @Test
  void cancelledUpkeepIsNoErrorAndStaysDue() {
    append(2);
    set("checkpoint-interval", "1d");

    look(true);
    work();

    assertThat(lastError()).isEqualTo("none");
    assertThat(table.snapshot().summary()).containsEntry("sinter.operation", "checkpoint");
  }

  @Test
  void anInterruptThatALibraryWrappedIsNoError() {
    append(2);
    storage =
        (access, location) -> {
          throw new IllegalStateException(new InterruptedException());
        };

    job.decide();

    assertThat(lastError()).isEqualTo("none");
    assertThat(stats.isFailing()).isFalse();
  }
}
