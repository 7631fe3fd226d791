package io.sinter.stage;

import io.sinter.commit.Backoff;
import io.sinter.table.CatalogConfig;
import io.sinter.table.Manifests;
import io.sinter.table.Overlap;
import io.sinter.table.ReadTraffic;
import io.sinter.table.Settings;
import io.sinter.table.TableHandle;
import io.sinter.table.Tables;
import io.sinter.testing.TestTable;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;

/** One table of the continuous job, with a clock that the test moves. */
abstract class KeptTable {
  private static final Tables TABLES = new Tables(new CatalogConfig(Map.of()));

  @TempDir Path directory;
  Duration ahead = Duration.ZERO;
  final Services services =
      new Services(
          new Manifests(Overlap.NONE),
          new ReadTraffic(),
          () -> Instant.now().plus(ahead),
          Backoff.NONE);
  TestTable table;

  TableHandle handle() {
    return TABLES.handle(table.name());
  }

  /** As a job with these options starts it. */
  Keeper keeper(Map<String, String> job) {
    return new Keeper(handle(), new Settings(job, Map.of()), services, 1, new Vitals());
  }
}
