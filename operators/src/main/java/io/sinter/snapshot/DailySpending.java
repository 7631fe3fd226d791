package io.sinter.snapshot;

import io.sinter.Internal;
import java.io.Serializable;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;

/** The bytes of data and delete files written to a table on one UTC day. */
@Internal
public record DailySpending(LocalDate day, long bytes) implements Serializable {
  public static final DailySpending NONE = new DailySpending(LocalDate.EPOCH, 0);

  /** What counts at the given time: nothing, once the day is over. */
  public DailySpending at(Instant now) {
    LocalDate today = LocalDate.ofInstant(now, ZoneOffset.UTC);
    return today.isAfter(day) ? new DailySpending(today, 0) : this;
  }

  public DailySpending plus(long more) {
    return new DailySpending(day, bytes + more);
  }

  /** Two records of one running total: the later or the higher is the truth. */
  public DailySpending max(DailySpending other) {
    int order = day.compareTo(other.day);
    return order > 0 || (order == 0 && bytes >= other.bytes) ? this : other;
  }
}
