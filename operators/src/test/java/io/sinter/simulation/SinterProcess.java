package io.sinter.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableHandle;
import io.sinter.commit.Committer;
import io.sinter.disk.KeyCache;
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
import io.sinter.task.TaskKind;
import io.sinter.task.TaskResult;
import io.sinter.traffic.ReadTraffic;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.exceptions.NotFoundException;

/** One Sinter, from its start to its end or crash. Its stages take turns, a step at a time. */
final class SinterProcess {
  private final SimulationState state;
  private final SeededChoices choices;
  private final Faults faults;
  private final StageServices services;
  private final SimulatedDisk disk;
  private final KeyCache keys;
  private final TableDriver driver;
  private final TableHandle commitTable;
  private final boolean expiresRows;
  private final List<Task> queued = new ArrayList<>();
  private final List<TaskResult> finished = new ArrayList<>();
  private final Map<String, Running> plans = new LinkedHashMap<>();
  private long expiriesAtPlan;
  private boolean sawDoubtfulCommit;

  private record Running(List<Task> tasks, Committer committer) {}

  /** Either the continuous job or a single command, with options of its own. */
  SinterProcess(
      SimulationState state,
      Faults faults,
      SimulatedDisk disk,
      InstantSource clock,
      boolean continuous,
      Map<String, String> fixed,
      LayoutPolicy layout) {
    this.state = state;
    this.choices = state.choices();
    this.faults = faults;
    this.services =
        new StageServices(
            choices.chance(0.7) ? state.manifests() : new ManifestCache(IoParallelism.NONE),
            new ReadTraffic(),
            clock,
            Backoff.NONE);
    this.disk = disk;
    this.keys = disk.newCache(choices, clock);
    this.commitTable = connect();
    Map<String, String> options = options();
    CompactionRequest request =
        choices.chance(0.2)
            ? new CompactionRequest(CompactionRequest.Verb.PURGE, null)
            : CompactionRequest.COMPACT;
    if (!continuous && choices.chance(0.6)) {
      options.put("rewrite-all", "true");
    }
    options.putAll(fixed);
    if (layout != null) {
      options.putAll(layout.options());
      request = layout.request(request);
    }
    this.expiresRows = continuous && options.containsKey("row-ttl");
    PublishedBranch published = state.model().published();
    if (published != null) {
      options.putAll(published.options());
      options.put("publish-interval", choices.pick(List.of("0s", "1min")));
      if (published.withoutDeletes()) {
        options.replace("strategy", "rewrite-deletes", "auto");
      }
    }
    state.note("starts %s with %s", continuous ? "run" : request.verb().label(), options);
    JobSettings settings = new JobSettings(Map.of(), options);
    this.driver =
        continuous
            ? new ContinuousDriver(connect(), settings, services, 2, new TableStats())
            : new OnePassDriver(connect(), settings, request, services, 2);
  }

  private Map<String, String> options() {
    Map<String, String> options = new TreeMap<>();
    options.put("branch", state.branch());
    options.put(
        "strategy", choices.pick(List.of("auto", "auto", "rewrite-data", "rewrite-deletes")));
    // Files here have about a kilobyte, so these sizes make them large, middling or tiny.
    options.put("target-file-size-bytes", choices.pick(List.of("600", "3kb", "32kb", "1gb")));
    options.put("max-file-group-size-bytes", choices.pick(List.of("900", "2kb", "1gb")));
    options.put("min-input-files", choices.pick(List.of("2", "3")));
    options.put("equality-delete-file-threshold", choices.pick(List.of("1", "1", "3")));
    options.put("equality-delete-max-age", choices.pick(List.of("1min", "3000d")));
    options.put("position-delete-file-threshold", "1");
    options.put("delete-ratio-threshold", choices.pick(List.of("0.3", "1")));
    options.put("partial-progress.enabled", String.valueOf(choices.chance(0.75)));
    options.put("min-commit-interval", choices.pick(List.of("0s", "0s", "10d")));
    return options;
  }

  private TableHandle connect() {
    return new TableHandle(SimulationState.TABLE, faults::connect);
  }

  boolean hasEnded() {
    return faults.hasCrashed()
        || (driver instanceof OnePassDriver once && once.report().isPresent());
  }

  boolean isContinuous() {
    return driver instanceof ContinuousDriver;
  }

  boolean isIdle() {
    return plans.isEmpty();
  }

  /**
   * Plans, runs one task, or hands one result to its committer.
   *
   * @param overlaps whether it may plan while other plans are in flight
   */
  void step(boolean overlaps) {
    faults.beforeStep();
    try {
      if (plans.isEmpty() || (overlaps && isContinuous() && choices.chance(0.3))) {
        plan();
      } else if (finished.isEmpty() || (!queued.isEmpty() && choices.chance(0.6))) {
        work(queued.remove(choices.between(0, queued.size() - 1)));
      } else {
        commit(finished.remove(choices.between(0, finished.size() - 1)));
      }
    } catch (Faults.Crash | RuntimeException e) {
      if (!faults.hasCrashed()) {
        throw e;
      }
    }
    state.model().afterSinter();
    Set<String> deleted = faults.deleted();
    deleted.retainAll(state.model().everReferenced());
    assertThat(deleted).as("files of the table that Sinter deleted").isEmpty();
  }

  private void plan() {
    if (plans.isEmpty()) {
      faults.beforePlan();
      expiriesAtPlan = state.expiries();
      sawDoubtfulCommit = false;
    }
    state.note("plans");
    List<List<Task>> inFlight = plans.values().stream().map(Running::tasks).toList();
    // As if there were a worker for every task.
    List<Task> tasks = driver.decide(new PlansInFlight(inFlight, Set.of())).tasks();
    queued.addAll(tasks);
    sawDoubtfulCommit |= expiresRows && faults.sawCommitFail();
    for (List<Task> plan : PlansInFlight.byPlan(tasks)) {
      PlanHeader header = plan.get(0).plan();
      state.note("  %d %s tasks at snapshot %d", plan.size(), header.lane(), header.snapshotId());
      state.count("plans beside another", plans.isEmpty() ? 0 : 1);
      Committer committer =
          new Committer(commitTable, services.manifests(), header, services.clock(), Backoff.NONE);
      plans.put(header.id(), new Running(plan, committer));
    }
    if (tasks.isEmpty() && driver instanceof OnePassDriver once) {
      check(once.report().orElseThrow().problem());
    }
  }

  private void work(Task task) {
    state.note("works: %s of %d files", task.kind(), task.group().files().size());
    state.count(task.kind() + " tasks");
    state.count("sorts", task.group().sorts() ? 1 : 0);
    state.count("key ranges of a shared sort", task.range().count() > 1 ? 1 : 0);
    if (task.kind() == TaskKind.CONVERT && !disk.indexes().isEmpty()) {
      boolean lost = choices.chance(0.2);
      state.count(lost ? "key caches lost" : "conversions beside cached keys");
      if (lost) {
        disk.loseIndexes();
      }
    }
    TaskResult result =
        new RewriteWorker(connect(), services.manifests(), task, 2, Backoff.NONE, keys).run();
    check(result.problem());
    if (result.verified() != null) {
      state.count(
          "spliced files", result.candidate().data().stream().filter(this::isSpliced).count());
    }
    // As between the job's operators.
    finished.add(SerializationUtils.clone(result));
  }

  private boolean isSpliced(DataFile file) {
    try (InputStream in = state.store().newInputFile(file.location()).newStream()) {
      return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1)
          .contains("sinter.spliced-row-groups");
    } catch (NotFoundException vacuumedMeanwhile) {
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void commit(TaskResult result) {
    state.note("hands over: %s", result.task().kind());
    Running plan = plans.get(result.task().plan().id());
    Committer committer = plan.committer();
    committer.add(result);
    committer.commitIfDue();
    if (!committer.isFinished() || faults.hasCrashed()) {
      return;
    }
    Outcome outcome = committer.outcome();
    state.model().afterSinter();
    state.note("  committed %s, %d to plan again", outcome.snapshots(), outcome.replans());
    if (outcome.lastReplan() != null) {
      state.note("  because %s", outcome.lastReplan().replaceAll("memory:\\S+", "a file"));
    }
    state.count("commits", outcome.commits());
    state.count("rebased rows", outcome.rebasedRows());
    boolean sorted = plan.tasks().stream().allMatch(task -> task.group().sorts());
    state.count("rows rebased over a sort", sorted ? outcome.rebasedRows() : 0);
    state.count("lost races", outcome.conflicts());
    state.count("tasks planned again", outcome.replans());
    check(outcome.problem());
    assertThat(outcome.gateRejections()).as("rejections by the gate").isZero();
    assertThat(outcome.snapshots()).as("reported commits").allMatch(state.model()::knows);
    plans.remove(result.task().plan().id());
    sawDoubtfulCommit |= outcome.problem() != null && faults.sawCommitFail();
    if (plans.isEmpty() && !sawDoubtfulCommit) {
      Set<String> left = faults.created();
      left.retainAll(state.store().locations());
      left.removeAll(state.model().everReferenced());
      assertThat(left).as("files that Sinter left behind").isEmpty();
    }
    driver.settle(plan.tasks(), outcome);
  }

  /** Sinter may fail only for a reason: an injected fault, or the expiry of what it needed. */
  private void check(Problem problem) {
    if (problem != null && problem.code() == Code.PUBLISHING_STOPPED) {
      state.note("  stops publishing");
      state.count("publishing stopped");
    } else if (problem != null) {
      state.note("  fails: %s", problem.code());
      boolean expired =
          state.expiries() > expiriesAtPlan
              && (problem.code() == Code.COMMIT_UNKNOWN
                  || problem.message().contains("No such file"));
      assertThat(faults.wereInjected() || expired)
          .withFailMessage("Sinter failed for no reason: %s", problem)
          .isTrue();
    }
  }
}
