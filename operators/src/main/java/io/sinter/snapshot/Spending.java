package io.sinter.snapshot;

import io.sinter.Internal;
import java.io.Serializable;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;

/** The bytes of data and delete files written to a table on one UTC day. */
@Internal
public record Spending(LocalDate day, long bytes) implements Serializable {
  public static final Spending NONE = new Spending(LocalDate.EPOCH, 0);

  /** What counts at the given time: nothing, once the day is over. */
  public Spending at(Instant now) {
    LocalDate today = LocalDate.ofInstant(now, ZoneOffset.UTC);
    return today.isAfter(day) ? new Spending(today, 0) : this;
  }

  public Spending plus(long more) {
    return new Spending(day, bytes + more);
  }

  /** Two records of one running total: the later or the higher is the truth. */
  public Spending max(Spending other) {
    int order = day.compareTo(other.day);
    return order > 0 || (order == 0 && bytes >= other.bytes) ? this : other;
  }
}
