package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableHandle;
import io.sinter.io.IoParallelism;
import io.sinter.options.JobSettings;
import io.sinter.snapshot.ManifestCache;
import io.sinter.traffic.ReadTraffic;
import io.sinter.upkeep.UpkeepTarget;
import java.time.InstantSource;
import java.util.concurrent.Semaphore;

/**
 * The caches, limits and sources of time that stages share, so that a simulation can bring its own.
 *
 * @param upkeepPermits one for each table whose scheduled upkeep may run at once. That takes memory
 *     by the size of the table, and at a job's start all tables are due
 */
@Internal
public record StageServices(
    ManifestCache manifests,
    ReadTraffic traffic,
    InstantSource clock,
    Backoff backoff,
    Semaphore upkeepPermits) {
  /** For all stages in this process, which thus read each manifest once between them. */
  public static final StageServices SHARED =
      new StageServices(
          new ManifestCache(IoParallelism.DEFAULT),
          new ReadTraffic(),
          InstantSource.system(),
          Backoff.JITTERED);

  public StageServices(
      ManifestCache manifests, ReadTraffic traffic, InstantSource clock, Backoff backoff) {
    this(manifests, traffic, clock, backoff, new Semaphore(2));
  }

  UpkeepTarget target(TableHandle table, JobSettings settings) {
    return new UpkeepTarget(table, manifests, clock, backoff).with(settings);
  }
}
