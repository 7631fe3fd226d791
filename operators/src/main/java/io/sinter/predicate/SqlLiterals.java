package io.sinter.predicate;

import io.sinter.Internal;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.HexValue;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.operators.arithmetic.Addition;
import net.sf.jsqlparser.expression.operators.arithmetic.Subtraction;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import org.apache.commons.lang3.StringUtils;

/**
 * Evaluates the constant side of a comparison to a BigDecimal, String, Boolean, ByteBuffer,
 * LocalTime, or a LocalDateTime in UTC. A date is its midnight.
 */
@Internal
public final class SqlLiterals {
  private static final int MAX_DIGITS = 400;
  private static final Pattern INTERVAL =
      Pattern.compile(
          "INTERVAL '?([+-]?\\d{1,12})'? ?(YEAR|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND)S?'?");
  private static final Pattern TIMESTAMP =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:[\\d:.]++) ?(\\S+)?)?");

  private final LocalDateTime now;

  SqlLiterals(Instant now) {
    this.now = LocalDateTime.ofInstant(now.truncatedTo(ChronoUnit.MICROS), ZoneOffset.UTC);
  }

  Object value(Object node) {
    if (node instanceof ParenthesedExpressionList<?> list && list.size() == 1) {
      return value(list.get(0));
    } else if (node instanceof Addition || node instanceof Subtraction) {
      return shifted((BinaryExpression) node);
    } else if (node instanceof DateTimeLiteralExpression literal) {
      return typed(literal.getType().name(), StringUtils.unwrap(literal.getValue(), '\''));
    } else if (node instanceof CastExpression cast
        && cast.getFormat() == null
        && value(cast.getLeftExpression()) instanceof String text) {
      return typed(cast.getColDataType().toString().toUpperCase(Locale.ROOT), text);
    } else if (node instanceof SignedExpression signed
        && signed.getSign() != '~'
        && value(signed.getExpression()) instanceof BigDecimal number) {
      return signed.getSign() == '-' ? number.negate() : number;
    }
    return literal(node);
  }

  private Object literal(Object node) {
    String text = node.toString();
    if (node instanceof LongValue || node instanceof DoubleValue) {
      return number(text);
    } else if (node instanceof StringValue && text.startsWith("'")) {
      return text.substring(1, text.length() - 1).replace("''", "'");
    } else if (node instanceof BooleanValue truth) {
      return truth.getValue();
    } else if (node instanceof HexValue && text.matches("[xX]'(\\p{XDigit}{2})*+' *")) {
      return ByteBuffer.wrap(HexFormat.of().parseHex(StringUtils.substringBetween(text, "'")));
    } else if (node instanceof NullValue) {
      throw new IllegalArgumentException(
          "a comparison with NULL is never true. Use IS NULL or IS NOT NULL");
    }
    return switch (text.toUpperCase(Locale.ROOT)) {
      case "CURRENT_TIMESTAMP", "CURRENT_TIMESTAMP()", "NOW()" -> now;
      case "CURRENT_DATE", "CURRENT_DATE()" -> now.truncatedTo(ChronoUnit.DAYS);
      default ->
          throw new IllegalArgumentException(
              PredicateParser.show(node)
                  + (SqlPredicates.isColumn(node)
                      ? " is a name, not a constant. Strings take single quotes"
                      : " is neither a column nor a supported constant"));
    };
  }

  private static Object typed(String type, String text) {
    return switch (type) {
      case "TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP WITH TIME ZONE" -> timestamp(text);
      case "DATE" -> {
        if (text.strip().length() > "yyyy-mm-dd".length()) {
          throw new IllegalArgumentException(quoted(text) + " is not a date such as '2030-01-31'");
        }
        yield timestamp(text);
      }
      case "TIME" -> time(text);
      case "UUID" -> text;
      default -> throw new IllegalArgumentException("a cast to " + type + " is not supported");
    };
  }

  private LocalDateTime shifted(BinaryExpression sum) {
    Object base = value(sum.getLeftExpression());
    Matcher interval =
        INTERVAL.matcher(sum.getRightExpression().toString().toUpperCase(Locale.ROOT));
    if (!interval.matches() || !(base instanceof LocalDateTime start)) {
      throw new IllegalArgumentException(
          PredicateParser.show(sum)
              + " is not supported. The only arithmetic is a date or timestamp plus or minus"
              + " INTERVAL 'n' YEAR, MONTH, WEEK, DAY, HOUR, MINUTE or SECOND");
    }
    long amount = Long.parseLong(interval.group(1));
    try {
      return start.plus(
          sum instanceof Addition ? amount : -amount, ChronoUnit.valueOf(interval.group(2) + "S"));
    } catch (DateTimeException | ArithmeticException overflow) {
      throw new IllegalArgumentException(PredicateParser.show(sum) + " is out of range", overflow);
    }
  }

  /** Bounded, because scaling 1e999999999 to an integer would take minutes. */
  static BigDecimal number(String text) {
    try {
      if (text.length() <= MAX_DIGITS) {
        BigDecimal number = new BigDecimal(text.strip());
        if (number.scale() >= -MAX_DIGITS && number.scale() <= MAX_DIGITS) {
          return number;
        }
      }
    } catch (NumberFormatException notNumber) {
      throw new IllegalArgumentException(quoted(text) + " is not a number", notNumber);
    }
    throw new IllegalArgumentException(PredicateParser.show(text) + " is out of range");
  }

  static LocalDateTime timestamp(String text) {
    Matcher parts = TIMESTAMP.matcher(text.strip());
    String refusal =
        quoted(text) + " is not a date or timestamp such as '2030-01-31' or '2030-01-31 06:00:00'";
    if (!parts.matches()) {
      throw new IllegalArgumentException(refusal);
    }
    try {
      LocalTime time = parts.group(2) == null ? LocalTime.MIN : LocalTime.parse(parts.group(2));
      ZoneId zone = parts.group(3) == null ? ZoneOffset.UTC : ZoneId.of(parts.group(3));
      LocalDateTime local = LocalDate.parse(parts.group(1)).atTime(time);
      if (zone.getRules().getValidOffsets(local).size() != 1) {
        throw new IllegalArgumentException(
            quoted(text) + " falls in a change of the clocks. Give an offset such as +01:00");
      }
      return local.atZone(zone).withZoneSameInstant(ZoneOffset.UTC).toLocalDateTime();
    } catch (DateTimeException invalid) {
      throw new IllegalArgumentException(refusal, invalid);
    }
  }

  static LocalTime time(String text) {
    try {
      return LocalTime.parse(text.strip());
    } catch (DateTimeException invalid) {
      throw new IllegalArgumentException(
          quoted(text) + " is not a time such as '06:00:00'", invalid);
    }
  }

  public static String quoted(String text) {
    return "'" + PredicateParser.show(text) + "'";
  }
}
