package io.sinter.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.TableName;
import io.sinter.options.JobSettings;
import io.sinter.schedule.TaskDispatcher.Assignment;
import io.sinter.snapshot.DailySpending;
import io.sinter.task.FileGroup;
import io.sinter.task.PlanHeader;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TaskDispatcherTest {
  private static void offer(
      TaskDispatcher dispatcher, String table, int tasks, Map<String, String> options) {
    TableName name = new TableName(table);
    PlanHeader plan =
        new PlanHeader(
            "id",
            name,
            "uuid",
            2,
            1,
            1,
            tasks,
            new JobSettings(options, Map.of()).resolve(Map.of()),
            DailySpending.NONE,
            false,
            Map.of());
    FileGroup group = new FileGroup(TaskKind.REWRITE, 0, "", List.of(), 1000, 1000, 1, "");
    dispatcher.offer(
        name,
        IntStream.range(0, tasks).mapToObj(i -> new Task(plan, i, group, 0, tasks, 0, 0)).toList());
  }

  /** The tables that get the only slot, turn by turn. */
  private static String turns(TaskDispatcher dispatcher, int count) {
    StringBuilder order = new StringBuilder();
    for (int i = 0; i < count; i++) {
      order.append(dispatcher.assign().get(0).task().plan().table());
      dispatcher.release(0);
    }
    return order.toString();
  }

  @Test
  void priorityIsAShareAndNotAQueue() {
    TaskDispatcher dispatcher = new TaskDispatcher(1);
    offer(dispatcher, "a", 100, Map.of("priority", "3"));
    offer(dispatcher, "b", 100, Map.of());

    assertThat(turns(dispatcher, 40).replace("a", "")).hasSize(10);
  }

  @Test
  void aTableThatWasIdleDoesNotCatchUpAtTheOthersExpense() {
    TaskDispatcher dispatcher = new TaskDispatcher(1);
    offer(dispatcher, "a", 100, Map.of());
    turns(dispatcher, 50);
    offer(dispatcher, "b", 100, Map.of());

    assertThat(turns(dispatcher, 6)).isEqualTo("bababa");
  }

  @Test
  void oneTableAmongSeveralLeavesASlotFree() {
    TaskDispatcher dispatcher = new TaskDispatcher(3);
    offer(dispatcher, "idle", 0, Map.of());
    offer(dispatcher, "slow", 9, Map.of());

    assertThat(dispatcher.assign()).extracting(Assignment::slot).containsExactly(0, 1);
  }

  @Test
  void aTableKeepsToItsConcurrency() {
    TaskDispatcher dispatcher = new TaskDispatcher(8);
    offer(dispatcher, "a", 9, Map.of("max-concurrent-file-group-rewrites", "2"));

    assertThat(dispatcher.assign()).hasSize(2);
  }

  @Test
  void onlyAPlanThatHasNotStartedCanBeWithdrawn() {
    TaskDispatcher dispatcher = new TaskDispatcher(1);
    offer(dispatcher, "a", 2, Map.of());
    offer(dispatcher, "b", 2, Map.of());
    dispatcher.assign();

    assertThat(dispatcher.withdraw(new TableName("a"))).isFalse();
    assertThat(dispatcher.withdraw(new TableName("b"))).isTrue();
  }
}
