package io.sinter.snapshot;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * A Flink job that still writes equality deletes in a partition spec that is no longer the current
 * one. Its sink keeps the spec with which it started, and those deletes would miss any row that has
 * been moved. Even an idle sink commits now and then, so one that has not for long is taken to have
 * stopped. So is one whose last commit is older than another job's first.
 */
@Internal
public record OldSpecWriter(String jobId, int specId, Instant until) {

  /** By spec. The deletes of an unpartitioned spec reach every row, so it has none. */
  public static Map<Integer, OldSpecWriter> find(
      TableView table, Snapshot head, Duration silence, Instant now) {
    Map<String, List<Snapshot>> byJob = new HashMap<>();
    for (Snapshot snapshot :
        SnapshotUtil.ancestorsOf(head.snapshotId(), table.metadata()::snapshot)) {
      String job = Snapshots.summary(snapshot).get("flink.job-id");
      if (job != null) {
        byJob.computeIfAbsent(job, first -> new ArrayList<>()).add(snapshot);
      }
    }
    long latestStart =
        byJob.values().stream()
            .mapToLong(commits -> commits.get(commits.size() - 1).sequenceNumber())
            .max()
            .orElse(0);
    Map<Integer, OldSpecWriter> writers = new TreeMap<>();
    byJob.forEach(
        (job, commits) -> {
          Instant until = Instant.ofEpochMilli(commits.get(0).timestampMillis()).plus(silence);
          if (!silence.isZero()
              && now.isBefore(until)
              && commits.get(0).sequenceNumber() >= latestStart) {
            specsOfLastDeletes(table, commits)
                .filter(
                    id -> id != table.metadata().defaultSpecId() && table.spec(id).isPartitioned())
                .forEach(id -> writers.put(id, new OldSpecWriter(job, id, until)));
          }
        });
    return writers;
  }

  private static IntStream specsOfLastDeletes(TableView table, List<Snapshot> newestFirst) {
    return newestFirst.stream()
        .filter(
            each -> Snapshots.summary(each).containsKey(SnapshotSummary.ADD_EQ_DELETE_FILES_PROP))
        .limit(1)
        .flatMapToInt(
            snapshot ->
                ManifestCache.list(table, snapshot).stream()
                    .filter(manifest -> manifest.content() == ManifestContent.DELETES)
                    .filter(
                        manifest ->
                            manifest.hasAddedFiles()
                                && Objects.equals(manifest.snapshotId(), snapshot.snapshotId()))
                    .mapToInt(ManifestFile::partitionSpecId));
  }

  public String describe() {
    return ("Flink job %s still writes equality deletes in partition spec %d, which would miss rows"
            + " that have moved. Stop it, and then wait until %s or set old-spec-wait to 0")
        .formatted(
            StringUtils.abbreviate(jobId, 80), specId, until.truncatedTo(ChronoUnit.SECONDS));
  }
}
