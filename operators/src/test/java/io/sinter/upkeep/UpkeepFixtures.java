package io.sinter.upkeep;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableHandle;
import io.sinter.io.IoParallelism;
import io.sinter.snapshot.ManifestCache;
import io.sinter.testing.HookedOperations;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.exceptions.CommitFailedException;

/** Targets whose clock runs ahead, so that what a test has just written is old. */
public final class UpkeepFixtures {
  public static final CatalogTables TABLES = new CatalogTables(new CatalogConfig(Map.of()));

  private UpkeepFixtures() {}

  public static UpkeepTarget now(TestTable table) {
    return after(Duration.ZERO, table);
  }

  public static UpkeepTarget after(Duration wait, TestTable table) {
    return target(wait, TABLES.handle(table.name()));
  }

  /** Each commit goes to the hook, which decides whether and when it reaches the table. */
  public static UpkeepTarget hooked(Duration wait, TestTable table, HookedOperations.Hook hook) {
    return target(
        wait,
        new TableHandle(
            table.name(),
            () ->
                new HookedOperations(
                    TABLES.load(table.name()).operations(), (access, file) -> {}, hook)));
  }

  /** The neighbour commits just before the first attempt. */
  public static UpkeepTarget racing(Duration wait, TestTable table, Runnable neighbour) {
    AtomicBoolean raced = new AtomicBoolean();
    return hooked(
        wait,
        table,
        (updated, swap) -> {
          if (!raced.getAndSet(true)) {
            neighbour.run();
          }
          swap.run();
        });
  }

  /** The first commit lands, the neighbour commits, and then the first is reported as failed. */
  public static UpkeepTarget misreporting(TestTable table, Runnable neighbour) {
    AtomicBoolean lied = new AtomicBoolean();
    return hooked(
        Duration.ZERO,
        table,
        (updated, swap) -> {
          swap.run();
          if (!lied.getAndSet(true)) {
            neighbour.run();
            throw new CommitFailedException("The reply was lost");
          }
        });
  }

  public static UpkeepTarget target(Duration wait, TableHandle handle) {
    return new UpkeepTarget(
        handle,
        new ManifestCache(IoParallelism.DEFAULT),
        InstantSource.offset(InstantSource.system(), wait),
        Backoff.NONE);
  }

  public static Path path(String location) {
    return Path.of(location.replaceFirst("^file:", ""));
  }

  public static List<Long> snapshots(TestTable table) {
    List<Long> ids = new ArrayList<>();
    table.table().snapshots().forEach(snapshot -> ids.add(snapshot.snapshotId()));
    return ids;
  }

  public static Path write(Path file) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.writeString(file, "stray");
  }
}
