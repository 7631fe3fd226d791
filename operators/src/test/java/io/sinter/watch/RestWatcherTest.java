package io.sinter.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.options.JobSettings;
import io.sinter.testing.RestServer;
import io.sinter.testing.TestTable;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Signing in, listing and polling on a REST catalog that refuses or hangs in parts. */
@Timeout(120)
class RestWatcherTest {
  private static final TableName FIRST = TableName.parse("a.t");
  private static final TableName SECOND = TableName.parse("b.t");

  private RestServer server;
  private CatalogTables tables;
  private TestTable table;
  private Instant now = Instant.now();

  @BeforeEach
  void start(@TempDir Path directory) {
    server = new RestServer(directory);
    tables = CatalogTables.forPolling(server.config());
    table = TestTable.builder().format(FileFormat.AVRO).in(server.backend(), FIRST.text());
    TestTable.builder().in(server.backend(), SECOND.text());
  }

  @AfterEach
  void stop() {
    tables.close();
    server.close();
  }

  private TableWatcher watch(String... names) {
    return new TableWatcher(
        tables, Stream.of(names).map(TableName::parse).toList(), JobSettings.NONE, () -> now);
  }

  private long count(String suffix) {
    return server.requests().stream().filter(request -> request.endsWith(suffix)).count();
  }

  /** What the watcher reports while it polls the first table three times. */
  private List<TableChange> poll(TableWatcher watcher) {
    return poll(watcher, Duration.ofSeconds(1));
  }

  private List<TableChange> poll(TableWatcher watcher, Duration perTick) {
    List<TableChange> seen = new ArrayList<>();
    long before = count("/a/tables/t?snapshots=refs");
    Awaitility.await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              now = now.plus(perTick);
              seen.addAll(watcher.tick());
              return count("/a/tables/t?snapshots=refs") >= before + 3;
            });
    return seen;
  }

  @ParameterizedTest
  @ValueSource(ints = {401, 419})
  void anExpiredTokenIsReplacedOnce(int status) {
    tables.load(FIRST);
    server.expireTokens(status);
    tables.load(FIRST);
    long signIns = count("/tokens");

    tables.load(SECOND);
    assertThat(count("/tokens")).isEqualTo(signIns);

    server.expireTokens(status);
    assertThat(tables.matching(TableName.parse("*"))).containsExactlyInAnyOrder(FIRST, SECOND);
  }

  @Test
  void aTableThatHangsStallsNoOthersSignIn() throws Exception {
    tables.load(FIRST);
    CompletableFuture<Void> hanging = new CompletableFuture<>();
    CompletableFuture<Integer> answer = new CompletableFuture<>();
    server.before(
        request ->
            request.contains("/a/") && hanging.complete(null) ? answer.join() : RestServer.PASS);
    server.expireTokens(401);
    CompletableFuture<TableView> first =
        CompletableFuture.supplyAsync(tables.handle(FIRST)::refresh);
    hanging.get();

    try {
      CompletableFuture.runAsync(() -> tables.load(SECOND), job -> new Thread(job).start())
          .get(1, TimeUnit.MINUTES);
      assertThat(first).isNotDone();
    } finally {
      answer.complete(RestServer.PASS);
    }

    assertThat(first.get().uuid()).isEqualTo(table.view().uuid());
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 401, 403})
  void aNamespaceThatCannotBeListedHidesOnlyItsOwnTables(int status) {
    server.before(
        request ->
            request.contains("/a/") || request.contains("parent=a") ? status : RestServer.PASS);

    assertThat(tables.matching(TableName.parse("*"))).containsExactly(SECOND);
    assertThat(tables.list(TableName.parse("*")).warnings())
        .singleElement()
        .asString()
        .startsWith("Cannot list namespace a: ")
        .endsWith("status " + status);
    assertThatThrownBy(() -> tables.matching(TableName.parse("a.*")))
        .hasMessageStartingWith("Cannot list namespace a: ");
  }

  @Test
  void discoveryGoesOnBesideAForbiddenNamespaceAndKeepsItsKnownTables() {
    try (TableWatcher watcher = watch("a.*", "b.*")) {
      poll(watcher);
      server.before(request -> request.matches(".*/a/tables(\\?.*)?") ? 403 : RestServer.PASS);
      TestTable.builder().in(server.backend(), "b.new");

      assertThat(poll(watcher)).containsExactly(new TableChange(TableName.parse("b.new"), true));
    }
  }

  @Test
  void theCheckOfATableThatIsNotKeptNeverAsksForOldSnapshots() {
    table.append(table.rows(0, 1, "first"));
    table.append(table.rows(1, 2, "second"));
    try (TableWatcher watcher = watch()) {
      assertThat(poll(watcher, Duration.ofSeconds(14))).isEmpty();
    }

    assertThat(server.requests())
        .filteredOn(request -> request.contains("/tables/"))
        .allMatch(request -> request.endsWith("?snapshots=refs"));
  }

  @Test
  void aPollNeverAsksForOldSnapshotsAndStillSeesEachChange() {
    table.append(table.rows(0, 1, "first"));
    table.append(table.rows(1, 2, "second"));
    TableChange changed = new TableChange(FIRST, true);
    try (TableWatcher watcher = watch("a.t")) {
      assertThat(poll(watcher)).containsExactly(changed);
      assertThat(poll(watcher)).isEmpty();
      table.append(table.rows(2, 3, "third"));
      assertThat(poll(watcher)).containsExactly(changed);
      table.table().updateProperties().set("sinter.priority", "2").commit();
      assertThat(poll(watcher)).containsExactly(changed);
    }

    assertThat(server.requests())
        .filteredOn(request -> request.contains("/tables/"))
        .containsOnly("GET /v1/namespaces/a/tables/t?snapshots=refs");
  }
}
