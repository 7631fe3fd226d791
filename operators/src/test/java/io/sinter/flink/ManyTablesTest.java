package io.sinter.flink;

import static io.sinter.flink.SharedCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.options.JobSettings;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.status.TableHealth;
import io.sinter.schedule.status.TableHealth.State;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.TestTable;
import io.sinter.testing.TrapIO;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.api.common.JobID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class ManyTablesTest {
  private static final int TABLES = 200;
  private static final int WRITTEN = 20;
  private static final int ROUNDS = 4;

  @TempDir Path directory;

  @AfterEach
  void stop() throws Exception {
    SharedCluster.cancelAll();
  }

  @Test
  @Timeout(600)
  void oneJobCompactsEveryTableButTheCorruptOne() throws Exception {
    try (SqliteCatalog catalog = new SqliteCatalog(directory)) {
      List<TestTable> tables = new ArrayList<>();
      for (int i = 0; i < TABLES; i++) {
        tables.add(due(catalog, "db.t" + i));
      }
      TestTable corrupt = tables.remove(TABLES - 1);
      Files.writeString(Path.of(corrupt.dataFiles().get(0).location()), "not Avro");

      JobID job =
          SharedCluster.submit(
              SharedCluster.sinter(catalog, "db.*").option("poll-interval", "1s").parallelism(3)
                  ::attach);
      for (int round = 0; round < ROUNDS; round++) {
        for (TestTable table : tables.subList(0, WRITTEN)) {
          table.upsert(table.rows(round, round + 6, "round " + round));
        }
      }

      for (TestTable table : tables) {
        eventually()
            .pollDelay(Duration.ZERO)
            .until(() -> health(catalog, table).state() == State.HEALTHY);
        assertThat(table.dataFiles()).hasSizeLessThan(5);
        boolean written = tables.indexOf(table) < WRITTEN;
        assertThat(table.head().ids())
            .isEqualTo(LongStream.range(0, written ? ROUNDS + 5 : 5).boxed().toList());
      }
      eventually().until(() -> health(catalog, corrupt).state() == State.FAILING);
      assertThat(health(catalog, corrupt).reason()).contains(corrupt.dataFiles().get(0).location());
      assertThat(SharedCluster.gauge(job, corrupt.name().text(), "failing")).isOne();
      assertThat(SharedCluster.restarts(job)).isZero();

      corrupt.table().updateProperties().set("sinter.enabled", "false").commit();
      awaitPollsWithoutAnyRead();
      SharedCluster.cancelAll();
    }
  }

  private static TestTable due(SqliteCatalog catalog, String name) {
    TestTable table = TestTable.builder().format(FileFormat.AVRO).in(catalog.catalog(), name);
    List<DataFile> files = new ArrayList<>();
    for (int id = 0; id < 5; id++) {
      files.addAll(table.files().data(table.rows(id, id + 1, "first")));
    }
    table.commit(files, List.of());
    return table;
  }

  private static TableHealth health(SqliteCatalog catalog, TestTable table) {
    return TableHealth.of(
        catalog.tables().handle(table.name()), JobSettings.NONE, StageServices.SHARED);
  }

  private static void awaitPollsWithoutAnyRead() {
    eventually().during(Duration.ofSeconds(3)).until(() -> TrapIO.READS.getAndSet(0) == 0);
  }
}
