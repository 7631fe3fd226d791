package io.sinter.snapshot;

import io.sinter.Internal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.Snapshot;

/**
 * What a snapshot's summary says about the work behind it. The keys are a stored format: add to
 * them, and never change one.
 *
 * @param token the plan's id, a dot, and the commit's number within the plan
 * @param strategy the kinds of its tasks, separated by commas
 * @param digest the gate's digests of those tasks, combined, in hexadecimal
 * @param rows live rows in the tasks' inputs
 * @param deadRows deleted rows in the tasks' inputs
 * @param trace why each earlier attempt did not land
 * @param partition the partition with the highest score; empty if the table has none
 * @param spent written to the table that day, up to and including this commit
 */
@Internal
public record Receipt(
    String token,
    String strategy,
    long sourceSnapshotId,
    long sourceSequenceNumber,
    String digest,
    long rows,
    long deadRows,
    List<String> trace,
    long rebasedRows,
    long bytesRead,
    long bytesWritten,
    String partition,
    double score,
    DailySpending spent) {
  /** In place of a receipt, an upkeep snapshot names its operation under this key. */
  public static final String OPERATION = "sinter.operation";

  /** The strategy of a snapshot on the branch that {@code publish-to} names. */
  public static final String PUBLISH = "publish";

  private static final String PREFIX = "sinter.";

  public Receipt {
    trace = List.copyOf(trace);
  }

  public boolean isOf(String planId) {
    return planId().equals(planId);
  }

  public String planId() {
    return StringUtils.substringBeforeLast(token, ".");
  }

  /** Empty unless the snapshot is a publication. */
  public static Optional<Receipt> ofPublication(Snapshot snapshot) {
    return of(snapshot).filter(Receipt::isPublication);
  }

  public boolean isPublication() {
    return strategy.equals(PUBLISH);
  }

  public int attempts() {
    return trace.size() + 1;
  }

  public Map<String, String> toSummary() {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("token", token);
    fields.put("strategy", strategy);
    fields.put("source-snapshot-id", sourceSnapshotId);
    fields.put("source-sequence-number", sourceSequenceNumber);
    fields.put("digest", digest);
    fields.put("rows", rows);
    fields.put("dead-rows", deadRows);
    fields.put("attempts", attempts());
    fields.put("trace", String.join(",", trace));
    fields.put("rebased-rows", rebasedRows);
    fields.put("bytes-read", bytesRead);
    fields.put("bytes-written", bytesWritten);
    fields.put("partition", partition);
    fields.put("score", (float) score);
    fields.put("day", spent.day());
    fields.put("day-bytes", spent.bytes());
    Map<String, String> summary = new LinkedHashMap<>();
    fields.forEach((key, value) -> summary.put(PREFIX + key, value.toString()));
    return summary;
  }

  /** Empty if Sinter did not make the snapshot. A missing field reads as zero or empty. */
  public static Optional<Receipt> of(Snapshot snapshot) {
    Map<String, String> summary = snapshot.summary();
    if (summary == null || !summary.containsKey(PREFIX + "token")) {
      return Optional.empty();
    }
    String trace = text(summary, "trace");
    return Optional.of(
        new Receipt(
            text(summary, "token"),
            text(summary, "strategy"),
            number(summary, "source-snapshot-id"),
            number(summary, "source-sequence-number"),
            text(summary, "digest"),
            number(summary, "rows"),
            number(summary, "dead-rows"),
            trace.isEmpty() ? List.of() : List.of(trace.split(",", -1)),
            number(summary, "rebased-rows"),
            number(summary, "bytes-read"),
            number(summary, "bytes-written"),
            text(summary, "partition"),
            NumberUtils.toDouble(text(summary, "score")),
            spending(summary)));
  }

  private static DailySpending spending(Map<String, String> summary) {
    try {
      return new DailySpending(LocalDate.parse(text(summary, "day")), number(summary, "day-bytes"));
    } catch (DateTimeException missing) {
      return DailySpending.NONE;
    }
  }

  private static String text(Map<String, String> summary, String key) {
    return summary.getOrDefault(PREFIX + key, "");
  }

  private static long number(Map<String, String> summary, String key) {
    return NumberUtils.toLong(text(summary, key));
  }
}
