package io.sinter.text;

import io.sinter.Internal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;

/** Reads the times that users type. */
@Internal
public final class TimeParser {
  private TimeParser() {}

  /**
   * A date, or a date and time, in UTC unless it has an offset.
   *
   * @throws java.time.DateTimeException if it is neither
   */
  public static Instant parse(String text) {
    String iso =
        text.toUpperCase(Locale.ROOT)
            .replaceFirst("\\s*UTC$", "Z")
            .replaceFirst("\\s+", "T")
            .replace(" ", "");
    if (!iso.contains("T")) {
      return LocalDate.parse(iso).atStartOfDay().toInstant(ZoneOffset.UTC);
    }
    TemporalAccessor time =
        DateTimeFormatter.ISO_DATE_TIME.parseBest(iso, OffsetDateTime::from, LocalDateTime::from);
    return time instanceof LocalDateTime local
        ? local.toInstant(ZoneOffset.UTC)
        : Instant.from(time);
  }
}
