package io.sinter.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sinter.options.JobSettings;
import io.sinter.options.TablePolicy;
import io.sinter.schedule.lane.PlansInFlight;
import io.sinter.task.Outcome;
import io.sinter.task.Task;
import io.sinter.testing.Compactor;
import io.sinter.testing.InThreadStages;
import io.sinter.testing.Position;
import io.sinter.testing.TestTable;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Routine compaction of a table that has a sort order. */
@Timeout(120)
class ClusteringTest extends DrivenTable {
  private static final Map<String, String> AT_ONCE = Map.of("min-commit-interval", "0");
  private static final int KEYS = 100_003;

  private long appended;

  @BeforeEach
  void create() {
    table = TestTable.builder().at(directory);
    table.table().replaceSortOrder().asc("id").commit();
  }

  /** Keys from all over the range, none of them twice. */
  private void append(int rows) {
    table.append(
        LongStream.range(appended, appended + rows)
            .mapToObj(i -> table.row(i * 61_813 % KEYS, "eu", "v" + i))
            .toList());
    appended += rows;
  }

  private TableDriver.Decision drain(ContinuousDriver driver) {
    for (int plans = 0; plans < 10; plans++) {
      TableDriver.Decision decision = driver.decide();
      if (decision.tasks().isEmpty()) {
        return decision;
      }
      for (List<Task> plan : PlansInFlight.byPlan(decision.tasks())) {
        Outcome outcome = InThreadStages.runTasks(handle(), plan, services);
        assertThat(outcome.problem()).isNull();
        driver.settle(plan, outcome);
      }
    }
    throw new AssertionError("The job does not come to rest");
  }

  private long filesForOneKey() {
    var evaluator =
        new InclusiveMetricsEvaluator(table.table().schema(), Expressions.equal("id", 61_813));
    return table.dataFiles().stream().filter(evaluator::eval).count();
  }

  private long compact(String... options) {
    Outcome outcome = new Compactor(table, options).run();
    assertThat(outcome.problem()).isNull();
    return outcome.commits();
  }

  @Test
  void runsStayFewAndBecomeOneOnceQuiet() {
    ContinuousDriver driver =
        driver(Map.of("min-commit-interval", "0", "target-file-size-bytes", "16KB"));
    for (int i = 0; i < 42; i++) {
      append(300);
      drain(driver);
      assertThat(filesForOneKey()).isLessThanOrEqualTo(7);
    }
    assertThat(filesForOneKey()).isGreaterThan(1);
    Instant lastWrite = Instant.ofEpochMilli(table.snapshot().timestampMillis());
    assertThat(drain(driver).wakeAt())
        .isCloseTo(lastWrite.plus(Duration.ofHours(1)), within(10, ChronoUnit.SECONDS));

    ahead = Duration.ofMinutes(61);
    drain(driver);

    assertThat(filesForOneKey()).isOne();
    assertThat(table.dataFiles()).hasSizeGreaterThan(1).map(DataFile::sortOrderId).containsOnly(1);
    assertThat(table.head().ids()).hasSize((int) appended).doesNotHaveDuplicates();
    assertThat(compact("target-file-size-bytes=16KB")).isZero();
  }

  @Test
  void aMergeOfEveryNewFileDoesNotMakeThePartitionLookQuiet() {
    append(30_000);
    compact();
    IntStream.range(0, 5).forEach(i -> append(10));

    drain(driver(Map.of("min-commit-interval", "0", "target-file-size-bytes", "256KB")));

    assertThat(table.dataFiles()).hasSize(2);
  }

  @Test
  void aSlowMergeLeavesItsSmallestInputsToTheShortLane() {
    for (int rows : List.of(700, 500, 400, 300, 200, 1, 1, 1)) {
      table.append(
          LongStream.range(appended, appended + rows)
              .mapToObj(id -> table.row(id, "eu", noise(id)))
              .toList());
      appended += rows;
    }

    List<Task> tasks = driver(AT_ONCE).decide().tasks();

    assertThat(tasks)
        .map(task -> task.plan().lane() + " " + task.group().files().size())
        .containsExactly("SHORT 3", "LONG 5");
  }

  /** About 2.4 KB once compressed. */
  private static String noise(long seed) {
    return new BigInteger(19_200, new Random(seed)).toString(16);
  }

  @Test
  void aFileThatIsRewrittenAloneStaysInItsRun() {
    append(20_000);
    String target = "target-file-size-bytes=32KB";
    compact(target);
    List<DataFile> run = table.dataFiles();
    table.deletePositions(
        LongStream.range(0, run.get(1).recordCount() / 2)
            .mapToObj(row -> new Position(run.get(1), row))
            .toList());

    Outcome outcome = new Compactor(table, target).run();

    assertThat(outcome.files().dataRemoved()).isOne();
    assertThat(table.dataFiles()).hasSameSizeAs(run).map(DataFile::sortOrderId).containsOnly(1);
    assertThat(table.deleteFiles()).isEmpty();
  }

  @Test
  void aRunOfManySmallFilesIsWrittenAgainAndRunsTooLargeToMergeAreLeft() {
    append(20_000);
    compact("target-file-size-bytes=16KB");
    assertThat(compact()).isOne();
    assertThat(table.dataFiles()).hasSize(1);

    append(20_000);
    String limit =
        "max-file-group-size-bytes=" + table.dataFiles().get(0).fileSizeInBytes() * 3 / 2;
    assertThat(compact(limit)).isOne();
    assertThat(compact(limit)).isZero();
    assertThat(table.dataFiles()).hasSize(2);
  }

  @Test
  void clusterByChoosesAZOrderOrNone() {
    append(100);
    append(100);
    compact("cluster-by=None");
    assertThat(table.dataFiles()).singleElement().matches(file -> file.sortOrderId() == 0);

    assertThat(compact("cluster-by=ZORDER( `id`, value )")).isOne();
    assertThat(table.dataFiles().get(0).location()).contains("-zorder");
    assertThat(compact("cluster-by=zorder(id,value)")).isZero();
  }

  @Test
  void anOrderThatDoesNotFitIsReportedAndCompactionGoesOn() {
    table.table().updateProperties().set("sinter.cluster-by", "zorder(idd)").commit();
    IntStream.range(0, 5).forEach(i -> append(10));

    drain(driver(AT_ONCE));

    assertThat(table.dataFiles()).hasSize(1);
    assertThat(table.table().properties().get(JobSettings.LAST_ERROR))
        .contains("unknown column 'idd'");
  }

  @Test
  void aSettledPartitionLoadsNoEntry() {
    append(20_000);
    compact("target-file-size-bytes=16KB");
    append(10);
    TablePolicy policy =
        new JobSettings(Map.of("target-file-size-bytes", "16KB"), Map.of()).resolve(Map.of());

    TableState state =
        TableState.forUpkeep(table.view(), policy, services.manifests(), Instant.now());

    assertThat(state.files().data()).isEmpty();
  }
}
