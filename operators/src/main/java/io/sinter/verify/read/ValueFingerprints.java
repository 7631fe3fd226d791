package io.sinter.verify.read;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.time.temporal.JulianFields;
import java.util.UUID;
import org.apache.iceberg.shaded.org.apache.parquet.example.data.simple.NanoTime;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * Gives each value a 64-bit word that depends on what it means, and not on how it is stored.
 * Nothing is rounded or cut: a value that the column's type cannot hold gets a word that none in it
 * has.
 */
final class ValueFingerprints {
  /** Gives the words of some stored values. */
  interface Meaning {
    /** Returns the array that holds them, which is {@code spare} or that of the values. */
    long[] words(DecodedValues values, long[] spare);
  }

  private interface Rule {
    long word(DecodedValues values, int index);
  }

  /** FarmHash is the fastest here without the JVM's optimizing compiler. */
  static final ValueFingerprints UNSEEDED = new ValueFingerprints(Hashing.farmHashNa());

  private static final Meaning NUMBERS = (values, spare) -> values.numbers;
  private static final long DAY_NANOS = Duration.ofDays(1).toNanos();

  private final Hasher64 hasher;

  ValueFingerprints(Hasher64 hasher) {
    this.hasher = hasher;
  }

  /** A bijection in which every input bit affects every output bit: SplitMix64's finalizer. */
  static long mix(long value) {
    long mixed = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
    return mixed ^ (mixed >>> 31);
  }

  /** For a null or an empty collection, so many steps down the way to a leaf. */
  long ofNull(int depth) {
    return hasher.hashLongLongToLong(depth, -1);
  }

  /** For a default or a partition value, in Iceberg's internal form. */
  long of(Object value, Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> value.equals(true) ? 1 : 0;
      case FLOAT, DOUBLE -> Double.doubleToLongBits(((Number) value).doubleValue());
      case DECIMAL ->
          count(((BigDecimal) value).movePointRight(((Types.DecimalType) type).scale()));
      case STRING -> hasher.hashBytesToLong(value.toString().getBytes(StandardCharsets.UTF_8));
      case BINARY, FIXED, UUID ->
          hasher.hashBytesToLong(
              value instanceof byte[] bytes
                  ? bytes
                  : ByteBuffers.toByteArray(
                      value instanceof ByteBuffer buffer
                          ? buffer
                          : Conversions.toByteBuffer(type, value)));
      default -> ((Number) value).longValue();
    };
  }

  /** Null if the stored type does not measure what the column's does. */
  @Nullable Meaning meaning(PrimitiveType stored, Type type) {
    LogicalTypeAnnotation mark = stored.getLogicalTypeAnnotation();
    PrimitiveTypeName kind = stored.getPrimitiveTypeName();
    return switch (type.typeId()) {
      case BOOLEAN -> kind == PrimitiveTypeName.BOOLEAN ? NUMBERS : null;
      case INTEGER, LONG -> integers(kind, mark);
      case FLOAT, DOUBLE -> floats(kind, mark);
      case DECIMAL -> decimals(kind, mark, ((Types.DecimalType) type).scale());
      case DATE -> mark instanceof DateLogicalTypeAnnotation ? NUMBERS : null;
      case TIME ->
          mark instanceof TimeLogicalTypeAnnotation time
              ? ticks(nanos(time.getUnit()), 1000)
              : null;
      case TIMESTAMP -> instants(kind, mark, 1000);
      case TIMESTAMP_NANO -> instants(kind, mark, 1);
      default ->
          kind.javaType != Binary.class || mark instanceof DecimalLogicalTypeAnnotation
              ? null
              : this::bytes;
    };
  }

  private long[] bytes(DecodedValues values, long[] words) {
    for (int i = 0; i < values.count; i++) {
      int start = values.starts[i];
      words[i] = hasher.hashBytesToLong(values.bytes, start, values.ends[i] - start);
    }
    return words;
  }

  private static Meaning each(Rule rule) {
    return (values, words) -> {
      for (int i = 0; i < values.count; i++) {
        words[i] = rule.word(values, i);
      }
      return words;
    };
  }

  /** So many of the column's units. A whole number that fits a long is its own word. */
  private long count(BigDecimal units) {
    BigInteger whole = units.toBigInteger();
    if (units.compareTo(new BigDecimal(whole)) != 0) {
      return hasher.hashCharsToLong(units.stripTrailingZeros().toString());
    }
    return whole.bitLength() > 127
        ? hasher.hashBytesToLong(whole.toByteArray())
        : count(whole.shiftRight(Long.SIZE).longValue(), whole.longValue());
  }

  private long count(long high, long low) {
    return high == low >> 63 ? low : hasher.hashLongLongToLong(high, low);
  }

  private @Nullable Meaning integers(PrimitiveTypeName kind, @Nullable LogicalTypeAnnotation mark) {
    if (mark instanceof IntLogicalTypeAnnotation integer && !integer.isSigned()) {
      return kind == PrimitiveTypeName.INT32
          ? each((values, i) -> Integer.toUnsignedLong((int) values.numbers[i]))
          : each((values, i) -> count(0, values.numbers[i]));
    }
    boolean whole = kind == PrimitiveTypeName.INT32 || kind == PrimitiveTypeName.INT64;
    return whole && (mark == null || mark instanceof IntLogicalTypeAnnotation) ? NUMBERS : null;
  }

  private static @Nullable Meaning floats(
      PrimitiveTypeName kind, @Nullable LogicalTypeAnnotation mark) {
    if (mark instanceof Float16LogicalTypeAnnotation) {
      return each(
          (values, i) ->
              Double.doubleToLongBits(
                  half(values.buffer(i).order(ByteOrder.LITTLE_ENDIAN).getShort())));
    }
    return kind == PrimitiveTypeName.FLOAT || kind == PrimitiveTypeName.DOUBLE ? NUMBERS : null;
  }

  private static double half(short bits) {
    int exponent = (bits >> 10) & 31;
    int fraction = bits & 1023;
    double size =
        switch (exponent) {
          case 0 -> Math.scalb((double) fraction, -24);
          case 31 -> fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN;
          default -> Math.scalb(1024.0 + fraction, exponent - 25);
        };
    return Math.copySign(size, bits);
  }

  private @Nullable Meaning decimals(
      PrimitiveTypeName kind, @Nullable LogicalTypeAnnotation mark, int scale) {
    if (!(mark instanceof DecimalLogicalTypeAnnotation decimal)) {
      return null;
    }
    int shift = scale - decimal.getScale();
    if (kind.javaType != Binary.class) {
      return shift == 0
          ? NUMBERS
          : each((values, i) -> count(BigDecimal.valueOf(values.numbers[i], -shift)));
    }
    return each(
        (values, i) -> {
          int start = values.starts[i];
          int length = values.ends[i] - start;
          if (shift != 0 || length > 2 * Long.BYTES) {
            return count(new BigDecimal(new BigInteger(values.bytes, start, length), -shift));
          }
          long high = length == 0 ? 0 : values.bytes[start] >> 7;
          long low = high;
          for (int at = start; at < start + length; at++) {
            high = (high << Byte.SIZE) | (low >>> 56);
            low = (low << Byte.SIZE) | (values.bytes[at] & 0xFF);
          }
          return count(high, low);
        });
  }

  private @Nullable Meaning instants(
      PrimitiveTypeName kind, @Nullable LogicalTypeAnnotation mark, long unitNanos) {
    if (kind == PrimitiveTypeName.INT96) {
      long epoch = LocalDate.EPOCH.getLong(JulianFields.JULIAN_DAY);
      return each(
          (values, i) -> {
            NanoTime time = NanoTime.fromBinary(Binary.fromConstantByteBuffer(values.buffer(i)));
            BigDecimal nanos =
                BigDecimal.valueOf(time.getJulianDay() - epoch)
                    .multiply(BigDecimal.valueOf(DAY_NANOS))
                    .add(BigDecimal.valueOf(time.getTimeOfDayNanos()));
            return count(nanos.movePointLeft(unitNanos == 1 ? 0 : 3));
          });
    } else if (mark instanceof TimestampLogicalTypeAnnotation timestamp) {
      return ticks(nanos(timestamp.getUnit()), unitNanos);
    }
    return mark instanceof DateLogicalTypeAnnotation ? ticks(DAY_NANOS, unitNanos) : null;
  }

  private Meaning ticks(long tickNanos, long unitNanos) {
    BigDecimal ratio = BigDecimal.valueOf(tickNanos).divide(BigDecimal.valueOf(unitNanos));
    return tickNanos == unitNanos
        ? NUMBERS
        : each((values, i) -> count(BigDecimal.valueOf(values.numbers[i]).multiply(ratio)));
  }

  private static long nanos(TimeUnit unit) {
    return ChronoUnit.valueOf(unit.name()).getDuration().toNanos();
  }
}
