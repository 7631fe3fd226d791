package io.sinter.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableName;
import io.sinter.options.JobSettings;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.TestTable;
import io.sinter.testing.TrapIO;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.util.IOUtils;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableWatcherTest {
  private static final AtomicInteger CALLS = new AtomicInteger();
  private static final List<WeakReference<TableMetadata>> LOADED = new CopyOnWriteArrayList<>();
  private static volatile Consumer<TableIdentifier> beforeLoad = name -> {};

  /** The real JDBC catalog, counting its statements and loads. */
  public static final class CountingCatalog extends JdbcCatalog {
    public CountingCatalog() {
      super(
          null,
          properties ->
              new JdbcClientPool(properties.get("uri"), properties) {
                @Override
                public <R> R run(Action<R, Connection, SQLException> action, boolean retry)
                    throws SQLException {
                  try (Connection connection = newClient()) {
                    return action.run(connection);
                  } finally {
                    CALLS.incrementAndGet();
                  }
                }
              },
          true);
    }

    @Override
    public Table loadTable(TableIdentifier name) {
      beforeLoad.accept(name);
      Table table = super.loadTable(name);
      LOADED.add(new WeakReference<>(((BaseTable) table).operations().current()));
      return table;
    }
  }

  @TempDir Path directory;
  private SqliteCatalog catalog;
  private CatalogTables counted;
  private TableWatcher watcher;
  private Instant now = Instant.now();
  private final List<TableChange> seen = new ArrayList<>();

  @BeforeEach
  void open() {
    LOADED.clear();
    beforeLoad = name -> {};
    catalog = new SqliteCatalog(directory);
    Map<String, String> properties = new HashMap<>(catalog.config().properties());
    properties.put("catalog-impl", CountingCatalog.class.getName());
    properties.put("io-impl", TrapIO.class.getName());
    counted = new CatalogTables(new CatalogConfig(properties));
  }

  @AfterEach
  void close() {
    IOUtils.closeQuietly(watcher);
    counted.close();
    catalog.close();
  }

  private void watch(String... names) {
    watcher =
        new TableWatcher(
            counted,
            List.of(names).stream().map(TableName::parse).toList(),
            JobSettings.NONE,
            () -> now,
            1L << 30);
  }

  private TestTable create(String name) {
    return TestTable.builder().in(catalog.catalog(), name);
  }

  /** Lets one poll interval pass, and expects exactly these observations. */
  private void expect(String... tables) {
    now = now.plusSeconds(10);
    seen.clear();
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(10))
        .during(Duration.ofMillis(200))
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> {
              seen.addAll(watcher.tick());
              assertThat(
                      seen.stream()
                          .map(each -> (each.managed() ? "+" : "-") + each.table())
                          .distinct())
                  .containsExactlyInAnyOrder(tables);
            });
  }

  @Test
  void anIdleTableCostsOneCatalogCallAPollAndNoRead() {
    for (String name : List.of("db.a", "db.b", "db.c")) {
      TestTable table = create(name);
      table.append(table.rows(0, 5, "v"));
    }
    watch("db.a", "db.b", "db.c");
    expect("+db.a", "+db.b", "+db.c");
    CALLS.set(0);
    TrapIO.READS.set(0);

    for (int poll = 1; poll <= 3; poll++) {
      // Their one namespace is asked about once, which takes this catalog three statements.
      int calls = (3 + 3) * poll;
      expect();
      await().until(() -> CALLS.get() >= calls);
      watcher.tick();
      assertThat(CALLS).hasValue(calls);
    }
    assertThat(TrapIO.READS).hasValue(0);
  }

  @Test
  void aPatternFollowsNewChangedDroppedAndRecreatedTables() {
    TestTable first = create("db.a");
    create("other.x");
    watch("db.*");
    expect("+db.a");

    create("db.b");
    first.table().updateProperties().set("sinter.priority", "2").commit();
    expect("+db.a", "+db.b");

    catalog.catalog().dropTable(TableIdentifier.parse("db.a"));
    catalog.catalog().dropTable(TableIdentifier.parse("db.b"));
    create("db.b");
    expect("-db.a", "+db.b");
  }

  @Test
  void withNoNamesATableIsManagedOnceItIsEnabled() {
    TestTable table = create("db.a");
    create("db.b");
    watch();
    expect();

    table.table().updateProperties().set("sinter.enabled", "true").commit();
    now = now.plusSeconds(10);
    await()
        .pollInSameThread()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              now = now.plusSeconds(10);
              return watcher.tick().equals(List.of(new TableChange(table.name(), true)));
            });

    table.table().updateProperties().remove("sinter.enabled").commit();
    expect("-db.a");
  }

  /** Ticks, while no time passes, until the condition has held for a moment. */
  private void tickUntil(Callable<Boolean> condition) {
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(5))
        .during(Duration.ofMillis(100))
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              seen.addAll(watcher.tick());
              return condition.call();
            });
  }

  private TestTable enabled(String name) {
    return TestTable.builder().property("sinter.enabled", "true").in(catalog.catalog(), name);
  }

  @Test
  void aTableThatIsNotKeptIsLoadedEverySixthPollAndForgotten() {
    create("db.other");
    enabled("db.kept");
    watch();
    tickUntil(() -> seen.size() == 1 && LOADED.size() == 2);
    TrapIO.READS.set(0);

    now = now.plusSeconds(59);
    tickUntil(() -> true);
    assertThat(TrapIO.READS).hasValue(0);
    now = now.plusSeconds(1);
    tickUntil(() -> TrapIO.READS.get() == 1 && LOADED.size() == 3);

    tickUntil(
        () -> {
          System.gc();
          return LOADED.stream().filter(table -> !table.refersTo(null)).count() == 1;
        });
  }

  @ParameterizedTest
  @CsvSource({"10, 0, 60", "10, 1000, 110", "10, 10080, 560", "10, 50000, 600", "3600, 0, 3600"})
  void aLongerHistoryIsCheckedMoreRarely(int pollSeconds, int snapshots, int restSeconds) {
    assertThat(TableWatcher.rest(Duration.ofSeconds(pollSeconds), snapshots))
        .hasSeconds(restSeconds);
  }

  @Test
  void twoTablesAreCheckedAtATimeAndAKeptOneWaitsForNeither() {
    TestTable kept = enabled("db.kept");
    watch();
    tickUntil(() -> seen.size() == 1);
    Stream.of("a", "b", "c", "d", "e").forEach(name -> create("db.slow_" + name));
    CompletableFuture<Void> answer = new CompletableFuture<>();
    AtomicInteger waiting = new AtomicInteger();
    beforeLoad =
        name -> {
          if (name.name().startsWith("slow_")) {
            waiting.incrementAndGet();
            answer.join();
          }
        };
    try {
      now = now.plusSeconds(10);
      tickUntil(() -> waiting.get() == 2);
      kept.table().updateProperties().set("sinter.priority", "2").commit();
      now = now.plusSeconds(10);
      tickUntil(() -> seen.size() == 2 && waiting.get() == 2);

      now = now.plusSeconds(10);
      tickUntil(() -> waiting.get() == 4);
    } finally {
      answer.complete(null);
    }
  }

  @Test
  void aTableThatHangsHoldsUpNoOtherAndIsTriedAgain() throws InterruptedException {
    create("db.stuck");
    create("db.fine");
    try (TrapIO.Trap trap = TrapIO.trap(path -> path.contains("/stuck/"))) {
      watch("db.stuck", "db.fine");
      expect("+db.fine");
      trap.awaitSprung();

      now = now.plusSeconds(61);
      expect("+db.stuck");
    }
  }
}
