package io.sinter.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.testing.TestTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.TableProperties;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Checkpoints and vacuums in the continuous job. */
@Timeout(60)
class ScheduledUpkeepTest extends DrivenTable {
  @BeforeEach
  void create() {
    table = TestTable.builder().at(directory);
    append(0);
    append(5);
  }

  private void append(long from) {
    table.append(table.rows(from, from + 5, "v"));
  }

  private void set(String key, String value) {
    table.table().updateProperties().set(key, value).commit();
  }

  private int manifests() {
    return table.snapshot().allManifests(table.table().io()).size();
  }

  private String lastError() {
    return ControlProperties.lastError(table.table().properties())
        .map(ControlProperties.LastError::message)
        .orElse("");
  }

  @Test
  void aManifestRewriteCanBeRequested() {
    ContinuousDriver driver = driver(Map.of());
    List<String> results = new ArrayList<>();
    for (String request : List.of("CHECKPOINT;", "checkpoint", "checkpoint where id = 1")) {
      set("sinter.request.a", request);
      driver.decide();
      results.add(
          ControlProperties.lastRequest(table.table().properties())
              .orElseThrow()
              .get("result")
              .asText());
    }

    assertThat(results).containsExactly("done", "nothing-to-do", "failed");
    assertThat(manifests()).isOne();
    assertThat(table.head().ids()).hasSize(10);
  }

  @Test
  void theManifestRewriteIntervalSurvivesARestart() {
    set("sinter.checkpoint-interval", "1h");
    driver(Map.of()).decide();
    assertThat(manifests()).isOne();
    Instant due =
        Instant.ofEpochMilli(table.snapshot().timestampMillis()).plus(Duration.ofHours(1));
    append(10);

    ContinuousDriver restarted = driver(Map.of());
    assertThat(restarted.decide().wakeAt()).isEqualTo(due);
    assertThat(manifests()).isEqualTo(2);
    ahead = Duration.ofMinutes(61);
    restarted.decide();
    assertThat(manifests()).isOne();
  }

  @Test
  void onlyTheJobCanTurnVacuumOnOrShortenItsRetention() {
    set("sinter.vacuum-interval", "1h");
    set("sinter.vacuum-retention", "1d");
    set(TableProperties.MAX_SNAPSHOT_AGE_MS, "1");
    ahead = Duration.ofDays(10);
    driver(Map.of()).decide();
    assertThat(lastError()).contains("only the job's configuration");
    ContinuousDriver driver = driver(Map.of("vacuum-interval", "1d", "vacuum-retention", "20d"));
    driver.decide();
    assertThat(table.table().snapshots()).hasSize(2);

    ahead = Duration.ofDays(21);
    driver.decide();
    assertThat(table.table().snapshots()).hasSize(1);
    assertThatThrownBy(() -> driver(Map.of("vacuum-retention", "1h")))
        .hasMessageContaining("a day or more");
  }

  @Test
  void aRefusedVacuumIsReportedAndDoesNotStopCompaction() {
    set("gc.enabled", "false");
    ContinuousDriver driver = driver(Map.of("vacuum-interval", "1d"));
    driver.decide();
    assertThat(lastError()).contains("gc.enabled=false");

    set("sinter.min-input-files", "2");
    assertThat(driver.decide().tasks()).isNotEmpty();

    table.table().updateProperties().remove("gc.enabled").remove("sinter.min-input-files").commit();
    ahead = Duration.ofMinutes(16);
    driver.decide();
    assertThat(lastError()).isEmpty();
  }
}
