package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.plan.ReadCost;
import io.sinter.task.Task;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;

/**
 * Shares the workers among tables. A table's clock advances by the bytes that it is given, divided
 * by its priority, and the table whose clock is furthest behind goes next; so none starves.
 */
@Internal
public final class TaskDispatcher {
  /** A task, and the free worker that takes it. */
  public record Assignment(int slot, Task task) {}

  private static final class TableQueue {
    private final Queue<Task> waiting = new ArrayDeque<>();
    private double clock;
    private int running;
  }

  private final int slots;
  private final Map<TableName, TableQueue> queues = new LinkedHashMap<>();
  private final Map<Integer, TableQueue> busy = new HashMap<>();
  private double clock;

  public TaskDispatcher(int slots) {
    this.slots = slots;
  }

  /** Queues a table's plan. A table earns no credit for the time when it had nothing to do. */
  public void offer(TableName table, List<Task> tasks) {
    TableQueue queue = queues.computeIfAbsent(table, name -> new TableQueue());
    queue.clock = Math.max(queue.clock, clock);
    queue.waiting.addAll(tasks);
  }

  /** Takes a plan back if none of its tasks has started, and says whether it did. */
  public boolean withdraw(TableName table) {
    TableQueue queue = queues.get(table);
    Task next = queue == null ? null : queue.waiting.peek();
    if (queue == null || next == null || next.index() > 0) {
      return false;
    }
    queue.waiting.clear();
    return true;
  }

  public void forget(TableName table) {
    queues.remove(table);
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
    for (int slot = 0; slot < slots; slot++) {
      Optional<TableQueue> next = busy.containsKey(slot) ? Optional.empty() : next();
      if (next.isPresent()) {
        TableQueue queue = next.get();
        Task task = queue.waiting.remove();
        clock = Math.max(clock, queue.clock);
        queue.clock +=
            (double) (task.group().inputBytes() + ReadCost.OPEN_BYTES)
                / task.plan().policy().priority();
        queue.running++;
        busy.put(slot, queue);
        assignments.add(new Assignment(slot, task));
      }
    }
    return assignments;
  }

  private Optional<TableQueue> next() {
    return queues.values().stream()
        .filter(this::hasRoom)
        .min(Comparator.comparingDouble(queue -> queue.clock));
  }

  /** Among several tables none gets the last slot too, or a slow one would stop the rest. */
  private boolean hasRoom(TableQueue queue) {
    Task next = queue.waiting.peek();
    int share = queues.size() > 1 ? Math.max(1, slots - 1) : slots;
    return next != null
        && queue.running < Math.min(share, next.plan().policy().maxConcurrentTasks());
  }
}
