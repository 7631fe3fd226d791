package io.sinter.cli.commands.upkeep;

import io.sinter.Internal;
import io.sinter.cli.config.CommandContext;
import io.sinter.upkeep.vacuum.SnapshotExpiry;
import io.sinter.upkeep.vacuum.Vacuum;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "vacuum",
    description = "Expire old snapshots, and delete the files that nothing needs.")
@Internal
public final class VacuumCommand extends UpkeepCommand {
  @Option(
      names = "--retain-hours",
      paramLabel = "N",
      description =
          "The history to keep. Default: 168, or the table's own maximum snapshot age if longer.")
  @Nullable Double retainHours;

  @Option(
      names = "--retain-writer-hours",
      paramLabel = "N",
      description =
          "How long a stopped Flink, Kafka Connect or Spark stream stays restorable. Default: 720.")
  @Nullable Double writerHours;

  @Option(
      names = "--no-orphans",
      description = "Do not look for files that no snapshot ever listed.")
  boolean noOrphans;

  @Option(
      names = "--max-deletes",
      paramLabel = "N",
      description = "Refuse to delete more files than this. Default: ${DEFAULT-VALUE}.")
  long maxDeletes = Vacuum.MAX_DELETES;

  @Option(
      names = "--force",
      description = "Allow a retention that endangers running readers and writers.")
  boolean force;

  @Override
  public int run(CommandContext context) {
    Vacuum.Options limits =
        new Vacuum.Options(
            retainHours == null ? null : Vacuum.hours(retainHours),
            writerHours == null ? SnapshotExpiry.WRITER_RETENTION : Vacuum.hours(writerHours),
            !noOrphans,
            maxDeletes,
            force,
            dryRun);
    return print(Vacuum.run(target(context), limits), context.commandOutput());
  }
}
