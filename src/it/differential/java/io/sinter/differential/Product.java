package io.sinter.differential;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.format.check.FileCheck;
import io.sinter.options.JobSettings;
import io.sinter.options.TablePolicy;
import io.sinter.task.Outcome;
import io.sinter.testing.Compactor;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.delete.DeleteRows;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Sinter's real planner, rewriter, gate and committer on one table, without Flink. */
record Product(CatalogTables tables, TableName name) {
  Map<String, Object> compact(JsonNode request) {
    String[] options =
        Driver.strings(request.get("options")).entrySet().stream()
            .map(option -> option.getKey() + "=" + option.getValue())
            .toArray(String[]::new);
    try {
      Outcome outcome =
          new Compactor(tables, name, options).asked(request.get("request").asText()).run();
      return outcome.problem() == null ? Map.of() : describe(outcome.problem());
    } catch (RuntimeException e) {
      return describe(Problem.of(e));
    }
  }

  Map<String, Object> delete(String where) {
    try {
      return Map.of(
          "rows", DeleteRows.run(UpkeepTarget.of(tables.handle(name)), where, false).deletedRows());
    } catch (RuntimeException e) {
      return describe(Problem.of(e));
    }
  }

  /** Why Sinter sets aside each live data file that it does, by location. */
  Map<String, String> unsupported(JsonNode request) throws IOException {
    TableView view = tables.handle(name).refresh();
    TablePolicy policy =
        new JobSettings(Map.of(), Driver.strings(request.get("options")))
            .resolve(view.properties());
    Map<String, String> reasons = new HashMap<>();
    FileCheck.unsupported(view, policy, new Neighbour(tables.load(name)).dataFiles())
        .forEach((location, problem) -> reasons.put(location, problem.message()));
    return reasons;
  }

  private static Map<String, Object> describe(Problem problem) {
    return Map.of("code", problem.code().label(), "message", problem.message());
  }
}
