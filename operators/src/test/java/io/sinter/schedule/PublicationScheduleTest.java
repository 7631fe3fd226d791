package io.sinter.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.schedule.status.TableHealth;
import io.sinter.task.Task;
import io.sinter.testing.InThreadStages;
import io.sinter.testing.TestTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** When the continuous job publishes. Here the writer stays on main. */
class PublicationScheduleTest extends HookedTable {
  private TestTable side() {
    return table.onBranch("side");
  }

  @BeforeEach
  void publish() {
    set("publish-to", "side");
    append(1);
    work();
  }

  @Test
  void itWaitsForTheIntervalAndSaysHowFarItTrails() {
    table.deleteByEquality(4);
    assertThat(work()).isEmpty();
    Instant written = Instant.ofEpochMilli(table.snapshot().timestampMillis());
    assertThat(stats.unpublishedSince()).isEqualTo(written);
    assertThat(health().publicationGap().orElseThrow().describe(written.plusSeconds(9)))
        .isEqualTo("Branch 'side' trails 'main' by 9 s");

    ahead = Duration.ofSeconds(61);
    assertThat(work()).hasSize(1);
    assertThat(side().head().ids()).hasSize(99);
    assertThat(stats.unpublishedSince()).isNull();
  }

  @Test
  void frequentPublicationsLeaveCompactionItsTurn() {
    set("publish-interval", "0s");
    set("min-commit-interval", "1h");
    for (int round = 0; round < 10; round++) {
      append(1);
      List<Task> tasks = job.decide().tasks();
      if (!tasks.isEmpty()) {
        job.settle(tasks, InThreadStages.runTasks(handle(), tasks, services));
      }
    }
    assertThat(table.dataFiles()).hasSizeLessThan(22);
  }

  @Test
  void aStopIsReportedHoldsNoCompactionBackAndEndsWithItsCause() {
    long published = side().snapshot().snapshotId();
    side().append(table.rows(900, 901, "foreign"));
    append(5);
    ahead = Duration.ofSeconds(61);
    work();

    assertThat(rowsPerFile()).containsExactly(300L, 300L);
    assertThat(lastError())
        .startsWith("publishing-stopped")
        .contains("move it to snapshot " + published);
    assertThat(health().state()).isEqualTo(TableHealth.State.FAILING);
    assertThat(stats.isFailing()).isTrue();

    table.table().manageSnapshots().replaceBranch("side", published).commit();
    restart();
    work();
    assertThat(side().head().ids()).hasSize(600);
    assertThat(lastError()).isEqualTo("none");
  }

  @Test
  void aBudgetThatIsSpentStopsItByName() {
    set("daily-budget", "0");
    table.deleteByEquality(4);
    ahead = Duration.ofSeconds(61);

    assertThat(work()).isEmpty();
    assertThat(lastError()).startsWith("over-budget: Cannot publish");
  }
}
