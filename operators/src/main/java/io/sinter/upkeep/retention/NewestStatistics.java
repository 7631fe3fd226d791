package io.sinter.upkeep.retention;

import io.sinter.snapshot.Receipt;
import io.sinter.snapshot.Snapshots;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.puffin.StandardBlobTypes;
import org.apache.iceberg.types.TypeUtil;

/**
 * Keeps the newest statistics of a branch or tag where a planner finds them: at the head, or on the
 * unbroken history behind it. It does no I/O.
 *
 * <p>Sketches of distinct values are estimates about rows, so they move to a snapshot that stays,
 * and hold no history. Anything else may be about files: Iceberg adds later commits to the counts
 * in partition statistics, which would be wrong for good if they were moved past one. These stay on
 * their snapshot, and hold the history since.
 *
 * <p>Neither happens once a row was removed or a column dropped, since the statistics and their
 * snapshot would keep what someone may want erased.
 */
final class NewestStatistics {
  private final TableMetadata table;
  private final List<Snapshot> history;

  /** How many snapshots stay, from the head to the first gap. */
  private final int unbroken;

  /** The history is newest first, and its head is among those kept. */
  NewestStatistics(TableMetadata table, List<Snapshot> history, Set<Long> kept) {
    this.table = table;
    this.history = history;
    this.unbroken =
        (int) history.stream().takeWhile(each -> kept.contains(each.snapshotId())).count();
  }

  /** Statistics from before the cutoff hold history only if mere compactions followed them. */
  List<HistoryHold> holds(Instant cutoff) {
    List<HistoryHold> holds = new ArrayList<>();
    cutOff(table.statisticsFiles(), StatisticsFile::snapshotId)
        .filter(index -> !isSketches(tableStatistics(index)))
        .flatMap(index -> hold("table statistics", index, cutoff))
        .ifPresent(holds::add);
    cutOff(table.partitionStatisticsFiles(), PartitionStatisticsFile::snapshotId)
        .flatMap(index -> hold("partition statistics", index, cutoff))
        .ifPresent(holds::add);
    return holds;
  }

  /** The entry to add to the table. Its blobs still name the snapshot that they were made from. */
  Optional<StatisticsFile> moved() {
    return cutOff(table.statisticsFiles(), StatisticsFile::snapshotId)
        .map(this::tableStatistics)
        .filter(NewestStatistics::isSketches)
        .map(
            file ->
                new GenericStatisticsFile(
                    moveTarget().snapshotId(),
                    file.path(),
                    file.fileSizeInBytes(),
                    file.fileFooterSizeInBytes(),
                    file.blobMetadata()));
  }

  /** The newest snapshot with the rows of the oldest that stays. Spark looks only at the head. */
  private Snapshot moveTarget() {
    int index = unbroken - 1;
    while (index > 0 && changesNoRow(history.get(index - 1))) {
      index--;
    }
    return history.get(index);
  }

  /** Where in the history the newest of these is, if it is about to be lost and may be saved. */
  private <F> Optional<Integer> cutOff(List<F> files, ToLongFunction<F> snapshotId) {
    Set<Long> analysed = files.stream().map(snapshotId::applyAsLong).collect(Collectors.toSet());
    int index =
        (int) history.stream().takeWhile(each -> !analysed.contains(each.snapshotId())).count();
    return index >= unbroken
            && index < history.size()
            && since(index).stream().allMatch(NewestStatistics::removesNoRow)
            && !lostColumnSince(history.get(index))
        ? Optional.of(index)
        : Optional.empty();
  }

  /** The commits that lead from a snapshot to the oldest that stays. */
  private List<Snapshot> since(int index) {
    return history.subList(unbroken - 1, index);
  }

  private Optional<HistoryHold> hold(String kind, int index, Instant cutoff) {
    Snapshot analysed = history.get(index);
    boolean hasDeletedRows =
        !Snapshots.summary(analysed)
            .getOrDefault(SnapshotSummary.TOTAL_DELETE_FILES_PROP, "0")
            .equals("0");
    // Then the history does not grow, and has no value that the head lacks. A purge ends with a
    // rewrite of the manifests that still have the bounds of removed files.
    boolean isAtRest =
        since(index).stream().allMatch(each -> changesNoRow(each) && !isUpkeep(each))
            && !everLostColumn();
    if (hasDeletedRows || (!isAtRest && analysed.timestampMillis() < cutoff.toEpochMilli())) {
      return Optional.empty();
    }
    return Optional.of(
        new HistoryHold(
            "the newest " + kind,
            "which has the newest " + kind + ". Compute them again to free it",
            history.subList(0, index + 1)));
  }

  private StatisticsFile tableStatistics(int index) {
    return table.statisticsFiles().stream()
        .filter(file -> file.snapshotId() == history.get(index).snapshotId())
        .findFirst()
        .orElseThrow();
  }

  private static boolean isSketches(StatisticsFile file) {
    return file.blobMetadata().stream()
        .allMatch(blob -> blob.type().equals(StandardBlobTypes.APACHE_DATASKETCHES_THETA_V1));
  }

  /** Sinter commits a conversion of equality deletes as a {@code delete}. */
  private static boolean changesNoRow(Snapshot snapshot) {
    return DataOperations.REPLACE.equals(snapshot.operation()) || Receipt.of(snapshot).isPresent();
  }

  private static boolean isUpkeep(Snapshot snapshot) {
    return Snapshots.summary(snapshot).containsKey(Receipt.OPERATION);
  }

  private static boolean removesNoRow(Snapshot snapshot) {
    return changesNoRow(snapshot) || DataOperations.APPEND.equals(snapshot.operation());
  }

  private boolean lostColumnSince(Snapshot snapshot) {
    Schema then = snapshot.schemaId() == null ? null : table.schemasById().get(snapshot.schemaId());
    return then == null ? everLostColumn() : !ids(table.schema()).containsAll(ids(then));
  }

  /** Ids are handed out in turn. */
  private boolean everLostColumn() {
    return ids(table.schema()).stream().filter(id -> id > 0).count() < table.lastColumnId();
  }

  private static Set<Integer> ids(Schema schema) {
    return TypeUtil.indexById(schema.asStruct()).keySet();
  }
}
