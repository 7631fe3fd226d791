package io.sinter.report;

import io.sinter.report.ReportData.Reading;
import io.sinter.report.ReportData.Rows;
import java.util.List;
import java.util.Optional;

/** Whether Iceberg's reader returned the same rows on both sides of Sinter's last run. */
enum RowComparison {
  SAME,
  DIFFERENT,
  NOT_COMPARED;

  static RowComparison of(List<Reading> readings) {
    Optional<Rows> before = rows(readings, Reading.BEFORE_RUN);
    Optional<Rows> after = rows(readings, Reading.AFTER_RUN);
    if (before.isEmpty() || after.isEmpty()) {
      return NOT_COMPARED;
    }
    return before.equals(after) ? SAME : DIFFERENT;
  }

  private static Optional<Rows> rows(List<Reading> readings, String role) {
    return readings.stream()
        .filter(each -> each.roles().contains(role))
        .findAny()
        .map(Reading::rows);
  }
}
