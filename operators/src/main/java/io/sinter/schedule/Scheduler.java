package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.catalog.CatalogCallPool;
import io.sinter.catalog.TableName;
import io.sinter.schedule.TableDriver.Decision;
import io.sinter.schedule.TaskDispatcher.Assignment;
import io.sinter.task.Outcome;
import io.sinter.task.Task;
import io.sinter.watch.TableChange;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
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

  private static final class Entry {
    private final TableName name;
    private final TableDriver driver;
    private @Nullable CompletableFuture<Decision> deciding;
    private List<Task> plan = List.of();
    private int tasksDone;
    private @Nullable Outcome unsettled;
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
  private final Map<Integer, Task> running = new HashMap<>();

  public Scheduler(int slots, Function<TableName, TableDriver> drivers, InstantSource clock) {
    this.drivers = drivers;
    this.clock = clock;
    this.dispatcher = new TaskDispatcher(slots);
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
    Task task = running.remove(slot);
    Entry entry = task == null ? null : entries.get(task.plan().table());
    if (entry != null && !entry.plan.isEmpty()) {
      entry.warnAt = clock.instant().plus(SLOW);
      PROGRESS.info("{}: {} of {} tasks done", entry.name, ++entry.tasksDone, entry.plan.size());
    }
  }

  public void planEnded(TableName table, Outcome outcome) {
    Entry entry = entries.get(table);
    if (entry != null) {
      entry.unsettled = outcome;
    }
  }

  /** Whether a worker or the committer owes a signal. */
  public boolean awaitsSignals() {
    return !running.isEmpty() || entries.values().stream().anyMatch(entry -> !entry.plan.isEmpty());
  }

  /** Returns the tasks to start now. */
  public List<Assignment> tick() {
    Instant now = clock.instant();
    entries.values().forEach(this::collect);
    entries.values().forEach(entry -> warnIfStuck(entry, now));
    // Free slots come first, so that a table that changes all the time still gets its plan started.
    List<Assignment> assignments = dispatcher.assign();
    assignments.forEach(each -> running.put(each.slot(), each.task()));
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
      entry.plan = decision.tasks();
      entry.tasksDone = 0;
      dispatcher.offer(entry.name, entry.plan);
      if (!entry.plan.isEmpty()) {
        PROGRESS.info("{}: planned {} tasks", entry.name, entry.plan.size());
      }
    }
  }

  /** A call that hangs cannot report on itself. */
  private static void warnIfStuck(Entry entry, Instant now) {
    boolean committing = !entry.plan.isEmpty() && entry.tasksDone == entry.plan.size();
    if ((entry.deciding != null || committing) && now.isAfter(entry.warnAt)) {
      String doing = committing ? "committing" : "planning";
      LOG.warn("{}: still {}; is its catalog or store answering?", entry.name, doing);
      entry.warnAt = now.plus(SLOW);
    }
  }

  private static boolean needsAsking(Entry entry, Instant now) {
    boolean woken = entry.wakeAt != null && !now.isBefore(entry.wakeAt);
    return entry.deciding == null && (entry.changed || woken || entry.unsettled != null);
  }

  private void ask(Entry entry, Instant now) {
    List<Task> plan = entry.plan;
    Outcome outcome = entry.unsettled;
    // A plan that still waits for a worker is made again from the newer snapshot.
    if (!catalogCalls.hasRoom()
        || (!plan.isEmpty() && outcome == null && !dispatcher.withdraw(entry.name))) {
      return;
    }
    if (!entry.managed) {
      entries.remove(entry.name);
      dispatcher.forget(entry.name);
      entry.driver.retire();
      return;
    }
    entry.plan = List.of();
    entry.unsettled = null;
    entry.changed = false;
    entry.askedAt = now;
    entry.warnAt = now.plus(SLOW);
    entry.deciding =
        catalogCalls.start(
            () -> {
              if (outcome != null) {
                entry.driver.settle(plan, outcome);
              }
              return entry.driver.decide();
            });
  }

  @Override
  public void close() {
    catalogCalls.close();
  }
}
