package io.sinter.options;

import io.sinter.error.SinterException;
import io.sinter.table.DeclaredOptions;
import io.sinter.table.SinterOptions;
import io.sinter.text.SpellingSuggestions;
import io.sinter.text.TimeParser;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.util.TimeUtils;

/** Turns an option's text into its value, or into a message that says what is expected. */
final class OptionParser {
  private static final int MAX_LENGTH = 4096;
  private static final Duration MAX_DURATION = Duration.ofDays(36_500);
  private static final Pattern SIZE = Pattern.compile("(\\d+(?:\\.\\d{1,2})?)\\s*([a-z]*)");
  private static final Pattern Z_ORDER = Pattern.compile("(?i)z-?order\\s*+\\(([^()]++)\\)");
  private static final Map<String, ConfigOption<?>> BY_KEY =
      DeclaredOptions.all().stream()
          .collect(Collectors.toMap(ConfigOption::key, Function.identity()));
  private static final Map<ConfigOption<?>, List<String>> CHOICES =
      Map.of(
          SinterOptions.STRATEGY,
          List.of("auto", "rewrite-data", "rewrite-deletes"),
          SinterOptions.PUBLISH_DELETES,
          List.of("positions", "none"),
          SinterOptions.REWRITE_JOB_ORDER,
          List.of("none", "bytes-asc", "bytes-desc", "files-asc", "files-desc"));

  private static final List<ConfigOption<?>> RETENTIONS =
      List.of(SinterOptions.VACUUM_RETENTION, SinterOptions.VACUUM_WRITER_RETENTION);

  private static final List<ConfigOption<?>> POSITIVE =
      List.of(SinterOptions.POLL_INTERVAL, SinterOptions.TAG_RETENTION);
  private static final List<ConfigOption<?>> MAY_BE_ZERO =
      List.of(SinterOptions.DAILY_BUDGET, SinterOptions.KEY_CACHE_SIZE);

  private OptionParser() {}

  /**
   * The value, of its option's type.
   *
   * @param prefix how keys begin where the user wrote this one
   */
  static Object parse(String prefix, String key, String text) {
    ConfigOption<?> option = BY_KEY.get(key);
    if (option == null) {
      throw SinterException.badInput(
          "Unknown option '%s%s'. Did you mean '%s%s'?"
              .formatted(
                  prefix, brief(key), prefix, SpellingSuggestions.nearest(key, BY_KEY.keySet())));
    }
    try {
      require(text.length() <= MAX_LENGTH && !text.isBlank());
      return convert(option, text.strip());
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw SinterException.badInput(
          "Invalid value '%s' for option '%s%s': expected %s"
              .formatted(brief(text), prefix, key, expected(option)));
    }
  }

  private static String brief(String text) {
    return StringUtils.abbreviate(text, 80);
  }

  private static Object convert(ConfigOption<?> option, String text) {
    if (CHOICES.containsKey(option)) {
      String choice = text.toLowerCase(Locale.ROOT).replace('_', '-');
      require(CHOICES.get(option).contains(choice));
      return choice;
    } else if (option.equals(SinterOptions.PAUSE_UNTIL)) {
      return TimeParser.parse(text);
    } else if (option.equals(SinterOptions.CLUSTER_BY)) {
      require(zOrderColumns(text).stream().noneMatch(String::isEmpty));
      return text;
    } else if (DeclaredOptions.type(option) == MemorySize.class) {
      long bytes = bytes(text);
      require(bytes > 0 || MAY_BE_ZERO.contains(option));
      return new MemorySize(bytes);
    }
    Object value = Configuration.fromMap(Map.of(option.key(), text)).get(option);
    if (value instanceof Integer number) {
      require(number >= 1);
    } else if (value instanceof Double ratio) {
      require(ratio > 0 && ratio <= 1);
    } else if (value instanceof Duration duration) {
      checkDuration(option, text, duration);
    }
    return value;
  }

  private static void checkDuration(ConfigOption<?> option, String text, Duration duration) {
    // Flink would take a bare number for milliseconds, which few who type "30" mean.
    require(duration.isZero() || !StringUtils.isNumeric(text));
    require(duration.compareTo(MAX_DURATION) <= 0);
    require(duration.toDays() >= 1 || !RETENTIONS.contains(option));
    require(duration.toMillis() > 0 || !POSITIVE.contains(option));
    // Flink reads "6m" as minutes, and whoever meant months would lose the table's rows.
    require(!option.equals(SinterOptions.ROW_TTL) || !text.matches("(?i)[\\d\\s]++m"));
  }

  /** Those that a value of cluster-by names, each of which may be in backticks. */
  static List<String> zOrderColumns(String text) {
    if (text.equalsIgnoreCase("none")) {
      return List.of();
    }
    Matcher columns = Z_ORDER.matcher(text);
    require(columns.matches());
    return Arrays.stream(columns.group(1).split(",", -1))
        .map(name -> name.replace('\u00a0', ' ').strip().replace("`", ""))
        .toList();
  }

  /** Flink's units, and also fractions and the spelling "GiB". */
  private static long bytes(String text) {
    Matcher size = SIZE.matcher(text.toLowerCase(Locale.ROOT));
    require(size.matches());
    long unit = MemorySize.parseBytes("1" + size.group(2).replaceFirst("^([kmgt])ib$", "$1b"));
    require(unit > 1 || !size.group(1).contains("."));
    return new BigDecimal(size.group(1))
        .multiply(BigDecimal.valueOf(unit))
        .toBigInteger()
        .longValueExact();
  }

  /** A value as a user would write it. */
  static String format(Object value) {
    return value instanceof Duration duration
        ? (duration.isZero() ? "0" : TimeUtils.formatWithHighestUnit(duration))
        : value.toString();
  }

  /** What the option takes, in the words of error messages and of the reference. */
  static String expected(ConfigOption<?> option) {
    Class<?> type = DeclaredOptions.type(option);
    if (CHOICES.containsKey(option)) {
      return "one of " + String.join(", ", CHOICES.get(option));
    } else if (option.equals(SinterOptions.PAUSE_UNTIL)) {
      return "a time such as 2030-01-31 06:00";
    } else if (option.equals(SinterOptions.CLUSTER_BY)) {
      return "none, or zorder(a, b)";
    } else if (option.equals(SinterOptions.ROW_TTL)) {
      return "days, hours or minutes, such as 90d, 12h or 30min";
    } else if (type == MemorySize.class) {
      return "a size such as 768MB";
    } else if (type == Duration.class) {
      return RETENTIONS.contains(option)
          ? "a day or more, such as 7d"
          : "a duration such as 30s or 5min";
    } else if (type == Integer.class) {
      return "a whole number from 1";
    } else if (type == Double.class) {
      return "a number above 0 and at most 1";
    }
    return type == Boolean.class ? "true or false" : "text";
  }

  private static void require(boolean valid) {
    if (!valid) {
      throw new IllegalArgumentException();
    }
  }
}
