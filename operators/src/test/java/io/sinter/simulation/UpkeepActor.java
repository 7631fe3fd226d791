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
  private final SimulationState state;
  private final UpkeepTarget target;

  UpkeepActor(SimulationState state) {
    this.state = state;
    this.target =
        new UpkeepTarget(
            new TableHandle(SimulationState.TABLE, state.catalog()::connect),
            state.manifests(),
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
    assertThat(state.metadata().snapshots())
        .hasSizeLessThanOrEqualTo(state.metadata().refs().size());
    state.count("files vacuumed", result.deletedFiles());
    state.count("orphans vacuumed", result.orphanFiles());
  }

  void restore() {
    if (state.branch().equals(SnapshotRef.MAIN_BRANCH)) {
      long wanted = state.choices().pick(state.metadata().snapshots()).snapshotId();
      state.note("  to snapshot %d", wanted);
      Restore.run(target, String.valueOf(wanted), null, false);
      assertThat(state.head().snapshotId()).isEqualTo(wanted);
      state.count("restores");
    }
  }

  void rewriteManifests() {
    state.count("checkpoints", new ManifestRewrite(target).run().snapshotId() == null ? 0 : 1);
  }
}
