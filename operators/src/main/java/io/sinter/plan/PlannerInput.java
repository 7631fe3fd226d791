package io.sinter.plan;

import io.sinter.Internal;
import io.sinter.options.TablePolicy;
import io.sinter.plan.layout.SortedRuns;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.Partition;
import io.sinter.task.PartitionPath;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/**
 * All that the planner knows.
 *
 * @param tidy what the table has besides those files
 * @param reads how often the partition of a file is read, relative to the others
 * @param budgetBytes what may still be written today
 * @param convertFrom equality deletes wait until then, so that converting them leaves time for
 *     other work
 * @param waitingSince since when each partition has been put off, with none of its work done
 */
@Internal
public record PlannerInput(
    LiveFiles files,
    Map<Partition, TidyFiles> tidy,
    SortedRuns layout,
    int formatVersion,
    TablePolicy policy,
    PlanScope scope,
    SetAsideExclusions exclusions,
    CommitTimeline timeline,
    ToDoubleFunction<DataFile> reads,
    long budgetBytes,
    Instant convertFrom,
    Map<PartitionPath, Instant> waitingSince,
    Instant now) {

  /** A purge resolves even a delete that must stay, to learn which files have deleted rows. */
  boolean isWorthResolving(DeleteFile delete) {
    return scope.purge() || !exclusions.pins(delete);
  }

  /** The next midnight in UTC. */
  Instant budgetRenewal() {
    return now.truncatedTo(ChronoUnit.DAYS).plus(1, ChronoUnit.DAYS);
  }

  String partitionPath(DataFile file) {
    return Objects.requireNonNull(files.specs().get(file.specId()))
        .partitionToPath(file.partition());
  }
}
