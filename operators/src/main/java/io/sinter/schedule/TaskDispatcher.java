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

  private static final class Lane {
    private final Queue<Task> waiting = new ArrayDeque<>();
    private double clock;
    private int running;
  }

  private final int slots;
  private final Map<TableName, Lane> lanes = new LinkedHashMap<>();
  private final Map<Integer, Lane> busy = new HashMap<>();
  private double clock;

  public TaskDispatcher(int slots) {
    this.slots = slots;
  }

  /** Queues a table's plan. A table earns no credit for the time when it had nothing to do. */
  public void offer(TableName table, List<Task> tasks) {
    Lane lane = lanes.computeIfAbsent(table, name -> new Lane());
    lane.clock = Math.max(lane.clock, clock);
    lane.waiting.addAll(tasks);
  }

  /** Takes a plan back if none of its tasks has started, and says whether it did. */
  public boolean withdraw(TableName table) {
    Lane lane = lanes.get(table);
    Task next = lane == null ? null : lane.waiting.peek();
    if (lane == null || next == null || next.index() > 0) {
      return false;
    }
    lane.waiting.clear();
    return true;
  }

  public void forget(TableName table) {
    lanes.remove(table);
  }

  public void release(int slot) {
    Lane lane = busy.remove(slot);
    if (lane != null) {
      lane.running--;
    }
  }

  /** Fills the free slots. */
  public List<Assignment> assign() {
    List<Assignment> assignments = new ArrayList<>();
    for (int slot = 0; slot < slots; slot++) {
      Optional<Lane> next = busy.containsKey(slot) ? Optional.empty() : next();
      if (next.isPresent()) {
        Lane lane = next.get();
        Task task = lane.waiting.remove();
        clock = Math.max(clock, lane.clock);
        lane.clock +=
            (double) (task.group().inputBytes() + ReadCost.OPEN_BYTES)
                / task.plan().policy().priority();
        lane.running++;
        busy.put(slot, lane);
        assignments.add(new Assignment(slot, task));
      }
    }
    return assignments;
  }

  private Optional<Lane> next() {
    return lanes.values().stream()
        .filter(this::hasRoom)
        .min(Comparator.comparingDouble(lane -> lane.clock));
  }

  /** Among several tables none gets the last slot too, or a slow one would stop the rest. */
  private boolean hasRoom(Lane lane) {
    Task next = lane.waiting.peek();
    int share = lanes.size() > 1 ? Math.max(1, slots - 1) : slots;
    return next != null
        && lane.running < Math.min(share, next.plan().policy().maxConcurrentTasks());
  }
}
