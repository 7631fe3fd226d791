package io.sinter.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.catalog.Backoff;
import io.sinter.error.SinterException.Code;
import io.sinter.options.JobSettings;
import io.sinter.rewrite.RewriteWorker;
import io.sinter.schedule.TableDriver.Decision;
import io.sinter.schedule.status.TableHealth;
import io.sinter.schedule.status.TableHealth.State;
import io.sinter.snapshot.Receipt;
import io.sinter.task.Outcome;
import io.sinter.task.ResourceUsage;
import io.sinter.task.Task;
import io.sinter.task.TaskResult;
import io.sinter.testing.InThreadStages;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The continuous job's decisions about one table. */
class ContinuousDriverTest extends DrivenTable {
  private ContinuousDriver driver;
  private long nextId;

  @BeforeEach
  void createTable() {
    table =
        TestTable.builder().partitioned(spec -> spec.identity("region")).at(directory.resolve("t"));
    restart();
  }

  private void restart() {
    driver = driver(Map.of());
  }

  private void append(int commits) {
    for (int i = 0; i < commits; i++, nextId += 100) {
      table.append(table.rows(nextId, nextId + 100, "v"));
    }
  }

  private void set(String key, String value) {
    table.table().updateProperties().set("sinter." + key, value).commit();
  }

  /** Plays the job until the driver has nothing more to do now. */
  private Outcome work() {
    Outcome total = Outcome.NONE;
    for (int round = 0; round < 20; round++) {
      Decision decision = driver.decide();
      if (!decision.tasks().isEmpty()) {
        Outcome outcome = InThreadStages.runTasks(handle(), decision.tasks(), services);
        driver.settle(decision.tasks(), outcome);
        total = total.plus(outcome);
      } else if (decision.wakeAt() == null
          || decision.wakeAt().isAfter(services.clock().instant())) {
        return total;
      }
    }
    throw new AssertionError("The driver never rests");
  }

  private TableHealth health() {
    return TableHealth.of(handle(), JobSettings.NONE, services);
  }

  private JsonNode lastRequest() {
    assertThat(ControlProperties.requests(table.table().properties())).isEmpty();
    return ControlProperties.lastRequest(table.table().properties()).orElseThrow();
  }

  @Test
  void aPropertyTakesEffectAtTheNextLook() {
    append(3);
    assertThat(work().commits()).isZero();
    assertThat(health().state()).isEqualTo(State.HEALTHY);

    set("min-input-files", "3");
    assertThat(health().state()).isEqualTo(State.DUE);
    assertThat(work().commits()).isOne();
    assertThat(table.dataFiles()).hasSize(2);
  }

  @Test
  void theCommitIntervalSurvivesARestart() {
    append(5);
    work();
    append(5);
    restart();
    set("min-commit-interval", "1h");

    assertThat(work().commits()).isZero();
    assertThat(health().reason()).contains("min-commit-interval runs until");
    ahead = Duration.ofHours(1);
    assertThat(work().commits()).isOne();
  }

  @Test
  void aPausedOrDisabledTableWaitsWithItsRequests() {
    append(5);
    set("request.now", "compact");
    set("enabled", "false");
    assertThat(work().commits()).isZero();
    assertThat(health().state()).isEqualTo(State.PAUSED);

    Instant until = Instant.now().plusSeconds(3600);
    set("enabled", "true");
    set("pause-until", until.toString());
    assertThat(driver.decide().wakeAt()).isEqualTo(until);
    assertThat(health().state()).isEqualTo(State.PAUSED);

    ahead = Duration.ofHours(2);
    assertThat(work().commits()).isOne();
    assertThat(lastRequest().path("id").asText()).isEqualTo("now");
  }

  @Test
  void aDisabledTableRaisesNoAlarmUnlessItsSwitchIsMisspelt() {
    TableStats stats = new TableStats();
    driver = new ContinuousDriver(handle(), JobSettings.NONE, services, 2, stats);
    append(2);
    driver.decide();
    assertThat(stats.debt().dataFiles()).isPositive();

    set("enabled", "flase");
    driver.decide();
    assertThat(stats.isFailing()).isTrue();

    set("enabled", "false");
    driver.decide();
    assertThat(stats.isFailing()).isFalse();
    assertThat(stats.debt().dataFiles()).isZero();
  }

  @Test
  void aJobThatIsBeingCancelledRecordsNoError() {
    set("enabled", "flase");

    Thread.currentThread().interrupt();
    driver.decide();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(handle().refresh().properties()).doesNotContainKey(JobSettings.LAST_ERROR);

    driver.decide();
    assertThat(handle().refresh().properties()).containsKey(JobSettings.LAST_ERROR);
  }

  @Test
  void aPurgeRewritesJustTheSelectedFilesThatHaveDeletedRows() {
    append(2);
    table.deleteByEquality(2, 3);
    List<List<Object>> rows = table.head().rows();
    List<String> before = table.dataFiles().stream().map(DataFile::location).toList();

    set("request.reclaim", "PURGE where Region = 'eu'");
    work();

    assertThat(lastRequest().path("result").asText()).isEqualTo("done");
    assertThat(table.head().rows()).isEqualTo(rows);
    assertThat(table.dataFiles())
        .filteredOn(file -> !before.contains(file.location()))
        .extracting(DataFile::recordCount)
        .containsExactly(49L);
    assertThat(table.deleteFiles())
        .extracting(file -> file.partition().get(0, String.class))
        .containsExactly("us");
  }

  @Test
  void anOptimizeRequestZOrdersItsPartitionOnce() {
    append(2);
    List<List<Object>> rows = table.head().rows();
    String request = "OPTIMIZE WHERE region = 'eu' ZORDER BY (id, value);";

    set("request.z", request);
    work();

    assertThat(lastRequest().path("result").asText()).isEqualTo("done");
    assertThat(table.head().rows()).isEqualTo(rows);
    assertThat(table.dataFiles()).hasSize(3);
    set("request.again", request);
    work();
    assertThat(lastRequest().path("result").asText()).isEqualTo("nothing-to-do");
  }

  @Test
  void everyRequestIsAcknowledgedEvenWithNothingToDoOrAMistake() {
    set("request.a", "compact");
    work();
    assertThat(lastRequest().path("result").asText()).isEqualTo("nothing-to-do");

    set("request.b", "prge");
    work();
    assertThat(lastRequest().path("error").asText())
        .isEqualTo("Unknown request 'prge'. Did you mean 'purge'?");

    set("request.c", "purge where regon = 'eu'");
    work();
    assertThat(lastRequest().path("result").asText()).isEqualTo("failed");
    assertThat(lastRequest().path("error").asText()).contains("regon", "region");
  }

  @Test
  void aMisspeltPropertyIsReportedOnceAndStopsNothing() {
    append(5);
    set("min-input-file", "9");

    assertThat(work().commits()).isOne();
    assertThat(table.table().properties().get(JobSettings.LAST_ERROR))
        .contains("Did you mean 'sinter.min-input-files'?");
    Set<String> files = table.filesOnDisk();
    work();
    assertThat(table.filesOnDisk()).isEqualTo(files);

    table.table().updateProperties().remove("sinter.min-input-file").commit();
    work();
    assertThat(table.table().properties()).doesNotContainKey(JobSettings.LAST_ERROR);
  }

  @Test
  void aBrokenPartitionIsReportedAndRetriedLaterWhileTheOtherIsCompacted() throws IOException {
    append(5);
    Path broken = Path.of(table.dataFiles().get(0).location());
    Path aside = Files.move(broken, directory.resolve("aside"));

    assertThat(work().problem().code()).isEqualTo(Code.UNREADABLE_FILE);
    assertThat(table.dataFiles()).hasSize(6);
    assertThat(health().state()).isEqualTo(State.FAILING);
    assertThat(health().reason()).contains(broken.toString());
    Instant since = health().since();

    ahead = Duration.ofMinutes(1);
    restart();
    work();
    assertThat(health().since()).isEqualTo(since);

    Files.move(aside, broken);
    assertThat(work().commits()).as("while it backs off").isZero();
    ahead = Duration.ofMinutes(2);
    assertThat(work().commits()).isOne();
    assertThat(health().state()).isEqualTo(State.HEALTHY);
    assertThat(table.head().ids()).hasSize(500);
  }

  @Test
  void theBudgetHoldsAcrossRestartsAndRenewsAtMidnight() {
    // Noon, so that the day cannot end during the test.
    Instant now = Instant.now();
    ahead = Duration.between(now, now.truncatedTo(ChronoUnit.DAYS).plus(Duration.ofHours(36)));
    set("daily-budget", "8000");
    long written = 0;
    for (int round = 0; round < 4; round++) {
      append(5);
      restart();
      written += work().usage().bytesWritten();
    }

    assertThat(written).isBetween(4000L, 8000L);
    assertThat(ReceiptHistory.of(handle().refresh().metadata()).spent().bytes()).isEqualTo(written);
    assertThat(health().state()).isEqualTo(State.OVER_BUDGET);
    ahead = ahead.plusHours(12);
    assertThat(work().commits()).isPositive();
  }

  @Test
  void aTaskThatOutgrowsItsShareOfTheBudgetIsStopped() {
    append(5);
    Task planned = driver.decide().tasks().get(0);
    Set<String> files = table.filesOnDisk();
    Task starved =
        new Task(
            planned.plan(),
            0,
            planned.group(),
            planned.range(),
            0,
            1,
            600,
            planned.bytesPerSecond());

    TaskResult result =
        new RewriteWorker(handle(), services.manifests(), starved, 1, Backoff.NONE).run();

    assertThat(result.problem().code()).isEqualTo(Code.OVER_BUDGET);
    assertThat(result.usage().bytesWritten()).isLessThanOrEqualTo(600);
    assertThat(table.filesOnDisk()).isEqualTo(files);
  }

  @Test
  void theBytesOfWorkThatWasNotCommittedCountInTheNextReceipt() {
    append(5);
    List<Task> tasks = driver.decide().tasks();
    TaskResult result =
        new RewriteWorker(handle(), services.manifests(), tasks.get(0), 1, Backoff.NONE).run();
    assertThat(result.usage().bytesWritten()).isPositive();
    driver.settle(tasks, Outcome.of(result.usage()).plus(Outcome.replan("it lost")));

    ahead = Duration.ofSeconds(11);
    long written = work().usage().bytesWritten();
    assertThat(Receipt.of(table.snapshot()).orElseThrow().spent().bytes())
        .isEqualTo(written + result.usage().bytesWritten());
  }

  @Test
  void conversionsRestAsLongAsTheyTookSideBySide() {
    append(1);
    table.deleteByEquality(0, 1);
    set("strategy", "rewrite-deletes");
    set("equality-delete-file-threshold", "1");
    set("min-commit-interval", "0s");
    driver = new ContinuousDriver(handle(), JobSettings.NONE, services, 2, new TableStats());
    List<Task> tasks = driver.decide().tasks();
    assertThat(tasks).hasSize(2);
    Outcome twoMinutes = Outcome.of(new ResourceUsage(0, 0, 120_000, 0));
    driver.settle(tasks, InThreadStages.runTasks(handle(), tasks, services).plus(twoMinutes));
    table.deleteByEquality(2, 3);

    ahead = Duration.ofSeconds(50);
    assertThat(work().commits()).isZero();
    ahead = Duration.ofSeconds(90);
    assertThat(work().commits()).as("one for each partition").isEqualTo(2);
  }

  @Test
  void trafficPutsTheHotPartitionFirstAndIsReadAgainWhenItChanges() throws IOException {
    append(5);
    Path traffic = directory.resolve("traffic.csv");
    set("read-traffic", traffic.toString());
    for (String hot : List.of("us", "eu")) {
      Files.writeString(
          traffic,
          "table,where,reads\n"
              + table.name()
              + ",region = '"
              + hot
              + "',"
              + (hot.equals("us") ? 50 : 500));
      assertThat(driver.decide().tasks().get(0).group().partition()).isEqualTo("region=" + hot);
    }
  }
}
