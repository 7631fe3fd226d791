package io.sinter.report;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.Internal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a table says of Sinter's work on it. The page and {@code --json} both show this, so the
 * names are a published format. Times are milliseconds since the epoch.
 *
 * @param state as {@code status} names it, like {@code reason} and {@code sinceMs}
 * @param alerts what needs a person, most urgent first
 * @param notes what the report could not look at, or left out
 * @param before the oldest retained snapshot that one of {@code commits} started from
 * @param commits Sinter's newest snapshots on the branch, newest first
 * @param history the branch's newest snapshots, oldest first
 */
@Internal
public record ReportData(
    String table,
    String branch,
    int formatVersion,
    long generatedAtMs,
    String state,
    String reason,
    @Nullable Long sinceMs,
    List<String> alerts,
    List<String> notes,
    @Nullable JsonNode lastRequest,
    @Nullable Inventory before,
    @Nullable Inventory now,
    List<Point> history,
    List<Score> scores,
    List<String> deferred,
    Budget budget,
    List<Commit> commits,
    List<Reading> readings,
    Retained retained) {

  /** The live files of a snapshot. */
  public record Inventory(long snapshotId, long timeMs, Counts total, List<Part> partitions) {}

  /** The live files of a partition. */
  public record Part(String partition, Counts counts) {}

  /** Position delete files include deletion vectors. */
  public record Counts(
      int dataFiles,
      long dataBytes,
      int positionDeleteFiles,
      int equalityDeleteFiles,
      long deleteBytes) {
    static final Counts NONE = new Counts(0, 0, 0, 0, 0);

    int deleteFiles() {
      return positionDeleteFiles + equalityDeleteFiles;
    }

    Counts plus(Counts other) {
      return new Counts(
          dataFiles + other.dataFiles,
          dataBytes + other.dataBytes,
          positionDeleteFiles + other.positionDeleteFiles,
          equalityDeleteFiles + other.equalityDeleteFiles,
          deleteBytes + other.deleteBytes);
    }
  }

  /** The totals in one snapshot's summary. */
  public record Point(
      long sequenceNumber, long timeMs, long dataFiles, long deleteFiles, boolean bySinter) {}

  /** A partition that is due now. Costs are bytes, with a charge for each file opened. */
  public record Score(
      String partition,
      double score,
      double reads,
      long readCostNow,
      long readCostAfter,
      long workBytes) {}

  /** Bytes written on each UTC day that a receipt covers, oldest first and ending today. */
  public record Budget(@Nullable Long dailyBytes, long spentTodayBytes, List<Day> days) {}

  /** One UTC day, as {@code 2030-01-31}. */
  public record Day(String day, long bytes) {}

  /** One of Sinter's snapshots. The trace says why each earlier attempt did not land. */
  public record Commit(
      long snapshotId,
      long sequenceNumber,
      long timeMs,
      String strategy,
      long sourceSequenceNumber,
      String partition,
      double score,
      List<String> trace,
      long rebasedRows,
      long liveRows,
      long deadRows,
      String gateDigest,
      long bytesRead,
      long bytesWritten,
      long dataFilesRemoved,
      long dataFilesAdded,
      long deleteFilesRemoved,
      long deleteFilesAdded) {}

  /**
   * A snapshot as Iceberg's own reader sees it.
   *
   * @param roles why it was read, such as "current"
   * @param rows null if it was not read, and then {@code skipped} says why
   */
  public record Reading(
      long snapshotId,
      long sequenceNumber,
      List<String> roles,
      @Nullable Rows rows,
      @Nullable ScanTime scanTime,
      @Nullable String skipped) {
    static final String CURRENT = "current";
    static final String BEFORE_RUN = "before the last run";
    static final String AFTER_RUN = "after the last run";
  }

  /** The digest covers every column, ignores order and counts duplicates. */
  public record Rows(long count, String digest) {}

  /** Nearest-rank percentiles of whole scans on one thread. */
  public record ScanTime(int runs, double p50Ms, double p95Ms) {}

  /**
   * Files that have left the branch's head, and that older snapshots still refer to.
   *
   * @param largest the largest of those files
   */
  public record Retained(
      int files,
      long bytes,
      long bytesReplacedBySinter,
      List<Holder> holders,
      List<HeldFile> largest) {}

  /**
   * A snapshot, the tags and branches that point at it, and the retained files that it needs.
   *
   * @param keptFor the streaming writers and statistics for which a vacuum keeps it
   */
  public record Holder(
      long snapshotId,
      long sequenceNumber,
      long timeMs,
      List<String> refs,
      List<String> keptFor,
      int files,
      long bytes) {}

  /**
   * A retained file.
   *
   * @param replacedBy Sinter's snapshot that removed it, if one of the listed commits did
   * @param refs the tags and branches that hold it
   */
  public record HeldFile(
      String location,
      long bytes,
      @Nullable Long replacedBy,
      int snapshots,
      long newestSnapshotId,
      List<String> refs) {}
}
