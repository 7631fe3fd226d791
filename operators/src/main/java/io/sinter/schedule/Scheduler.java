package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.catalog.CatalogCallPool;
import io.sinter.catalog.TableName;
import io.sinter.schedule.TableDriver.Decision;
import io.sinter.schedule.lane.PlansInFlight;
import io.sinter.schedule.lane.TaskDispatcher;
import io.sinter.schedule.lane.TaskDispatcher.Assignment;
import io.sinter.schedule.live.LiveState;
import io.sinter.schedule.live.TaskProgress;
import io.sinter.task.Lane;
import io.sinter.task.Outcome;
import io.sinter.task.ResourceUsage;
import io.sinter.task.Task;
import io.sinter.watch.TableChange;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks each table's driver what to do whenever that may have changed, and hands the tasks to free
 * workers. One thread calls it, and no call blocks: the drivers run on threads of their own.
 */
@Internal
public final class Scheduler implements AutoCloseable {
  private static final Logger PROGRESS = LoggerFactory.getLogger("io.sinter.progress");

  private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);
  private static final Duration SLOW = Duration.ofMinutes(5);
  private static final int QUEUED_SHOWN = 10;

  private static final class PlanProgress {
    private final List<Task> tasks;
    private int done;
    private @Nullable Outcome outcome;

    PlanProgress(List<Task> tasks) {
      this.tasks = tasks;
    }
  }

  private static final class Entry {
    private final TableName name;
    private final TableDriver driver;
    private @Nullable CompletableFuture<Decision> deciding;
    private final Map<String, PlanProgress> plans = new LinkedHashMap<>();
    private @Nullable Instant wakeAt;
    private Instant askedAt = Instant.EPOCH;
    private Instant warnAt = Instant.MAX;
    private boolean changed;
    private boolean managed;

    Entry(TableName name, TableDriver driver) {
      this.name = name;
      this.driver = driver;
    }
  }

  private final Function<TableName, TableDriver> drivers;
  private final InstantSource clock;
  private final TaskDispatcher dispatcher;
  private final CatalogCallPool catalogCalls = new CatalogCallPool("plan");
  private final Map<TableName, Entry> entries = new HashMap<>();
  private final Map<Integer, TaskProgress> running = new TreeMap<>();
  private final int workers;

  public Scheduler(int slots, Function<TableName, TableDriver> drivers, InstantSource clock) {
    this.workers = slots;
    this.drivers = drivers;
    this.clock = clock;
    this.dispatcher = new TaskDispatcher(slots, clock);
  }

  public void observe(TableChange change) {
    Entry entry =
        change.managed()
            ? entries.computeIfAbsent(change.table(), name -> new Entry(name, drivers.apply(name)))
            : entries.get(change.table());
    if (entry != null) {
      entry.managed = change.managed();
      entry.changed = true;
    }
  }

  public void slotFreed(int slot) {
    dispatcher.release(slot);
    TaskProgress ended = running.remove(slot);
    Task task = ended == null ? null : ended.task();
    Entry entry = task == null ? null : entries.get(task.plan().table());
    PlanProgress plan = task == null || entry == null ? null : entry.plans.get(task.plan().id());
    if (entry != null && plan != null) {
      entry.warnAt = clock.instant().plus(SLOW);
      PROGRESS.info("{}: {} of {} tasks done", entry.name, ++plan.done, plan.tasks.size());
      // The slot need not stay idle until the last task of a long plan has ended.
      entry.changed |=
          plan.tasks.get(0).plan().lane() == Lane.LONG
              && plan.done < plan.tasks.size()
              && dispatcher.waiting(entry.name).isEmpty();
    }
  }

  public void progressed(int slot, ResourceUsage usage, boolean waitsForMemory) {
    running.computeIfPresent(slot, (key, task) -> task.with(usage, waitsForMemory));
  }

  public LiveState liveState() {
    Instant now = clock.instant();
    return new LiveState(
        now.toEpochMilli(),
        workers,
        entries.values().stream()
            .filter(entry -> entry.managed || !entry.plans.isEmpty())
            .map(entry -> work(entry, now))
            .toList());
  }

  private LiveState.TableWork work(Entry entry, Instant now) {
    List<TaskProgress> started =
        running.values().stream()
            .filter(each -> each.task().plan().table().equals(entry.name))
            .toList();
    List<Task> waiting = dispatcher.waiting(entry.name);
    long total =
        entry.plans.values().stream()
            .flatMap(plan -> plan.tasks.stream())
            .mapToLong(TaskProgress::expectedBytes)
            .sum();
    long left =
        waiting.stream().mapToLong(TaskProgress::expectedBytes).sum()
            + started.stream()
                .mapToLong(
                    each -> Math.max(0, TaskProgress.expectedBytes(each.task()) - each.bytesDone()))
                .sum();
    return new LiveState.TableWork(
        entry.name.text(),
        entry.deciding != null,
        entry.plans.values().stream()
            .anyMatch(plan -> plan.done == plan.tasks.size() && plan.outcome == null),
        entry.wakeAt == null
            ? null
            : ObjectUtils.min(entry.wakeAt, Instant.ofEpochMilli(Long.MAX_VALUE)).toEpochMilli(),
        Math.max(0, total - left),
        total,
        started.stream().map(each -> each.at(now)).toList(),
        waiting.size(),
        waiting.stream()
            .limit(QUEUED_SHOWN)
            .map(
                task ->
                    new LiveState.QueuedTask(
                        task.kind().label(),
                        task.group().partition(),
                        TaskProgress.expectedBytes(task),
                        dispatcher.whyWaiting(task)))
            .toList());
  }

  public void planEnded(TableName table, String planId, Outcome outcome) {
    Entry entry = entries.get(table);
    PlanProgress plan = entry == null ? null : entry.plans.get(planId);
    if (entry != null && plan != null) {
      plan.outcome = outcome;
      entry.changed = true;
    }
  }

  /** Whether a worker or the committer owes a signal. */
  public boolean awaitsSignals() {
    return !running.isEmpty()
        || entries.values().stream().anyMatch(entry -> !entry.plans.isEmpty());
  }

  /** Returns the tasks to start now. */
  public List<Assignment> tick() {
    Instant now = clock.instant();
    entries.values().forEach(this::collect);
    entries.values().forEach(entry -> warnIfStuck(entry, now));
    // Free slots come first, so that a table that changes all the time still gets its plan started.
    List<Assignment> assignments = dispatcher.assign();
    assignments.forEach(
        each -> running.put(each.slot(), TaskProgress.started(each.task(), each.worker(), now)));
    entries.values().stream()
        .filter(entry -> needsAsking(entry, now))
        .sorted(Comparator.comparing(entry -> entry.askedAt))
        .toList()
        .forEach(entry -> ask(entry, now));
    return assignments;
  }

  private void collect(Entry entry) {
    if (entry.deciding != null && entry.deciding.isDone()) {
      Decision decision = entry.deciding.join();
      entry.deciding = null;
      entry.wakeAt = decision.wakeAt();
      for (List<Task> tasks : PlansInFlight.byPlan(decision.tasks())) {
        entry.plans.put(tasks.get(0).plan().id(), new PlanProgress(tasks));
        dispatcher.offer(tasks);
        PROGRESS.info("{}: planned {} tasks", entry.name, tasks.size());
      }
    }
  }

  /** A call that hangs cannot report on itself. */
  private static void warnIfStuck(Entry entry, Instant now) {
    boolean committing = entry.plans.values().stream().anyMatch(p -> p.done == p.tasks.size());
    if ((entry.deciding != null || committing) && now.isAfter(entry.warnAt)) {
      String doing = entry.deciding == null ? "committing" : "planning";
      LOG.warn("{}: still {}; is its catalog or store answering?", entry.name, doing);
      entry.warnAt = now.plus(SLOW);
    }
  }

  private static boolean needsAsking(Entry entry, Instant now) {
    boolean woken = entry.wakeAt != null && !now.isBefore(entry.wakeAt);
    return entry.deciding == null && (entry.changed || woken);
  }

  private void ask(Entry entry, Instant now) {
    if (!catalogCalls.hasRoom()) {
      return;
    }
    List<PlanProgress> ended =
        entry.plans.values().stream().filter(p -> p.outcome != null).toList();
    entry.plans.values().removeAll(ended);
    PlansInFlight inFlight = inFlight(entry);
    entry.changed = false;
    entry.wakeAt = null;
    if (!entry.managed && inFlight.isEmpty()) {
      entries.remove(entry.name);
      dispatcher.forget(entry.name);
      entry.driver.retire();
      return;
    }
    boolean managed = entry.managed;
    entry.askedAt = now;
    if (inFlight.isEmpty() || !ended.isEmpty() || now.isAfter(entry.warnAt)) {
      entry.warnAt = now.plus(SLOW);
    }
    entry.deciding =
        catalogCalls.start(
            () -> {
              ended.forEach(p -> entry.driver.settle(p.tasks, Objects.requireNonNull(p.outcome)));
              return managed ? entry.driver.decide(inFlight) : Decision.IDLE;
            });
  }

  /**
   * If no task has found a worker yet, the plans are dropped, and made again from the new state.
   */
  private PlansInFlight inFlight(Entry entry) {
    List<Task> waiting = dispatcher.waiting(entry.name);
    if (waiting.size() == entry.plans.values().stream().mapToInt(p -> p.tasks.size()).sum()) {
      dispatcher.withdraw(entry.name);
      entry.plans.clear();
      return PlansInFlight.NONE;
    }
    return new PlansInFlight(
        entry.plans.values().stream().map(plan -> plan.tasks).toList(),
        waiting.stream().map(task -> task.plan().lane()).collect(Collectors.toSet()));
  }

  @Override
  public void close() {
    catalogCalls.close();
  }
}
