package io.sinter.format.column;

import io.sinter.Internal;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * A primitive column of a Parquet schema.
 *
 * @param width the bytes that a plain value takes, or for variable lengths its length prefix
 */
@Internal
public record Leaf(
    ColumnDescriptor descriptor, PrimitiveTypeName kind, int width, int maxDef, int maxRep) {

  public static Leaf of(ColumnDescriptor descriptor) {
    PrimitiveType type = descriptor.getPrimitiveType();
    int width =
        switch (type.getPrimitiveTypeName()) {
          case BOOLEAN -> 1;
          case INT32, FLOAT, BINARY -> Integer.BYTES;
          case INT64, DOUBLE -> Long.BYTES;
          case INT96 -> 12;
          case FIXED_LEN_BYTE_ARRAY -> type.getTypeLength();
        };
    return new Leaf(
        descriptor,
        type.getPrimitiveTypeName(),
        width,
        descriptor.getMaxDefinitionLevel(),
        descriptor.getMaxRepetitionLevel());
  }

  public PrimitiveType type() {
    return descriptor.getPrimitiveType();
  }

  public int fieldId() {
    return type().getId().intValue();
  }

  /** Whether values are byte strings. All others are held as a long: floats by their bits. */
  public boolean isBytes() {
    return kind == PrimitiveTypeName.BINARY
        || kind == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
        || kind == PrimitiveTypeName.INT96;
  }

  public boolean isFloating() {
    return kind == PrimitiveTypeName.FLOAT || kind == PrimitiveTypeName.DOUBLE;
  }

  /** The number with all NaNs made one, as Java's equality has it. */
  public long canonical(long number) {
    return switch (kind) {
      case FLOAT -> Float.floatToIntBits(Float.intBitsToFloat((int) number));
      case DOUBLE -> Double.doubleToLongBits(Double.longBitsToDouble(number));
      default -> number;
    };
  }
}
