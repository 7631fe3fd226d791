package io.sinter.upkeep.manifests;

import io.sinter.delta.log.CheckpointWriter;
import io.sinter.delta.log.KernelLog;
import io.sinter.delta.replay.DeltaVersion;
import io.sinter.upkeep.UpkeepTarget;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** What {@code checkpoint} means on a Delta table: a checkpoint of its log, at the head. */
final class LogCheckpoint {
  private LogCheckpoint() {}

  static ManifestRewrite.Result run(UpkeepTarget target, DeltaVersion table, boolean dryRun) {
    CheckpointWriter.checkSupported(table.log(), table.definition());
    KernelLog log = new KernelLog(table.log());
    boolean due = !log.checkpointOf(table.version()).equals(Optional.of(table.version()));
    if (due && !dryRun) {
      Instant cutoff = target.clock().instant().minus(table.definition().tombstoneRetention());
      CheckpointWriter.write(table.log(), log.stateAt(table.version()), cutoff);
    }
    return new ManifestRewrite.Result(
        target.name(),
        dryRun,
        null,
        List.of(),
        List.of(),
        new ManifestRewrite.Checkpoint(table.version(), due));
  }
}
