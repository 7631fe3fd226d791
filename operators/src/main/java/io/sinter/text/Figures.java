package io.sinter.text;

import io.sinter.Internal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;

/**
 * Writes numbers and times as messages, commands and the report show them, whatever the machine's
 * locale and zone.
 */
@Internal
public final class Figures {
  private static final int MAX_LINES = 50;
  private static final String[] UNITS = {"B", "KB", "MB", "GB", "TB", "PB", "EB"};
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private Figures() {}

  /** In powers of 1024, as the options are. */
  public static String bytes(long bytes) {
    int unit = bytes < 1024 ? 0 : (63 - Long.numberOfLeadingZeros(bytes)) / 10;
    return decimal(bytes / Math.pow(1024, unit)) + " " + UNITS[unit];
  }

  public static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  public static String count(long count, String noun) {
    return count(count) + " " + noun + (count == 1 ? "" : "s");
  }

  public static String decimal(double value) {
    int places = value >= 100 || value == Math.rint(value) ? 0 : value >= 1 ? 1 : 3;
    return String.format(Locale.ROOT, "%,." + places + "f", value);
  }

  public static String time(long millis) {
    return TIME.format(Instant.ofEpochMilli(millis));
  }

  public static String age(long millis) {
    Duration age = Duration.ofMillis(Math.max(0, millis));
    if (age.toHours() >= 48) {
      return count(age.toDays(), "day");
    }
    return age.toMinutes() >= 120
        ? count(age.toHours(), "hour")
        : age.toMinutes() >= 2
            ? count(age.toMinutes(), "minute")
            : count(age.toSeconds(), "second");
  }

  public static String partition(String path) {
    return path.isEmpty() ? "(whole table)" : path;
  }

  /** Indented lines to append to a sentence. */
  public static String lines(List<String> items) {
    StringBuilder text = new StringBuilder();
    items.stream().limit(MAX_LINES).forEach(item -> text.append("\n  ").append(item));
    if (items.size() > MAX_LINES) {
      text.append("\n  and ").append(items.size() - MAX_LINES).append(" more");
    }
    return text.toString();
  }
}
