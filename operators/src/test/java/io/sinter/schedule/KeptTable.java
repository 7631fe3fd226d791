package io.sinter.schedule;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.Tables;
import io.sinter.io.Overlap;
import io.sinter.options.Settings;
import io.sinter.snapshot.Manifests;
import io.sinter.testing.TestTable;
import io.sinter.traffic.ReadTraffic;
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
