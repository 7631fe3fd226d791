package io.sinter.simulation;

import static io.sinter.simulation.Neighbours.Action.BACKDATE_DELETE;
import static io.sinter.simulation.Neighbours.Action.DELETE_BY_EQUALITY;
import static io.sinter.simulation.Neighbours.Action.DELETE_BY_POSITION;
import static io.sinter.simulation.Neighbours.Action.DELETE_PER_PARTITION;
import static io.sinter.simulation.Neighbours.Action.DROP_FILE;
import static io.sinter.simulation.Neighbours.Action.LOAD_AND_DROP;
import static io.sinter.simulation.Neighbours.Action.RESTORE;
import static io.sinter.simulation.Neighbours.Action.START_REWRITE;
import static io.sinter.simulation.Neighbours.Action.UPGRADE;
import static io.sinter.simulation.Neighbours.Action.UPSERT;
import static io.sinter.simulation.Neighbours.Action.WIDEN_ID;

import io.sinter.simulation.Neighbours.Action;
import java.util.List;
import java.util.Map;

/**
 * What a negative seed plays: one kind of Sinter's work against a few kinds of neighbour. Races
 * that take four or five events in order are too rare among runs in which anything may happen.
 *
 * @param commitFaults how often the catalog misreports a commit
 * @param races how often a neighbour acts in the middle of one
 */
record FocusedRace(String strategy, double commitFaults, double races, List<Action> actions) {
  private static final String DELETES = "rewrite-deletes";
  private static final String DATA = "rewrite-data";
  private static final List<FocusedRace> ALL =
      List.of(
          new FocusedRace(DELETES, 0, 0, List.of(DELETE_BY_EQUALITY, START_REWRITE)),
          new FocusedRace(
              DELETES, 0, 0.3, List.of(DELETE_BY_EQUALITY, DELETE_BY_POSITION, RESTORE)),
          new FocusedRace(DATA, 0, 0.3, List.of(DELETE_BY_EQUALITY, BACKDATE_DELETE)),
          new FocusedRace(
              DELETES,
              0,
              0.3,
              List.of(DELETE_BY_EQUALITY, DELETE_PER_PARTITION, UPGRADE, WIDEN_ID, DROP_FILE)),
          new FocusedRace(DATA, 0, 0.7, List.of(DELETE_BY_EQUALITY, LOAD_AND_DROP)),
          new FocusedRace(DATA, 0.8, 0.1, List.of(UPSERT)));

  static FocusedRace of(long seed) {
    return ALL.get((int) ((-seed - 1) % ALL.size()));
  }

  /** Sinter acts on every delete at once. */
  Map<String, String> options() {
    return Map.of(
        "strategy", strategy, "equality-delete-file-threshold", "1", "rewrite-all", "false");
  }
}
