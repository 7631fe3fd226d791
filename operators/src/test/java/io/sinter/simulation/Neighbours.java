package io.sinter.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.TestTable;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.exceptions.ValidationException;

/** Everyone but Sinter who uses the table. */
final class Neighbours {
  enum Action {
    APPEND(4, 1),
    UPSERT(6, 2),
    DELETE_BY_EQUALITY(5, 2),
    DELETE_BY_POSITION(6, 2),
    DELETE_PER_PARTITION(3, 2),
    START_DELETE(2, 2),
    DROP_FILE(1, 1),
    REWRITE(2, 1),
    START_REWRITE(3, 1),
    ROLL_BACK(2, 1),
    ERASE_LAST_COMMIT(1, 1),
    LOAD_AND_DROP(1, 2),
    DROP_KEY_COLUMN(2, 2),
    RESTORE(2, 2),
    BACKDATE_DELETE(2, 2),
    CHANGE_SCHEMA(2, 1),
    WIDEN_ID(1, 1),
    CHANGE_SPEC(2, 1),
    UPGRADE(2, 1),
    EXPIRE(3, 1),
    REWRITE_MANIFESTS(1, 1),
    APPEND_TO_OTHER_BRANCH(1, 1),
    UNDO(0, 1);

    private final int weight;
    private final int fromVersion;

    Action(int weight, int fromVersion) {
      this.weight = weight;
      this.fromVersion = fromVersion;
    }
  }

  private static final Set<Action> SCANS =
      EnumSet.of(
          Action.DELETE_BY_POSITION,
          Action.DELETE_PER_PARTITION,
          Action.START_DELETE,
          Action.REWRITE,
          Action.START_REWRITE);

  private final SimulationState state;
  private final SeededChoices choices;
  private final TestTable table;
  private final WriterActors writers;
  private final MaintenanceActors maintenance;
  private UpkeepActor upkeep;
  private final Map<Action, Integer> weights;
  private final List<Runnable> underWay = new ArrayList<>();

  /** Neighbours that put several vectors in a Puffin file must not expire incrementally. */
  private final boolean sharesPuffinFiles;

  /** Whether the next thing that any neighbour does is to take the last commit back. */
  private boolean undoesNext;

  Neighbours(SimulationState state) {
    this.state = state;
    this.choices = state.choices();
    this.table =
        new TestTable(
                SimulationState.TABLE,
                new BaseTable(state.catalog().connectCarefully(), "neighbour"))
            .onBranch(state.branch());
    this.writers = new WriterActors(state, table);
    this.maintenance = new MaintenanceActors(state, table);
    Map<Action, Integer> usual = new EnumMap<>(Action.class);
    for (Action action : Action.values()) {
      usual.put(action, action.weight);
    }
    this.weights = choices.skew(usual);
    weights.merge(choices.pick(List.of(Action.APPEND, Action.UPSERT)), 2, Integer::sum);
    this.sharesPuffinFiles = choices.chance(0.6);
  }

  /** From now on they expire, roll back and rewrite manifests with Sinter, and do so often. */
  void useUpkeep() {
    upkeep = new UpkeepActor(state);
    List.of(Action.EXPIRE, Action.EXPIRE, Action.ROLL_BACK, Action.REWRITE_MANIFESTS)
        .forEach(action -> weights.merge(action, 4, Integer::sum));
  }

  void changeSpecsAndDeleteOften(LayoutPolicy layout) {
    layout.prepare(table.table());
    state.model().afterNeighbour(rows -> rows);
    weights.merge(Action.CHANGE_SPEC, 5, Integer::sum);
    weights.merge(Action.DELETE_BY_EQUALITY, 12, Integer::sum);
  }

  /** A publication takes a replace at its word, and this one changes rows. */
  void neverBackdate() {
    weights.put(Action.BACKDATE_DELETE, 0);
  }

  void restrictTo(List<Action> actions) {
    weights.clear();
    actions.forEach(action -> weights.put(action, 1));
  }

  /** Gives the table its first rows. */
  void begin() {
    perform(Action.APPEND);
    perform(Action.APPEND);
  }

  void act() {
    if (undoesNext) {
      undoesNext = false;
      perform(Action.UNDO);
      return;
    } else if (!underWay.isEmpty() && choices.chance(0.3)) {
      finish(underWay.remove(0));
      return;
    }
    Action action = choices.weighted(weights);
    if (state.metadata().formatVersion() < action.fromVersion) {
      action = choices.chance(0.5) ? Action.APPEND : Action.UPGRADE;
    }
    state.model().afterSinter();
    boolean blocked = SCANS.contains(action) && !state.model().isScannable(state.head());
    perform(blocked ? Action.UPSERT : action);
  }

  void changeHistory() {
    choices
        .pick(
            List.of(
                List.of(Action.UNDO),
                List.of(Action.ERASE_LAST_COMMIT),
                List.of(
                    Action.APPEND, Action.APPEND_TO_OTHER_BRANCH, Action.APPEND, Action.EXPIRE)))
        .forEach(this::perform);
  }

  /** Lets everything under way commit, or fail validation. */
  void finishAll() {
    underWay.forEach(this::finish);
    underWay.clear();
  }

  private void finish(Runnable commit) {
    state.model().afterSinter();
    try {
      commit.run();
      state.note("a neighbour finishes: snapshot %d", state.head().snapshotId());
    } catch (ValidationException conflict) {
      state.note("a neighbour fails validation");
    } catch (IllegalArgumentException expired) {
      assertThat(expired).hasMessageContaining("is not an ancestor");
    } catch (NullPointerException inIceberg) {
      // Its commit fails on an equality delete whose column is gone, and on a spec newer than
      // itself.
      assertThat(ExceptionUtils.getStackTrace(inIceberg))
          .containsAnyOf("DeleteFileIndex", "ManifestFileUtil.summaries");
    }
    state.model().afterNeighbour(rows -> rows);
  }

  private void perform(Action action) {
    state.model().afterSinter();
    state.note("%s", action);
    state.count(action.name());
    table.table();
    int deletedRows = table.isV3() && !sharesPuffinFiles ? 1 : 3;
    switch (action) {
      case APPEND -> writers.append();
      case UPSERT -> writers.upsert();
      case DELETE_BY_EQUALITY -> writers.deleteByEquality();
      case DELETE_BY_POSITION -> writers.prepareDelete(deletedRows, false).run();
      case DELETE_PER_PARTITION -> writers.prepareDelete(deletedRows, true).run();
      case START_DELETE -> underWay.add(writers.prepareDelete(deletedRows, choices.chance(0.3)));
      case DROP_FILE -> writers.dropFile();
      case REWRITE -> maintenance.prepareRewrite().run();
      case START_REWRITE -> underWay.add(maintenance.prepareRewrite());
      case ROLL_BACK -> alone(upkeep == null ? maintenance::rollBack : upkeep::restore);
      case ERASE_LAST_COMMIT -> alone(maintenance::erase);
      case LOAD_AND_DROP -> {
        writers.loadAndDrop();
        undoesNext = true;
      }
      case DROP_KEY_COLUMN -> underWay.add(0, writers.prepareDeleteAndDropKey());
      case UNDO -> alone(maintenance::undo);
      case RESTORE -> alone(maintenance::restore);
      case BACKDATE_DELETE -> alone(writers::backdateDelete);
      case CHANGE_SCHEMA -> maintenance.changeSchema();
      case WIDEN_ID -> alone(maintenance::widenId);
      case CHANGE_SPEC -> maintenance.changeSpec();
      case UPGRADE -> alone(maintenance::upgrade);
      case EXPIRE -> expire();
      case REWRITE_MANIFESTS -> rewriteManifests();
      case APPEND_TO_OTHER_BRANCH -> appendElsewhere();
    }
    state.model().afterNeighbour(rows -> rows);
    state.model().markInSource(state.head());
    state.note("  head %d @%d", state.head().snapshotId(), state.head().sequenceNumber());
  }

  private void appendElsewhere() {
    PublishedBranch published = state.model().published();
    if (published == null || !choices.chance(0.15)) {
      writers.appendTo(table.onBranch("other"));
      return;
    }
    writers.appendTo(table.onBranch(published.name()));
    state.count("foreign commits on the target");
    state.model().markForeign(state.metadata().ref(published.name()).snapshotId());
  }

  private void expire() {
    if (upkeep == null) {
      maintenance.expire(sharesPuffinFiles);
    } else {
      upkeep.vacuum(underWay.isEmpty());
    }
  }

  private void rewriteManifests() {
    if (upkeep != null) {
      upkeep.rewriteManifests();
    } else if (state.branch().equals(SnapshotRef.MAIN_BRANCH)) {
      maintenance.rewriteManifests();
    }
  }

  /** Iceberg's validation does not protect other engines from these, so their work is given up. */
  private void alone(Runnable action) {
    underWay.clear();
    action.run();
  }
}
