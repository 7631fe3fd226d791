package io.sinter.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.options.JobSettings;
import io.sinter.testing.StockReader;
import io.sinter.testing.TestTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * One run: neighbours and up to two Sinters take turns on one table while things go wrong, and then
 * the faults stop and Sinter must catch up. The seed decides everything but the names of files.
 */
final class Simulation implements Played, Faults.Others {
  private static final int STEPS = 32;
  private static final int MAX_NEIGHBOUR_ACTIONS = 16;
  private static final int MAX_PLANS_TO_DRAIN = 12;

  private final long seed;
  private final SimulationState state;
  private final SeededChoices choices;
  private final FocusedRace race;
  private final Faults.Rates faultRates;
  private final Neighbours neighbours;
  private final SinterProcess[] sinters;
  private final SimulatedDisk disk = new SimulatedDisk();
  private final boolean[] busy;
  private final List<Runnable> inTransit = new ArrayList<>();
  private LayoutPolicy layout;
  private int neighbourActions;
  private boolean injectingFaults = true;

  /** Iceberg stamps snapshots with the real time. From a year away, they are all equally old. */
  private Instant now = Instant.now().plus(Duration.ofDays(365));

  Simulation(long seed) {
    this.seed = seed;
    this.state = SimulationState.from(seed);
    this.choices = state.choices();
    Faults.Rates usual = Faults.Rates.from(choices);
    this.race = seed < 0 ? FocusedRace.of(seed) : null;
    this.faultRates =
        race == null
            ? usual
            : new Faults.Rates(0, race.commitFaults(), race.races(), usual.kinds());
    this.neighbours = new Neighbours(state);
    if (race != null) {
      neighbours.restrictTo(race.actions());
    }
    this.sinters = new SinterProcess[choices.between(1, 2)];
    this.busy = new boolean[sinters.length];
  }

  Simulation withUpkeep() {
    neighbours.useUpkeep();
    return this;
  }

  Simulation withPublishing() {
    String target = state.branch().equals(SnapshotRef.MAIN_BRANCH) ? "published" : "main";
    state.model().expect(new PublishedBranch(target, choices.chance(0.25)));
    neighbours.neverBackdate();
    state.note("publishes as %s", state.model().published());
    return this;
  }

  Simulation withLayout() {
    layout = new LayoutPolicy(state);
    neighbours.changeSpecsAndDeleteOften(layout);
    state.model().expectLayoutChanges();
    return choices.chance(0.2) ? withPublishing() : this;
  }

  /** Throws, with the seed and every step so far, if anything is wrong. */
  @Override
  public Simulation run() {
    try (disk) {
      neighbours.begin();
      double neighbourShare = choices.pick(List.of(0.25, 0.4, 0.55));
      for (int step = 0; step < STEPS && neighbourActions < MAX_NEIGHBOUR_ACTIONS; step++) {
        takeTurn(neighbourShare);
      }
      drain();
      state.model().recheckAll(state.head());
      state.metadata().snapshots().stream()
          .filter(PublishedBranch::isPublication)
          .forEach(each -> state.count("publications by " + each.operation()));
      state.count("rows that changed spec", state.model().movedRows());
      state.count("rows that expired", state.model().expiredRows());
      return this;
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(
          "Seed %d failed: %s%n%s"
              .formatted(seed, String.valueOf(e.getMessage()).strip(), String.join("\n", log())),
          e);
    }
  }

  @Override
  public List<String> log() {
    return state.log();
  }

  @Override
  public Map<String, Long> counts() {
    return state.counts();
  }

  private void takeTurn(double neighbourShare) {
    int which = choices.between(0, sinters.length - 1);
    if (!inTransit.isEmpty() && choices.chance(0.3)) {
      deliver(inTransit.remove(0));
    } else if (busy[which] || choices.chance(neighbourShare)) {
      neighbourActions++;
      neighbours.act();
    } else {
      step(which);
    }
  }

  private void step(int which) {
    // Longer than Sinter ever backs off or rests.
    now = now.plus(Duration.ofDays(1));
    state.note("Sinter %d:", which);
    if (sinters[which] == null || sinters[which].hasEnded()) {
      Faults faults = new Faults(state, faultRates, this);
      Map<String, String> fixed = race == null ? Map.of() : race.options();
      sinters[which] =
          new SinterProcess(
              state,
              faults,
              disk,
              () -> now,
              !injectingFaults || choices.chance(0.6),
              fixed,
              layout);
    }
    busy[which] = true;
    sinters[which].step(injectingFaults);
    busy[which] = false;
  }

  private void deliver(Runnable swap) {
    state.model().afterSinter();
    try {
      swap.run();
      state.note("a delayed commit lands");
      state.count("commits that landed late");
    } catch (CommitFailedException | ValidationException tooLate) {
      state.note("a delayed commit is refused");
    }
    state.model().afterSinter();
  }

  @Override
  public boolean injectsFaults() {
    return injectingFaults;
  }

  @Override
  public void interrupt() {
    meanwhile(() -> takeTurn(0.8));
  }

  @Override
  public void changeHistory() {
    meanwhile(neighbours::changeHistory);
  }

  private void meanwhile(Runnable action) {
    state.note("(meanwhile");
    try {
      action.run();
    } catch (RuntimeException e) {
      // Or the Sinter that was interrupted would take it for a failure of its own request.
      throw new AssertionError(e.toString(), e);
    }
    state.note(")");
  }

  @Override
  public void delay(Runnable swap) {
    inTransit.add(swap);
  }

  /**
   * What is in flight ends, and then one continuous job must clear the backlog and come to rest.
   */
  private void drain() {
    injectingFaults = false;
    state.note("the faults stop");
    inTransit.forEach(this::deliver);
    neighbours.finishAll();
    for (int which = 0; which < sinters.length; which++) {
      finishPlan(which);
    }
    if (sinters[0] != null && !sinters[0].isContinuous()) {
      sinters[0] = null;
    }
    for (int plans = 0; ; plans++) {
      assertThat(plans)
          .as("plans after the faults stopped")
          .isLessThan(
              MAX_PLANS_TO_DRAIN * (state.model().published() == null && layout == null ? 1 : 2));
      now = now.plus(Duration.ofDays(3000));
      long before = state.head().snapshotId();
      step(0);
      // A look may let rows expire, and the watcher would then call for another.
      if (sinters[0].isIdle() && !hasSetAside() && state.head().snapshotId() == before) {
        break;
      }
      finishPlan(0);
    }
    checkNoBacklog();
  }

  /** Faults that hit one file in two plans in a row set it aside, and a later look retries it. */
  private boolean hasSetAside() {
    return state
        .metadata()
        .property(JobSettings.LAST_ERROR, "")
        .contains("\"code\":\"unreadable-file\"");
  }

  private void finishPlan(int which) {
    while (sinters[which] != null && !sinters[which].hasEnded() && !sinters[which].isIdle()) {
      step(which);
    }
  }

  /** It has caught up, or has stopped for a reason that the table bears out. */
  private void checkPublished(String error) {
    TableMetadata table = state.metadata();
    SnapshotRef ref = table.ref(state.model().published().name());
    Snapshot target = ref == null ? null : table.snapshot(ref.snapshotId());
    boolean ours = target != null && PublishedBranch.isPublication(target);
    if (error == null) {
      assertThat(ours).as("the target's head is a publication").isTrue();
      assertThat(state.model().rows(target))
          .map(Row::tag)
          .containsExactlyInAnyOrderElementsOf(
              state.model().rows(state.head()).stream().map(Row::tag).toList());
      state.count("targets that caught up");
    } else if (table.formatVersion() == 1) {
      assertThat(error).contains("format version 1");
    } else if (error.contains("rolled back")) {
      assertThat(ours ? PublishedBranch.sourceSequence(target) : target.sequenceNumber())
          .isGreaterThanOrEqualTo(state.head().sequenceNumber());
    } else if (error.contains("no row ids")) {
      assertThat(state.head().firstRowId()).isNull();
    } else {
      assertThat(error).contains("never overwrites it");
      assertThat(ours).as("the target's head is a publication").isFalse();
    }
  }

  private void checkNoBacklog() {
    TestTable table =
        new TestTable(SimulationState.TABLE, new BaseTable(state.catalog().connect(), "drained"))
            .onBranch(state.branch());
    List<FileScanTask> tasks = new StockReader(table.table(), state.head()).tasks();
    List<DeleteFile> deletes = table.deleteFiles();
    String error = state.metadata().properties().get(JobSettings.LAST_ERROR);
    error = error != null && layout != null && layout.explains(error) ? null : error;
    if (state.model().published() == null) {
      assertThat(error).as("the last error").isNull();
    } else {
      checkPublished(error);
    }
    assertThat(deletes)
        .as("delete files after draining")
        .allMatch(file -> file.content() == FileContent.POSITION_DELETES)
        .allMatch(ContentFileUtil::isFileScoped)
        .allMatch(file -> ContentFileUtil.isDV(file) == table.isV3())
        .hasSize((int) tasks.stream().filter(task -> !task.deletes().isEmpty()).count());
  }
}
