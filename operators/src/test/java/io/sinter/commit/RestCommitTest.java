package io.sinter.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableName;
import io.sinter.error.SinterException.Code;
import io.sinter.io.IoParallelism;
import io.sinter.options.JobSettings;
import io.sinter.rewrite.RewriteWorker;
import io.sinter.schedule.OnePassDriver;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.Receipt;
import io.sinter.task.Outcome;
import io.sinter.task.Task;
import io.sinter.task.TaskResult;
import io.sinter.testing.Compactor;
import io.sinter.testing.HookedIO.Access;
import io.sinter.testing.RestServer;
import io.sinter.testing.TestTable;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tasks and commits against a REST catalog that goes away, or that hides history. */
@Timeout(120)
class RestCommitTest {
  private static final TableName NAME = TableName.parse("db.t");

  private final ManifestCache manifests = new ManifestCache(IoParallelism.NONE);
  private RestServer server;
  private CatalogTables tables;
  private TestTable table;
  private int pauses;

  @BeforeEach
  void start(@TempDir Path directory) {
    server = new RestServer(directory);
    tables = new CatalogTables(server.config());
    table =
        TestTable.builder()
            .format(FileFormat.AVRO)
            .partitioned(spec -> spec.identity("region"))
            .in(server.backend(), NAME.text());
    table.append(table.rows(0, 2, "first"));
    table.append(table.rows(2, 4, "second"));
  }

  @AfterEach
  void stop() {
    tables.close();
    server.close();
  }

  /** Does not sleep. The outage ends at the fifth pause, which is more than errors alone allow. */
  private Backoff patientUntil(Runnable recovery) {
    return new Backoff() {
      @Override
      public void pause(int attempt) {}

      @Override
      public Duration patience() {
        return pauses < 10 ? Duration.ofHours(1) : Duration.ZERO;
      }

      @Override
      public void pauseInOutage(int failures) {
        if (++pauses == 5) {
          recovery.run();
        }
      }
    };
  }

  /** One task for each of the two partitions. */
  private List<Task> plan() {
    JobSettings settings = new JobSettings(Map.of(), Map.of("min-commit-interval", "0s"));
    return new OnePassDriver(
            tables.handle(NAME), settings, CompactionRequest.COMPACT, StageServices.SHARED, 1)
        .decide()
        .tasks();
  }

  private RewriteWorker worker(Task task, Backoff backoff) {
    return new RewriteWorker(tables.handle(NAME), manifests, task, 1, backoff);
  }

  private Committer committer(Task task, Backoff backoff) {
    return new Committer(
        tables.handle(NAME), manifests, task.plan(), InstantSource.system(), backoff);
  }

  private Committer verified(Backoff backoff) {
    List<Task> tasks = plan();
    Committer committer = committer(tasks.get(0), backoff);
    tasks.forEach(task -> committer.add(worker(task, Backoff.NONE).run()));
    return committer;
  }

  private List<String> sinterFiles() {
    return table.filesOnDisk().stream().filter(file -> file.contains("/sinter-")).toList();
  }

  private void assertCommitsOnce(Committer committer, Long... ids) {
    committer.commitIfDue();
    assertThat(committer.outcome().problem()).isNull();
    assertThat(committer.outcome().files().dataRemoved()).isEqualTo(4);
    assertThat(pauses).isEqualTo(5);
    assertThat(table.head().ids()).containsExactly(ids);
    assertThat(table.table().snapshots())
        .filteredOn(each -> Receipt.of(each).isPresent())
        .hasSize(1);
    assertThat(sinterFiles()).hasSize(2);
    assertThat(table.filesOnDisk())
        .filteredOn(file -> file.contains("/snap-"))
        .hasSameSizeAs(table.table().snapshots());
  }

  @Test
  void verifiedWorkOutlivesRefusedConnectionsAndTheTokenThatExpiredMeanwhile() {
    Committer committer =
        verified(
            patientUntil(
                () -> {
                  server.expireTokens(419);
                  server.start();
                }));
    server.stop();

    assertCommitsOnce(committer, 0L, 1L, 2L, 3L);
  }

  @ParameterizedTest
  @ValueSource(ints = {500, 502, 503, 419})
  void verifiedWorkOutlivesACatalogThatAnswersOnlyReads(int status) {
    Committer committer =
        verified(
            patientUntil(
                () -> {
                  table.append(table.rows(4, 5, "meanwhile"));
                  server.before(request -> RestServer.PASS);
                }));
    server.before(request -> request.startsWith("POST") ? status : RestServer.PASS);

    assertCommitsOnce(committer, 0L, 1L, 2L, 3L, 4L);
  }

  @Test
  void aCommitThatLandedAsTheCatalogWentAwayIsFoundWhenItIsBack() {
    Committer committer = verified(patientUntil(server::start));
    stopAfterTheNextCommit();

    assertCommitsOnce(committer, 0L, 1L, 2L, 3L);
  }

  private void stopAfterTheNextCommit() {
    server.after(
        request -> {
          if (request.startsWith("POST")) {
            server.stop();
          }
          return RestServer.PASS;
        });
  }

  @Test
  void aCommitInDoubtKeepsItsFilesWhenPatienceRunsOut() {
    Committer committer = verified(patientUntil(() -> {}));
    stopAfterTheNextCommit();

    committer.commitIfDue();

    assertThat(committer.outcome().problem().code()).isEqualTo(Code.COMMIT_UNKNOWN);
    assertThat(pauses).isEqualTo(10);
    assertThat(table.dataFiles()).hasSize(2);
    assertThat(table.head().ids()).containsExactly(0L, 1L, 2L, 3L);
  }

  @Test
  void aForbiddenCommitIsNotWaitedFor() {
    Committer committer = verified(patientUntil(() -> {}));
    server.before(request -> request.startsWith("POST") ? 403 : RestServer.PASS);

    committer.commitIfDue();

    assertThat(committer.outcome().problem().code()).isEqualTo(Code.COMMIT_REJECTED);
    assertThat(pauses).isZero();
    assertThat(sinterFiles()).isEmpty();
  }

  @Test
  void aPlanWaitsInVainOnlyOnce() {
    List<Task> tasks = plan();
    List<TaskResult> results =
        tasks.stream().map(task -> worker(task, Backoff.NONE).run()).toList();
    Committer committer = committer(tasks.get(0), patientUntil(() -> {}));
    server.stop();
    committer.add(results.get(0));
    committer.commitIfDue();
    assertThat(pauses).isEqualTo(10);

    pauses = 0;
    committer.add(results.get(1));
    committer.commitIfDue();

    assertThat(pauses).isZero();
    assertThat(committer.isFinished()).isTrue();
    assertThat(committer.outcome().problem().code()).isEqualTo(Code.CATALOG_UNREACHABLE);
  }

  @Test
  void aTaskWaitsForTheCatalog() {
    RewriteWorker worker = worker(plan().get(0), patientUntil(server::start));
    server.stop();

    assertThat(worker.run().verified().liveRows()).isEqualTo(2);
    assertThat(worker.gaveUpOnCatalog()).isFalse();
  }

  @Test
  void aTaskGivesUpInTheEnd() {
    RewriteWorker worker = worker(plan().get(0), patientUntil(() -> {}));
    server.stop();

    assertThat(worker.run().problem().code()).isEqualTo(Code.CATALOG_UNREACHABLE);
    assertThat(worker.gaveUpOnCatalog()).isTrue();
  }

  @Test
  void aTaskDoesNotWaitForATableThatWasDropped() {
    RewriteWorker worker = worker(plan().get(0), patientUntil(() -> {}));
    server.backend().dropTable(NAME.identifier(), false);

    assertThat(worker.run().problem().code()).isEqualTo(Code.TABLE_NOT_FOUND);
    assertThat(pauses).isZero();
  }

  private void serveAsNessie() {
    table.table().updateProperties().set("nessie.catalog.content-id", "7").commit();
    server.show(RestServer::withoutHistory);
  }

  @Test
  void nessieIsRefusedByNameWhenAWriterHidesThePlansSnapshot() {
    serveAsNessie();
    Committer committer = verified(Backoff.NONE);
    Task late = plan().get(0);
    table.append(table.rows(4, 5, "meanwhile"));

    committer.commitIfDue();

    assertThat(List.of(committer.outcome().problem(), worker(late, Backoff.NONE).run().problem()))
        .allSatisfy(
            problem -> {
              assertThat(problem.code()).isEqualTo(Code.UNSUPPORTED_TABLE);
              assertThat(problem.message())
                  .startsWith(
                      "Cannot compact db.t while others write to it: Nessie's REST endpoint");
            });
    assertThat(sinterFiles()).isEmpty();
  }

  @Test
  void nessieCompactsBetweenWritesThoughAPlansOwnCommitHidesItsSnapshot() {
    serveAsNessie();

    Outcome outcome = new Compactor(tables, NAME, "min-commit-interval=0s").run();

    assertThat(outcome.problem()).isNull();
    assertThat(outcome.replans()).isOne();
    assertThat(table.dataFiles()).hasSize(2);
    assertThat(table.head().ids()).containsExactly(0L, 1L, 2L, 3L);
  }

  @Test
  void anotherCatalogThatHidesHistoryIsNamedOnceFivePlansAreLost() {
    server.show(RestServer::withoutHistory);
    Compactor sinter = new Compactor(tables, NAME);
    sinter.onStorage(
        (access, location) -> {
          if (access == Access.FINISH) {
            table.table().newAppend().commit();
          }
        });

    assertThat(sinter.run().problem().message())
        .startsWith("5 plans in a row could not be committed")
        .contains("no catalog that shows only the current one");
  }
}
