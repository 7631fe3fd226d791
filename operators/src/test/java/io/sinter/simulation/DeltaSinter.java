package io.sinter.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableHandle;
import io.sinter.commit.Committer;
import io.sinter.delta.log.CommitRefusal;
import io.sinter.delta.replay.FollowedLog;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.io.IoParallelism;
import io.sinter.options.JobSettings;
import io.sinter.rewrite.RewriteWorker;
import io.sinter.schedule.ContinuousDriver;
import io.sinter.schedule.OnePassDriver;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.TableDriver;
import io.sinter.schedule.TableStats;
import io.sinter.schedule.lane.PlansInFlight;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.snapshot.ManifestCache;
import io.sinter.task.Outcome;
import io.sinter.task.PlanHeader;
import io.sinter.task.Task;
import io.sinter.task.TaskResult;
import io.sinter.testing.HookedLogStore;
import io.sinter.traffic.ReadTraffic;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/** One Sinter on a Delta table, from its start to its end or crash, a step at a time. */
final class DeltaSinter {
  private record Running(List<Task> tasks, Committer committer) {}

  private final DeltaSimulation world;
  private final HookedLogStore store = new HookedLogStore();
  private final FollowedLog followed = FollowedLog.unshared();
  private final StageServices services =
      new StageServices(
          new ManifestCache(IoParallelism.NONE),
          new ReadTraffic(),
          InstantSource.system(),
          Backoff.NONE);
  private final TableDriver driver;
  private final List<Task> queued = new ArrayList<>();
  private final List<TaskResult> finished = new ArrayList<>();
  private final Map<String, Running> plans = new LinkedHashMap<>();
  private volatile boolean crashed;
  private boolean hadFault;

  DeltaSinter(DeltaSimulation world) {
    this.world = world;
    store.onCommit(this::put);
    store.onStorage((access, location) -> checkAlive());
    JobSettings settings =
        new JobSettings(
            Map.of(),
            Map.of(
                "min-input-files",
                "2",
                "min-commit-interval",
                "0s",
                "delete-ratio-threshold",
                "0.1",
                "max-file-group-size-bytes",
                world.pick(List.of("2kb", "1gb")),
                "cluster-by",
                world.pick(List.of("none", "none", "zorder(value, id)")),
                "partial-progress.enabled",
                String.valueOf(world.chance(0.75))));
    String request = world.pick(List.of("run", "run", "compact", "purge", "optimize"));
    world.count("starts of " + request, 1);
    this.driver =
        request.equals("run")
            ? new ContinuousDriver(connect(), settings, services, 2, new TableStats())
            : new OnePassDriver(connect(), settings, CompactionRequest.parse(request), services, 2);
  }

  /** Now and then a stage is in a process of its own. */
  private TableHandle connect() {
    return store.handle(world.table(), world.chance(0.2) ? FollowedLog.unshared() : followed);
  }

  /** Nothing that a dead process does reaches the store. */
  private void checkAlive() {
    if (crashed) {
      throw new IllegalStateException("crashed");
    }
  }

  private boolean put(BooleanSupplier put) {
    checkAlive();
    if (world.chance(0.3)) {
      world.neighbour();
    }
    if (world.chance(0.6)) {
      return put.getAsBoolean();
    }
    hadFault = true;
    String fault =
        world.pick(
            List.of(
                "lost replies",
                "false conflicts",
                "lost puts",
                "delayed puts",
                "refusals",
                "crashes in a commit"));
    world.count(fault, 1);
    crashed = fault.startsWith("crashes");
    if (fault.equals("refusals")) {
      throw new CommitRefusal(new IOException("refused"));
    } else if (fault.equals("delayed puts")) {
      world.delay(put);
    } else if (!fault.equals("lost puts") && (!crashed || world.chance(0.5))) {
      put.getAsBoolean();
    }
    if (world.chance(0.3)) {
      world.neighbour();
    }
    if (fault.equals("false conflicts")) {
      return false;
    }
    throw new CommitStateUnknownException(new IOException("no answer"));
  }

  boolean hasEnded() {
    return crashed || (driver instanceof OnePassDriver once && once.report().isPresent());
  }

  void step() {
    if (world.chance(0.02)) {
      world.count("crashes between steps", 1);
      crashed = true;
    } else if (plans.isEmpty() || (driver instanceof ContinuousDriver && world.chance(0.15))) {
      plan();
    } else if (finished.isEmpty() || (!queued.isEmpty() && world.chance(0.6))) {
      Task task = world.pick(queued);
      queued.remove(task);
      TaskResult result =
          new RewriteWorker(connect(), services.manifests(), task, 2, Backoff.NONE).run();
      assertThat(result.problem()).isNull();
      world.count(task.group().sorts() ? "sorts" : "rewrites", 1);
      finished.add(SerializationUtils.clone(result));
    } else {
      commit(finished.remove(0));
    }
  }

  private void plan() {
    List<List<Task>> inFlight = plans.values().stream().map(Running::tasks).toList();
    List<Task> tasks = driver.decide(new PlansInFlight(inFlight, Set.of())).tasks();
    queued.addAll(tasks);
    for (List<Task> plan : PlansInFlight.byPlan(tasks)) {
      PlanHeader header = plan.get(0).plan();
      plans.put(
          header.id(),
          new Running(
              plan,
              new Committer(
                  connect(), services.manifests(), header, services.clock(), Backoff.NONE)));
    }
    if (driver instanceof OnePassDriver once) {
      once.report().ifPresent(report -> check(report.problem()));
    }
  }

  private void commit(TaskResult result) {
    Running plan = plans.get(result.task().plan().id());
    plan.committer().add(result);
    plan.committer().commitIfDue();
    if (plan.committer().isFinished() && !crashed) {
      Outcome outcome = plan.committer().outcome();
      check(outcome.problem());
      for (long version : outcome.snapshots()) {
        assertThat(world.table().actions(version).get(0).findPath("sinter.token").asText())
            .startsWith(result.task().plan().id());
      }
      world.count("commits", outcome.commits());
      world.count("rebased rows", outcome.rebasedRows());
      world.count("tasks planned again", outcome.replans());
      world.count(
          "commits left unknown",
          outcome.problem() != null && outcome.problem().code() == Code.COMMIT_UNKNOWN ? 1 : 0);
      plans.remove(result.task().plan().id());
      driver.settle(plan.tasks(), outcome);
    }
  }

  private void check(Problem problem) {
    assertThat(
            problem == null
                || (hadFault
                    && Set.of(Code.COMMIT_UNKNOWN, Code.COMMIT_REJECTED).contains(problem.code())))
        .withFailMessage("Sinter failed for no reason: %s", problem)
        .isTrue();
  }
}
