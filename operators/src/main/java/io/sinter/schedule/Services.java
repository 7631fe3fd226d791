package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableHandle;
import io.sinter.io.Overlap;
import io.sinter.snapshot.Manifests;
import io.sinter.traffic.ReadTraffic;
import io.sinter.upkeep.Target;
import java.time.InstantSource;

/** The caches and the sources of time that stages use, so that a simulation can bring its own. */
@Internal
public record Services(
    Manifests manifests, ReadTraffic traffic, InstantSource clock, Backoff backoff) {
  /** For all stages in this process, which thus read each manifest once between them. */
  public static final Services SHARED =
      new Services(
          new Manifests(Overlap.DEFAULT),
          new ReadTraffic(),
          InstantSource.system(),
          Backoff.JITTERED);

  Target target(TableHandle table) {
    return new Target(table, manifests, clock, backoff);
  }
}
