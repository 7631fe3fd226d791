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

/** The caches and the sources of time that stages use, so that a simulation can bring its own. */
@Internal
public record StageServices(
    ManifestCache manifests, ReadTraffic traffic, InstantSource clock, Backoff backoff) {
  /** For all stages in this process, which thus read each manifest once between them. */
  public static final StageServices SHARED =
      new StageServices(
          new ManifestCache(IoParallelism.DEFAULT),
          new ReadTraffic(),
          InstantSource.system(),
          Backoff.JITTERED);

  UpkeepTarget target(TableHandle table, JobSettings settings) {
    return new UpkeepTarget(table, manifests, clock, backoff).with(settings);
  }
}
