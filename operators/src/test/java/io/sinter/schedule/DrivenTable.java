package io.sinter.schedule;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableHandle;
import io.sinter.io.IoParallelism;
import io.sinter.options.JobSettings;
import io.sinter.snapshot.ManifestCache;
import io.sinter.testing.TestTable;
import io.sinter.traffic.ReadTraffic;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;

/** One table of the continuous job, with a clock that the test moves. */
abstract class DrivenTable {
  private static final CatalogTables TABLES = new CatalogTables(new CatalogConfig(Map.of()));

  @TempDir Path directory;
  Duration ahead = Duration.ZERO;
  final StageServices services =
      new StageServices(
          new ManifestCache(IoParallelism.NONE),
          new ReadTraffic(),
          () -> Instant.now().plus(ahead),
          Backoff.NONE);
  TestTable table;

  TableHandle handle() {
    return TABLES.handle(table.name());
  }

  /** As a job with these options starts it. */
  ContinuousDriver driver(Map<String, String> job) {
    return new ContinuousDriver(
        handle(), new JobSettings(job, Map.of()), services, 1, new TableStats());
  }
}
