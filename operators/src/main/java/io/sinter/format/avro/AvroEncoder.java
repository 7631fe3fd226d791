package io.sinter.format.avro;

import io.sinter.Internal;
import io.sinter.format.row.RowAssembler;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.iceberg.shaded.org.apache.avro.Schema;
import org.apache.iceberg.shaded.org.apache.avro.io.DatumWriter;
import org.apache.iceberg.shaded.org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** Encodes the rows of {@link RowAssembler} in the Avro schema that Iceberg gives a table. */
@Internal
public final class AvroEncoder implements DatumWriter<List<?>> {
  private Schema schema;

  public AvroEncoder(Schema schema) {
    this.schema = schema;
  }

  @Override
  public void setSchema(Schema written) {
    this.schema = written;
  }

  @Override
  public void write(List<?> row, Encoder out) throws IOException {
    write(schema, row, out);
  }

  private static void write(Schema type, @Nullable Object value, Encoder out) throws IOException {
    if (type.isUnion()) {
      int nullBranch = type.getIndexNamed("null");
      int branch = value == null ? nullBranch : 1 - nullBranch;
      out.writeIndex(branch);
      write(type.getTypes().get(branch), value, out);
    } else if (value instanceof List<?> parts) {
      writeNested(type, parts, out);
    } else if (value instanceof ByteBuffer bytes && type.getType() == Schema.Type.FIXED) {
      out.writeFixed(bytes);
    } else if (value instanceof ByteBuffer bytes) {
      out.writeBytes(bytes);
    } else if (value instanceof Long number) {
      writeNumber(type, number, out);
    }
  }

  private static void writeNested(Schema type, List<?> parts, Encoder out) throws IOException {
    if (type.getType() == Schema.Type.RECORD) {
      for (int i = 0; i < parts.size(); i++) {
        write(type.getFields().get(i).schema(), parts.get(i), out);
      }
      return;
    }
    boolean isMap = type.getType() == Schema.Type.MAP;
    int step = isMap || type.getLogicalType() != null ? 2 : 1;
    // Avro lays out the blocks of an array and of a map alike.
    out.writeArrayStart();
    out.setItemCount(parts.size() / step);
    for (int i = 0; i < parts.size(); i += step) {
      out.startItem();
      if (isMap) {
        out.writeBytes((ByteBuffer) parts.get(i));
        write(type.getValueType(), parts.get(i + 1), out);
      } else {
        write(type.getElementType(), step == 1 ? parts.get(i) : parts.subList(i, i + 2), out);
      }
    }
    out.writeArrayEnd();
  }

  private static void writeNumber(Schema type, long number, Encoder out) throws IOException {
    switch (type.getType()) {
      case BOOLEAN -> out.writeBoolean(number != 0);
      case FLOAT -> out.writeFloat(Float.intBitsToFloat((int) number));
      case DOUBLE -> out.writeDouble(Double.longBitsToDouble(number));
      case FIXED -> {
        // A short decimal, which Parquet holds as a number.
        byte[] bytes = ByteBuffer.allocate(Long.BYTES).putLong(number).array();
        out.writeFixed(bytes, Long.BYTES - type.getFixedSize(), type.getFixedSize());
      }
      default -> out.writeLong(number);
    }
  }
}
