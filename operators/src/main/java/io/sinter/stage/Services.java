package io.sinter.stage;

import io.sinter.Internal;
import io.sinter.commit.Backoff;
import io.sinter.table.Manifests;
import io.sinter.table.Overlap;
import io.sinter.table.ReadTraffic;
import io.sinter.table.TableHandle;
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
