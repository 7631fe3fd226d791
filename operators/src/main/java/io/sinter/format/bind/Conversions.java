package io.sinter.format.bind;

import io.sinter.error.UnsupportedFileException;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.LittleEndian;
import io.sinter.format.column.StoredScalars;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.UUID;
import java.util.function.LongUnaryOperator;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.BsonLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The closed table of the ways in which a stored type may stand for a column's type. */
final class Conversions {
  private static final long NANOS_PER_DAY = 86_400_000_000_000L;

  /** Rescaling takes time and memory by the scale, which a damaged file may put anywhere. */
  private static final int MAX_SCALE = 1000;

  private final String column;
  private final Leaf stored;
  private final @Nullable LogicalTypeAnnotation meaning;
  private final Leaf wanted;
  private final Type type;

  private Conversions(String column, Leaf stored, Leaf wanted, Type type) {
    this.column = column;
    this.stored = stored;
    this.meaning = stored.type().getLogicalTypeAnnotation();
    this.wanted = wanted;
    this.type = type;
  }

  /**
   * Null if the decoded values serve as they are.
   *
   * @throws UnsupportedFileException if the stored type cannot stand for the wanted one
   */
  static @Nullable Conversion find(String column, Leaf stored, Leaf wanted, Type type) {
    Conversions table = new Conversions(column, stored, wanted, type);
    return switch (type.typeId()) {
      case BOOLEAN -> table.sameIf(stored.kind() == PrimitiveTypeName.BOOLEAN);
      case INTEGER, LONG -> table.integer();
      case FLOAT, DOUBLE -> table.floating();
      case DECIMAL -> table.decimal((Types.DecimalType) type);
      case DATE -> table.sameIf(table.meaning instanceof DateLogicalTypeAnnotation);
      case TIME -> table.time();
      case TIMESTAMP -> table.timestamp(1_000);
      case TIMESTAMP_NANO -> table.timestamp(1);
      case STRING, BINARY, FIXED, UUID -> table.bytes();
      default -> throw table.mismatch();
    };
  }

  /** For Parquet's null type, under a column of any type. */
  static Conversion ofNulls(String column, Type type) {
    return new Conversion(
        column,
        type,
        false,
        (in, i, out) -> {
          throw new ParquetDecodingException(
              "column " + column + " has the null type, and a value");
        });
  }

  static UnsupportedFileException mismatch(String column, String stored, Type wanted) {
    return new UnsupportedFileException(
        "its column %s is stored as %s, which does not convert to %s without loss"
            .formatted(column, stored, wanted.isNestedType() ? wanted.typeId() : wanted),
        UnsupportedFileException.REWRITE_ELSEWHERE);
  }

  private UnsupportedFileException mismatch() {
    String size =
        stored.kind() == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY ? "[" + stored.width() + "]" : "";
    return mismatch(column, stored.kind() + size + (meaning == null ? "" : " " + meaning), type);
  }

  private @Nullable Conversion sameIf(boolean fits) {
    if (!fits) {
      throw mismatch();
    }
    return null;
  }

  private Conversion numbers(boolean mayRefuse, LongUnaryOperator rule) {
    return new Conversion(
        column, type, mayRefuse, (in, i, out) -> out.add(wanted, rule.applyAsLong(in.numbers[i])));
  }

  /** All integers are decoded to longs, by their sign. */
  private @Nullable Conversion integer() {
    if ((stored.kind() != PrimitiveTypeName.INT64 && stored.kind() != PrimitiveTypeName.INT32)
        || (meaning != null && !(meaning instanceof IntLogicalTypeAnnotation))) {
      throw mismatch();
    }
    if (meaning instanceof IntLogicalTypeAnnotation mark && mark.getBitWidth() < Integer.SIZE) {
      return numbers(false, number -> ofWidth(number, mark.getBitWidth(), mark.isSigned()));
    } else if (meaning instanceof IntLogicalTypeAnnotation mark && !mark.isSigned()) {
      return unsigned();
    }
    return stored.width() <= wanted.width()
        ? null
        : numbers(true, number -> within(number, Integer.MIN_VALUE, Integer.MAX_VALUE));
  }

  private Conversion unsigned() {
    if (stored.width() < wanted.width()) {
      return numbers(false, number -> number & 0xFFFFFFFFL);
    }
    long most = wanted.kind() == PrimitiveTypeName.INT64 ? Long.MAX_VALUE : Integer.MAX_VALUE;
    return numbers(true, number -> within(number, 0, most));
  }

  /** Readers disagree on what further bits mean. */
  private long ofWidth(long number, int bits, boolean signed) {
    if ((signed ? number + (1 << (bits - 1)) : number) >>> bits != 0) {
      throw new ParquetDecodingException("column " + column + " holds over " + bits + " bits");
    }
    return number;
  }

  private static long within(long number, long least, long most) {
    if (number < least || number > most) {
      throw new ArithmeticException("it is out of range");
    }
    return number;
  }

  private @Nullable Conversion floating() {
    if (meaning instanceof Float16LogicalTypeAnnotation) {
      return new Conversion(
          column,
          type,
          false,
          (in, i, out) ->
              out.add(wanted, StoredScalars.number(wanted, half(in.bytes, in.starts[i]))));
    } else if (stored.kind() == PrimitiveTypeName.FLOAT && type.typeId() == TypeID.DOUBLE) {
      return numbers(false, bits -> Double.doubleToRawLongBits(Float.intBitsToFloat((int) bits)));
    }
    return sameIf(stored.kind() == wanted.kind());
  }

  /** Placed in a float's bits, a half's magnitude is too small by the gap between their biases. */
  private static float half(byte[] bytes, int at) {
    int bits = ((bytes[at + 1] & 0x7F) << 21) | ((bytes[at] & 0xFF) << 13);
    float magnitude =
        bits >>> 23 == 0x1F
            ? Float.intBitsToFloat(bits | 0x7F800000)
            : Float.intBitsToFloat(bits) * 0x1p112f;
    return bytes[at + 1] < 0 ? -magnitude : magnitude;
  }

  private @Nullable Conversion decimal(Types.DecimalType to) {
    if (!(meaning instanceof DecimalLogicalTypeAnnotation from)) {
      throw mismatch();
    }
    boolean fits =
        from.getScale() <= to.scale()
            && from.getPrecision() - from.getScale() <= to.precision() - to.scale();
    if (fits && hasSameLayout() && from.getScale() == to.scale()) {
      return null;
    } else if (from.getScale() > MAX_SCALE) {
      throw mismatch();
    }
    return new Conversion(
        column,
        type,
        !fits,
        (in, i, out) -> {
          BigInteger unscaled =
              stored.isBytes()
                  ? new BigInteger(in.bytes, in.starts[i], in.lengths[i])
                  : BigInteger.valueOf(in.numbers[i]);
          BigDecimal value =
              new BigDecimal(unscaled, from.getScale())
                  .setScale(to.scale(), RoundingMode.UNNECESSARY);
          if (value.precision() > to.precision()) {
            throw new ArithmeticException("it has too many digits");
          }
          StoredScalars.add(wanted, value, out);
        });
  }

  private boolean hasSameLayout() {
    return stored.isBytes()
        ? stored.kind() == wanted.kind() && stored.width() == wanted.width()
        : !wanted.isBytes() && stored.width() <= wanted.width();
  }

  private @Nullable Conversion time() {
    if (!(meaning instanceof TimeLogicalTypeAnnotation from)) {
      throw mismatch();
    }
    return rescale(nanos(from.getUnit()), 1_000);
  }

  /** The zone flag says how to show the number, and the column's type overrules it. */
  private @Nullable Conversion timestamp(long nanosPerTick) {
    if (meaning instanceof TimestampLogicalTypeAnnotation from) {
      return rescale(nanos(from.getUnit()), nanosPerTick);
    } else if (meaning instanceof DateLogicalTypeAnnotation) {
      return rescale(NANOS_PER_DAY, nanosPerTick);
    } else if (stored.kind() != PrimitiveTypeName.INT96) {
      throw mismatch();
    }
    long ticksPerDay = NANOS_PER_DAY / nanosPerTick;
    return new Conversion(
        column,
        type,
        true,
        (in, i, out) -> {
          long ticks = coarser(LittleEndian.getLong(in.bytes, in.starts[i]), nanosPerTick);
          long days =
              LittleEndian.getInt(in.bytes, in.starts[i] + Long.BYTES) - StoredScalars.JULIAN_EPOCH;
          // Counting back from the next midnight reaches the earliest timestamps without overflow.
          long lead = days < 0 ? 1 : 0;
          out.add(
              wanted,
              Math.addExact(
                  Math.multiplyExact(days + lead, ticksPerDay),
                  Math.subtractExact(ticks, lead * ticksPerDay)));
        });
  }

  private @Nullable Conversion rescale(long fromNanos, long toNanos) {
    if (fromNanos == toNanos) {
      return null;
    }
    return fromNanos > toNanos
        ? numbers(true, ticks -> Math.multiplyExact(ticks, fromNanos / toNanos))
        : numbers(true, ticks -> coarser(ticks, toNanos / fromNanos));
  }

  private static long coarser(long ticks, long divisor) {
    if (ticks % divisor != 0) {
      throw new ArithmeticException("it has digits finer than a microsecond");
    }
    return ticks / divisor;
  }

  private static long nanos(TimeUnit unit) {
    return switch (unit) {
      case MILLIS -> 1_000_000;
      case MICROS -> 1_000;
      case NANOS -> 1;
    };
  }

  /** Strings are bytes, valid or not. Text is no UUID, though, even if it has 16 bytes. */
  private @Nullable Conversion bytes() {
    boolean isText =
        meaning instanceof StringLogicalTypeAnnotation
            || meaning instanceof EnumLogicalTypeAnnotation
            || meaning instanceof JsonLogicalTypeAnnotation;
    boolean isUuid = meaning instanceof UUIDLogicalTypeAnnotation;
    boolean fits =
        meaning == null
            || meaning instanceof BsonLogicalTypeAnnotation
            || (isText && type.typeId() != TypeID.UUID)
            || (isUuid && type.typeId() != TypeID.STRING);
    if (!fits || !stored.isBytes() || stored.kind() == PrimitiveTypeName.INT96) {
      throw mismatch();
    } else if (wanted.kind() == PrimitiveTypeName.BINARY) {
      return null;
    } else if (stored.kind() == wanted.kind()) {
      return sameIf(stored.width() == wanted.width());
    }
    return new Conversion(
        column,
        type,
        true,
        (in, i, out) -> {
          if (in.lengths[i] != wanted.width()) {
            throw new ArithmeticException("it has " + in.lengths[i] + " bytes");
          }
          out.add(wanted, in.bytes, in.starts[i], in.lengths[i]);
        });
  }
}
