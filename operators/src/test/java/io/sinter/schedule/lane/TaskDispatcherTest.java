package io.sinter.schedule.lane;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.TableName;
import io.sinter.options.JobSettings;
import io.sinter.options.TablePolicy;
import io.sinter.schedule.lane.TaskDispatcher.Assignment;
import io.sinter.snapshot.DailySpending;
import io.sinter.task.FileGroup;
import io.sinter.task.Lane;
import io.sinter.task.PlanHeader;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TaskDispatcherTest {
  private Instant now = Instant.EPOCH;
  private TaskDispatcher dispatcher;

  private void workers(int count) {
    dispatcher = new TaskDispatcher(count, () -> now);
  }

  private void offer(String table, int tasks, Map<String, String> options) {
    offer(table, Lane.LONG, options, Collections.nCopies(tasks, ""));
  }

  /** A task for each partition: rewrites in the long lane, and conversions in the short. */
  private void offer(
      String table, Lane lane, Map<String, String> options, List<String> partitions) {
    TablePolicy policy = new JobSettings(options, Map.of()).resolve(Map.of());
    int count = partitions.size();
    PlanHeader plan =
        new PlanHeader(
            "id",
            new TableName(table),
            "uuid",
            2,
            1,
            1,
            count,
            lane,
            policy,
            DailySpending.NONE,
            false,
            false,
            Map.of());
    TaskKind kind = lane == Lane.LONG ? TaskKind.REWRITE : TaskKind.CONVERT;
    List<Task> tasks = new ArrayList<>();
    for (String partition : partitions) {
      FileGroup group = new FileGroup(kind, 0, partition, List.of(), 1000, 1000, 1, "");
      tasks.add(new Task(plan, tasks.size(), group, Task.KeyRange.ALL, 0, count, 0, 0));
    }
    dispatcher.offer(tasks);
  }

  /** The tables that get the only slot, turn by turn. */
  private String turns(int count) {
    StringBuilder order = new StringBuilder();
    for (int i = 0; i < count; i++) {
      order.append(dispatcher.assign().get(0).task().plan().table());
      dispatcher.release(0);
    }
    return order.toString();
  }

  private static String describe(Assignment each) {
    return each.task().plan().table() + each.task().group().partition() + "@" + each.worker();
  }

  private List<String> assign() {
    return dispatcher.assign().stream().map(TaskDispatcherTest::describe).toList();
  }

  @Test
  void priorityIsAShareAndNotAQueue() {
    workers(1);
    offer("a", 100, Map.of("priority", "3"));
    offer("b", 100, Map.of());

    assertThat(turns(40).replace("a", "")).hasSize(10);
  }

  @Test
  void aTableThatWasIdleDoesNotCatchUpAtTheOthersExpense() {
    workers(1);
    offer("a", 100, Map.of());
    turns(50);
    offer("b", 100, Map.of());

    assertThat(turns(6)).isEqualTo("bababa");
  }

  @Test
  void oneTableTakesEveryIdleSlotAndStillStopsNoOther() {
    workers(3);
    offer("slow", 9, Map.of());
    assertThat(assign()).containsExactly("slow@0", "slow@1", "slow@2");

    offer("other", 2, Map.of());
    List<Assignment> spare = dispatcher.assign();
    assertThat(spare).extracting(TaskDispatcherTest::describe).containsExactly("other@0");
    dispatcher.release(spare.get(0).slot());
    assertThat(assign()).containsExactly("other@0");
  }

  @Test
  void aShortTaskDoesNotWaitForLongOnesEvenAtTheTablesLimit() {
    Map<String, String> two = Map.of("max-concurrent-file-group-rewrites", "2");
    workers(2);
    offer("a", 9, two);
    assertThat(assign()).hasSize(2);

    offer("a", Lane.SHORT, two, List.of("1", "2"));

    assertThat(assign()).containsExactly("a1@0");
  }

  @Test
  void aTableKeepsToItsConcurrency() {
    workers(8);
    offer("a", 9, Map.of("max-concurrent-file-group-rewrites", "2"));

    assertThat(assign()).hasSize(2);
  }

  @Test
  void aPartitionIsConvertedWhereItWasBeforeUnlessThatWorkerStaysBusy() {
    workers(2);
    offer("a", Lane.SHORT, Map.of(), List.of("1", "2"));
    dispatcher.assign().forEach(each -> dispatcher.release(each.slot()));

    offer("a", Lane.SHORT, Map.of(), List.of("2"));
    assertThat(assign()).containsExactly("a2@1");

    offer("a", Lane.SHORT, Map.of(), List.of("2"));
    assertThat(assign()).isEmpty();
    now = now.plusSeconds(3);
    assertThat(assign()).containsExactly("a2@0");
  }

  @Test
  void onlyTasksThatHaveNotStartedAreWithdrawn() {
    workers(1);
    offer("a", 3, Map.of());
    dispatcher.assign();
    assertThat(dispatcher.waiting(new TableName("a")))
        .extracting(Task::index)
        .containsExactly(1, 2);

    dispatcher.withdraw(new TableName("a"));
    dispatcher.release(0);

    assertThat(assign()).isEmpty();
  }
}
