package io.sinter.simulation;

import io.sinter.schedule.request.CompactionRequest;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;

/** What a run adds that clusters its table, moves old specs and lets rows expire. */
record LayoutPolicy(SimulationState state) {
  private static final String BORN = "born";
  private static final LocalDate LONG_AGO = LocalDate.of(1980, 1, 1);
  private static final LocalDate FAR_AHEAD = LocalDate.of(9000, 1, 1);

  /** It follows the table's first columns. */
  static final int BORN_ID = Row.TAG + 2;

  void prepare(Table table) {
    table.updateSchema().addColumn(BORN, Types.DateType.get()).commit();
    if (state.choices().chance(0.7)) {
      table.replaceSortOrder().desc(state.choices().pick(List.of("id", "region"))).commit();
    }
  }

  static LocalDate newBirth(SeededChoices choices) {
    return choices.pick(Arrays.asList(LONG_AGO, FAR_AHEAD, FAR_AHEAD, null));
  }

  static boolean isOld(Row row) {
    return LONG_AGO.equals(row.values().get(BORN_ID));
  }

  Map<String, String> options() {
    SeededChoices choices = state.choices();
    Map<String, String> options = new TreeMap<>();
    if (choices.chance(0.3)) {
      options.put("cluster-by", choices.pick(List.of("none", "zorder(id, region)")));
    }
    options.put("cluster-after", choices.pick(List.of("1h", "2000d")));
    options.put("migrate-spec", String.valueOf(choices.chance(0.6)));
    options.put("max-file-group-size-bytes", choices.pick(List.of("2kb", "1gb", "1gb")));
    if (choices.chance(0.3)) {
      options.put("row-ttl", "90d");
      options.put("row-ttl-column", BORN);
    }
    return options;
  }

  CompactionRequest request(CompactionRequest usual) {
    return state.choices().chance(0.5)
        ? usual
        : CompactionRequest.parse(
            state
                .choices()
                .pick(
                    List.of(
                        "optimize to current spec",
                        "optimize zorder by (region, id)",
                        "optimize to current spec zorder by (id)")));
  }

  /** A neighbour may rename or drop the column, and the job must then say so. */
  boolean explains(String error) {
    return error.contains("Cannot expire rows")
        && state.metadata().schema().findField(BORN) == null;
  }
}
