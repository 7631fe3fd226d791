package io.sinter.predicate;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/**
 * A constant, placed among the values of a column's type. Iceberg's own conversions round, and turn
 * a value out of range into a condition that also matches nulls, so none is left to it.
 *
 * @param ceiling the least value that is not below the constant
 * @param floor the greatest value that is not above it
 * @param equal the values that equal it: none for noon among dates, two for a floating-point zero
 */
record TypedLiteral(Object ceiling, Object floor, List<Object> equal) {
  private static final String UUID_FORM = "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";

  /** Places a value from {@link SqlLiterals}, or refuses it with an IllegalArgumentException. */
  static TypedLiteral of(Object constant, String column, Type type) {
    String shown =
        constant instanceof String text
            ? SqlLiterals.quoted(text)
            : constant instanceof ByteBuffer ? "the binary value" : PredicateParser.show(constant);
    String refusal = shown + " does not fit column " + column + ", of type " + type;
    try {
      TypedLiteral placed = place(constant, type);
      if (placed == null) {
        throw new IllegalArgumentException(refusal);
      }
      return placed;
    } catch (ArithmeticException inexact) {
      throw new IllegalArgumentException(refusal, inexact);
    }
  }

  private static @Nullable TypedLiteral place(Object constant, Type type) {
    return switch (type.typeId()) {
      case INTEGER, LONG, DECIMAL, FLOAT, DOUBLE ->
          number(constant instanceof String text ? SqlLiterals.number(text) : constant, type);
      case DATE, TIMESTAMP, TIMESTAMP_NANO ->
          instant(constant instanceof String text ? SqlLiterals.timestamp(text) : constant, type);
      case TIME -> time(constant instanceof String text ? SqlLiterals.time(text) : constant);
      default -> verbatim(constant, type);
    };
  }

  private static @Nullable TypedLiteral verbatim(Object constant, Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> constant instanceof Boolean ? exactly(constant) : null;
      case STRING -> constant instanceof String ? exactly(constant) : null;
      case BINARY -> constant instanceof ByteBuffer ? exactly(constant) : null;
      case FIXED ->
          constant instanceof ByteBuffer bytes
                  && bytes.remaining() == ((Types.FixedType) type).length()
              ? exactly(constant)
              : null;
      case UUID ->
          constant instanceof String text && text.matches(UUID_FORM)
              ? exactly(UUID.fromString(text))
              : null;
      default -> null;
    };
  }

  private static @Nullable TypedLiteral number(Object constant, Type type) {
    if (!(constant instanceof BigDecimal number)) {
      return null;
    } else if (type instanceof Types.DecimalType decimal) {
      BigDecimal scaled = number.setScale(decimal.scale(), RoundingMode.UNNECESSARY);
      return scaled.precision() <= decimal.precision() ? exactly(scaled) : null;
    }
    return switch (type.typeId()) {
      case INTEGER -> exactly(number.intValueExact());
      case LONG -> exactly(number.longValueExact());
      case FLOAT -> floating(number, number.floatValue(), -0.0f, 0.0f);
      default -> floating(number, number.doubleValue(), -0.0, 0.0);
    };
  }

  /** SQL's two zeros are equal, but Iceberg orders them. */
  private static @Nullable TypedLiteral floating(
      BigDecimal number, Number nearest, Number minusZero, Number zero) {
    if (number.signum() == 0) {
      return new TypedLiteral(minusZero, zero, List.of(minusZero, zero));
    }
    double value = nearest.doubleValue();
    return Double.isFinite(value) && value != 0 ? exactly(nearest) : null;
  }

  private static @Nullable TypedLiteral instant(Object constant, Type type) {
    if (!(constant instanceof LocalDateTime utc)) {
      return null;
    } else if (type.typeId() == Type.TypeID.DATE) {
      int day = Math.toIntExact(utc.toLocalDate().toEpochDay());
      return utc.toLocalTime().equals(LocalTime.MIN)
          ? exactly(day)
          : new TypedLiteral(Math.addExact(day, 1), day, List.of());
    }
    BigDecimal seconds =
        BigDecimal.valueOf(utc.toEpochSecond(ZoneOffset.UTC))
            .add(BigDecimal.valueOf(utc.get(ChronoField.NANO_OF_SECOND), 9));
    if (type instanceof Types.TimestampNanoType nano) {
      // Iceberg reads a number as microseconds, so nanoseconds have to travel as text.
      long nanos = seconds.movePointRight(9).longValueExact();
      return exactly(
          nano.shouldAdjustToUTC()
              ? DateTimeUtil.nanosToIsoTimestamptz(nanos)
              : DateTimeUtil.nanosToIsoTimestamp(nanos));
    }
    return exactly(seconds.movePointRight(6).longValueExact());
  }

  private static @Nullable TypedLiteral time(Object constant) {
    return constant instanceof LocalTime time
        ? exactly(BigDecimal.valueOf(time.toNanoOfDay(), 3).longValueExact())
        : null;
  }

  private static TypedLiteral exactly(Object value) {
    return new TypedLiteral(value, value, List.of(value));
  }
}
