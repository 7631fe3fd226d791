package io.sinter.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableHandle;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.manifests.ManifestRewrite;
import io.sinter.upkeep.restore.Restore;
import io.sinter.upkeep.vacuum.Vacuum;
import java.time.Duration;
import java.time.InstantSource;
import org.apache.iceberg.SnapshotRef;

/** Someone who runs Sinter's own vacuum, restore and checkpoint while its jobs are at work. */
final class UpkeepActor {
  private final SimulationState world;
  private final UpkeepTarget target;

  UpkeepActor(SimulationState world) {
    this.world = world;
    this.target =
        new UpkeepTarget(
            new TableHandle(SimulationState.TABLE, world.catalog()::connect),
            world.manifests(),
            InstantSource.offset(InstantSource.system(), Duration.ofMinutes(1)),
            Backoff.NONE);
  }

  /** Forced, and keeping no history. Its user has stopped other engines, but not Sinter. */
  void vacuum(boolean neighboursAreIdle) {
    Vacuum.Result result =
        Vacuum.run(
            target,
            new Vacuum.Options(
                Duration.ZERO, Duration.ZERO, neighboursAreIdle, Vacuum.MAX_DELETES, true, false));
    assertThat(world.metadata().snapshots())
        .hasSizeLessThanOrEqualTo(world.metadata().refs().size());
    world.count("files vacuumed", result.deletedFiles());
    world.count("orphans vacuumed", result.orphanFiles());
  }

  void restore() {
    if (world.branch().equals(SnapshotRef.MAIN_BRANCH)) {
      long wanted = world.dice().pick(world.metadata().snapshots()).snapshotId();
      world.note("  to snapshot %d", wanted);
      Restore.run(target, String.valueOf(wanted), null, false);
      assertThat(world.head().snapshotId()).isEqualTo(wanted);
      world.count("restores");
    }
  }

  void checkpoint() {
    world.count("checkpoints", new ManifestRewrite(target).run().snapshotId() == null ? 0 : 1);
  }
}
