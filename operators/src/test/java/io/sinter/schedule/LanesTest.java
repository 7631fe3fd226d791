package io.sinter.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.schedule.lane.PlansInFlight;
import io.sinter.task.Lane;
import io.sinter.task.Outcome;
import io.sinter.task.Task;
import io.sinter.testing.HookedIO.Access;
import io.sinter.testing.InThreadStages;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.FileContent;
import org.junit.jupiter.api.Test;

/** Several plans of one table side by side, and partitions that wait or fail on their own. */
class LanesTest extends HookedTable {
  private static final String EU = "region=eu";
  private static final String US = "region=us";

  private List<Task> beside(List<Task> inFlight) {
    return job.decide(PlansInFlight.NONE.plus(inFlight)).tasks();
  }

  private static List<String> describe(List<Task> tasks) {
    return tasks.stream()
        .map(task -> task.plan().lane() + " " + task.kind() + " " + task.group().partition())
        .distinct()
        .toList();
  }

  private static List<Task> in(Lane lane, List<Task> tasks) {
    return tasks.stream().filter(task -> task.plan().lane() == lane).toList();
  }

  private Outcome run(List<Task> tasks) {
    Outcome outcome = InThreadStages.runTasks(handle(), tasks, services);
    job.settle(tasks, outcome);
    // Longer than a conversion rests.
    ahead = ahead.plusSeconds(5);
    return outcome;
  }

  /** One file in eu, which is due for a rewrite and larger than a group. */
  private void givenALongRewriteIsDue() {
    table.append(
        table.rows(0, 20_000, "v").stream().filter(row -> row.get(1).equals("eu")).toList());
    table.deleteByPosition(row -> (Long) row.get(0) < 8000);
    set("max-file-group-size-bytes", "8kb");
    set("equality-delete-file-threshold", "1");
  }

  @Test
  void equalityDeletesAreClearedDuringALongRewriteWhichIsRebasedOverThem() {
    givenALongRewriteIsDue();
    table.deleteByEquality(10_000);
    List<Task> first = job.decide().tasks();
    assertThat(describe(first)).containsExactly("SHORT CONVERT " + EU, "LONG REWRITE " + EU);
    List<Task> rewrite = in(Lane.LONG, first);
    assertThat(beside(first)).isEmpty();
    run(in(Lane.SHORT, first));
    assertThat(table.deleteFiles(FileContent.EQUALITY_DELETES)).isEmpty();

    table.deleteByEquality(10_002);
    List<Task> second = beside(rewrite);
    assertThat(describe(second)).containsExactly("SHORT CONVERT " + EU);
    run(second);
    assertThat(table.deleteFiles(FileContent.EQUALITY_DELETES)).isEmpty();
    Outcome outcome = run(rewrite);

    assertThat(outcome.rebasedRows()).isOne();
    assertThat(rowsPerFile()).containsExactly(5999L);
    assertThat(table.head().ids()).hasSize(5998).doesNotContain(10_000L, 10_002L);
  }

  @Test
  void aRequestLeavesTheShortLaneOpenEvenIfItSorts() {
    givenALongRewriteIsDue();
    set("request.a", "purge");
    List<Task> purge = job.decide().tasks();
    table.deleteByEquality(10_000);
    List<Task> conversion = beside(purge);
    assertThat(describe(conversion)).containsExactly("SHORT CONVERT " + EU);
    run(conversion);
    run(purge);
    work();
    assertThat(lastRequest("result")).isEqualTo("done");

    set("request.b", "optimize zorder by (id, value)");
    List<Task> sort = job.decide().tasks();
    table.deleteByEquality(10_002);

    assertThat(describe(sort)).containsExactly("LONG REWRITE " + EU);
    conversion = beside(sort);
    assertThat(describe(conversion)).containsExactly("SHORT CONVERT " + EU);
    run(conversion);
    run(sort);
    assertThat(table.snapshot().summary()).containsEntry("sinter.rebased-rows", "1");
    assertThat(table.head().ids()).doesNotContain(10_002L);
  }

  @Test
  void anotherPartitionNeedNotWaitForThePlanInFlight() {
    for (int id = 0; id < 5; id++) {
      table.append(List.of(table.row((long) id, "eu", "v")));
    }
    List<Task> first = job.decide().tasks();
    append(5);

    assertThat(describe(first)).containsExactly("SHORT REWRITE " + EU);
    assertThat(describe(beside(first))).containsExactly("SHORT REWRITE " + US);
  }

  @Test
  void plansSideBySideShareOneBudgetOneRateAndOneRunningTotal() {
    givenALongRewriteIsDue();
    set("daily-budget", "1mb");
    set("max-bytes-per-second", "100mb");
    table.deleteByEquality(10_000);
    List<Task> tasks = job.decide().tasks();

    assertThat(tasks).hasSize(2);
    assertThat(tasks.stream().mapToLong(Task::allowanceBytes).sum()).isLessThanOrEqualTo(1 << 20);
    assertThat(tasks.stream().mapToLong(Task::bytesPerSecond).sum()).isEqualTo(100 << 20);
    long written =
        run(in(Lane.SHORT, tasks)).plus(run(in(Lane.LONG, tasks))).usage().bytesWritten();
    assertThat(ReceiptHistory.of(handle().refresh().metadata()).spent().bytes()).isEqualTo(written);
  }

  @Test
  void aPartitionThatFailsBacksOffAloneAndStaysReported() {
    storage =
        (access, location) -> {
          if (access == Access.CREATE && location.contains(US) && location.contains("sinter-")) {
            throw new IllegalStateException("No room in us");
          }
        };
    append(5);
    assertThat(work()).singleElement().satisfies(plan -> assertThat(plan.commits()).isOne());

    append(5);
    assertThat(work()).singleElement().satisfies(plan -> assertThat(plan.problem()).isNull());
    assertThat(lastError()).contains("No room in us");
    assertThat(stats.isFailing()).isTrue();

    storage = (access, location) -> {};
    ahead = Duration.ofSeconds(11);
    work();
    assertThat(rowsPerFile()).containsExactly(500L, 500L);
    assertThat(lastError()).isEqualTo("none");
    assertThat(stats.isFailing()).isFalse();
  }

  @Test
  void aLargeBacklogThatIsServedInPartDoesNotStayAheadOfTheOthers() {
    append(5);
    for (int id = 1000; id < 1060; id++) {
      table.commit(table.files().data(List.of(table.row((long) id, "eu", "v"))), List.of());
    }
    // A plan is full after four groups of three files.
    set("max-file-group-size-bytes", "3kb");
    set("max-concurrent-file-group-rewrites", "1");
    set("min-input-files", "2");
    List<String> served = new ArrayList<>();

    for (int round = 0; round < 2; round++) {
      List<Task> tasks = job.decide().tasks();
      served.add(in(Lane.LONG, tasks).get(0).group().partition());
      PlansInFlight.byPlan(tasks).forEach(this::run);
      ahead = ahead.plusHours(12);
    }

    assertThat(served).containsExactly(EU, US);
  }
}
