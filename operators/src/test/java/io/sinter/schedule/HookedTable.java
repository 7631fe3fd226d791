package io.sinter.schedule;

import io.sinter.catalog.TableHandle;
import io.sinter.options.JobSettings;
import io.sinter.schedule.TableDriver.Decision;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.schedule.status.TableHealth;
import io.sinter.task.Outcome;
import io.sinter.testing.HookedIO;
import io.sinter.testing.HookedOperations;
import io.sinter.testing.InThreadStages;
import io.sinter.testing.TestTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.junit.jupiter.api.BeforeEach;

/** A table of two regions, whose store a test can watch and fail, with a job that keeps it. */
abstract class HookedTable extends DrivenTable {
  final TableStats stats = new TableStats();
  HookedIO.Hook storage = (access, location) -> {};
  ContinuousDriver job;
  private long nextId;

  @BeforeEach
  void createTable() {
    table =
        TestTable.builder().partitioned(spec -> spec.identity("region")).at(directory.resolve("t"));
    restart();
  }

  @Override
  TableHandle handle() {
    return new TableHandle(
        table.name(),
        () ->
            new HookedOperations(
                ((HasTableOperations) table.table()).operations(),
                (access, location) -> storage.before(access, location),
                (updated, swap) -> swap.run()));
  }

  void restart() {
    JobSettings settings = new JobSettings(Map.of("min-commit-interval", "0s"), Map.of());
    job = new ContinuousDriver(handle(), settings, services, 1, stats);
  }

  /** Each commit has 100 more ids, from 0, in a file for each region. */
  void append(int commits) {
    for (int i = 0; i < commits; i++, nextId += 100) {
      table.append(table.rows(nextId, nextId + 100, "v"));
    }
  }

  void set(String key, String value) {
    table.table().updateProperties().set("sinter." + key, value).commit();
  }

  /** Plays the job until it has nothing more to do now, and returns what came of each plan. */
  List<Outcome> work() {
    List<Outcome> plans = new ArrayList<>();
    for (int round = 0; round < 20; round++) {
      Decision decision = job.decide();
      if (!decision.tasks().isEmpty()) {
        Outcome outcome = InThreadStages.runTasks(handle(), decision.tasks(), services);
        job.settle(decision.tasks(), outcome);
        plans.add(outcome);
      } else if (decision.wakeAt() == null
          || decision.wakeAt().isAfter(services.clock().instant())) {
        return plans;
      }
    }
    throw new AssertionError("The job never rests");
  }

  /** One pass, with options written as {@code key=value}. */
  OnePassDriver.Report pass(String request, String... options) {
    Map<String, String> command = new HashMap<>();
    for (String option : options) {
      command.put(option.split("=", 2)[0], option.split("=", 2)[1]);
    }
    return InThreadStages.runRequest(
        handle(), new JobSettings(Map.of(), command), CompactionRequest.parse(request), services);
  }

  TableHealth health() {
    return TableHealth.of(handle(), JobSettings.NONE, services);
  }

  String lastError() {
    return ControlProperties.lastError(table.table().properties())
        .map(last -> last.code() + ": " + last.message())
        .orElse("none");
  }

  String lastRequest(String field) {
    return ControlProperties.lastRequest(table.table().properties())
        .map(last -> last.path(field).asText())
        .orElse("none");
  }

  List<Long> rowsPerFile() {
    return table.dataFiles().stream().map(DataFile::recordCount).sorted().toList();
  }
}
