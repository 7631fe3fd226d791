package io.sinter.schedule.lane;

import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.plan.ReadCost;
import io.sinter.task.Lane;
import io.sinter.task.PartitionPath;
import io.sinter.task.PlanHeader;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Shares the workers among tables. A worker has a slot in each lane, so a short task never waits
 * for a long one.
 *
 * <p>In each lane, a table's clock advances by the bytes that it is given, divided by its priority,
 * and the table whose clock is furthest behind goes next; so none starves. One table may fill the
 * lane. The others then share a spare slot, or a slow table would stop them all.
 */
@Internal
public final class TaskDispatcher {
  /** How long a conversion waits for the worker that has the keys of its files cached. */
  private static final Duration AFFINITY_WAIT = Duration.ofSeconds(2);

  /** A task, the worker that takes it, and the slot to release afterwards. */
  public record Assignment(int slot, int worker, Task task) {}

  /** One of a partition's conversions, which has much the same files from plan to plan. */
  private record Conversion(PartitionPath partition, int number) {}

  private record Waiting(Task task, @Nullable Conversion conversion, Instant since) {}

  private static final class TableQueue {
    private final Deque<Waiting> waiting = new ArrayDeque<>();
    private final Map<Conversion, Integer> workers = new HashMap<>();
    private double clock;
    private int running;
  }

  /** The slots of one lane: one for each worker, and then the spare. */
  private static final class Slots {
    private final int first;
    private final Map<TableName, TableQueue> queues = new LinkedHashMap<>();
    private double clock;

    Slots(int first) {
      this.first = first;
    }

    TableQueue queue(TableName table) {
      return queues.getOrDefault(table, new TableQueue());
    }
  }

  private final int workers;
  private final InstantSource time;
  private final Slots longSlots;
  private final Slots shortSlots;
  private final Map<Integer, TableQueue> busy = new HashMap<>();

  public TaskDispatcher(int workers, InstantSource time) {
    this.workers = workers;
    this.time = time;
    this.longSlots = new Slots(0);
    this.shortSlots = new Slots(workers + 1);
  }

  private Slots slots(Lane lane) {
    return lane == Lane.SHORT ? shortSlots : longSlots;
  }

  /** Queues a plan. A table earns no credit for the time when it had nothing to do. */
  public void offer(List<Task> tasks) {
    PlanHeader plan = tasks.get(0).plan();
    Slots slots = slots(plan.lane());
    Stream.of(shortSlots, longSlots)
        .forEach(lane -> lane.queues.putIfAbsent(plan.table(), new TableQueue()));
    TableQueue queue = slots.queue(plan.table());
    queue.clock = Math.max(queue.clock, slots.clock);
    Map<PartitionPath, Integer> conversions = new HashMap<>();
    for (Task task : tasks) {
      PartitionPath partition = task.group().partitionPath();
      Conversion conversion =
          task.kind() == TaskKind.CONVERT && plan.lane() == Lane.SHORT
              ? new Conversion(partition, conversions.merge(partition, 1, Integer::sum))
              : null;
      queue.waiting.add(new Waiting(task, conversion, time.instant()));
    }
  }

  /** The table's tasks that wait for a worker. */
  public List<Task> waiting(TableName table) {
    return Stream.of(shortSlots, longSlots)
        .flatMap(slots -> slots.queue(table).waiting.stream())
        .map(Waiting::task)
        .toList();
  }

  /** Why one of those has none. */
  public String whyWaiting(Task task) {
    PlanHeader plan = task.plan();
    return hasRoom(slots(plan.lane()).queue(plan.table()))
        ? "waits for a free worker"
        : "the table runs as many tasks as it may: " + plan.policy().maxConcurrentTasks();
  }

  /** Takes those back. */
  public void withdraw(TableName table) {
    shortSlots.queue(table).waiting.clear();
    longSlots.queue(table).waiting.clear();
  }

  public void forget(TableName table) {
    shortSlots.queues.remove(table);
    longSlots.queues.remove(table);
  }

  public void release(int slot) {
    TableQueue queue = busy.remove(slot);
    if (queue != null) {
      queue.running--;
    }
  }

  /** Fills the free slots. */
  public List<Assignment> assign() {
    List<Assignment> assignments = new ArrayList<>();
    for (Slots slots : List.of(shortSlots, longSlots)) {
      for (int worker = 0; worker < workers; worker++) {
        int free = worker;
        fill(slots, worker, (queue, task) -> suits(queue, task, free)).ifPresent(assignments::add);
      }
      TableQueue first = busy.get(slots.first);
      if (workers > 1 && first != null && first.running >= workers) {
        fill(slots, workers, (queue, task) -> queue != first).ifPresent(assignments::add);
      }
    }
    return assignments;
  }

  private boolean suits(TableQueue queue, Waiting task, int worker) {
    return queue.workers.getOrDefault(task.conversion(), worker) == worker
        || time.instant().isAfter(task.since().plus(AFFINITY_WAIT));
  }

  private Optional<Assignment> fill(
      Slots slots, int place, BiPredicate<TableQueue, Waiting> suits) {
    if (busy.containsKey(slots.first + place)) {
      return Optional.empty();
    }
    List<TableQueue> behindFirst =
        slots.queues.values().stream()
            .filter(this::hasRoom)
            .sorted(Comparator.comparingDouble(queue -> queue.clock))
            .toList();
    for (TableQueue queue : behindFirst) {
      for (Iterator<Waiting> tasks = queue.waiting.iterator(); tasks.hasNext(); ) {
        Waiting next = tasks.next();
        if (suits.test(queue, next)) {
          tasks.remove();
          return Optional.of(start(slots, place, queue, next));
        }
      }
    }
    return Optional.empty();
  }

  private Assignment start(Slots slots, int place, TableQueue queue, Waiting next) {
    Task task = next.task();
    int worker = place < workers ? place : queue.workers.getOrDefault(next.conversion(), 0);
    if (next.conversion() != null) {
      queue.workers.put(next.conversion(), worker);
    }
    slots.clock = Math.max(slots.clock, queue.clock);
    queue.clock +=
        (double) (task.group().inputBytes() + ReadCost.OPEN_BYTES)
            / task.plan().policy().priority();
    queue.running++;
    busy.put(slots.first + place, queue);
    return new Assignment(slots.first + place, worker, task);
  }

  /** The table's limit counts both lanes, but each may always run one task. */
  private boolean hasRoom(TableQueue queue) {
    Waiting next = queue.waiting.peek();
    if (next == null || queue.running == 0) {
      return next != null;
    }
    PlanHeader plan = next.task().plan();
    int running = shortSlots.queue(plan.table()).running + longSlots.queue(plan.table()).running;
    return running < plan.policy().maxConcurrentTasks();
  }
}
