package io.sinter.format.orc;

import io.sinter.Internal;
import io.sinter.format.row.RowAssembler;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.iceberg.orc.OrcRowWriter;
import org.apache.iceberg.orc.OrcValueWriter;
import org.apache.iceberg.shaded.org.apache.orc.TypeDescription;
import org.apache.iceberg.shaded.org.apache.orc.storage.common.type.HiveDecimal;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.MapColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.MultiValuedColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * Puts the rows of {@link RowAssembler} into the vectors of the ORC schema that Iceberg gives a
 * table.
 */
@Internal
public final class OrcEncoder implements OrcRowWriter<List<?>> {
  private final TypeDescription schema;

  public OrcEncoder(TypeDescription schema) {
    this.schema = schema;
  }

  @Override
  public List<OrcValueWriter<?>> writers() {
    return List.of();
  }

  @Override
  public void write(List<?> row, VectorizedRowBatch batch) {
    for (int i = 0; i < row.size(); i++) {
      write(schema.getChildren().get(i), row.get(i), batch.cols[i], batch.size);
    }
    batch.size++;
  }

  private static void write(
      TypeDescription type, @Nullable Object value, ColumnVector out, int at) {
    out.isNull[at] = value == null;
    if (value == null) {
      out.noNulls = false;
    } else if (out instanceof StructColumnVector struct) {
      List<?> fields = (List<?>) value;
      for (int i = 0; i < fields.size(); i++) {
        write(type.getChildren().get(i), fields.get(i), struct.fields[i], at);
      }
    } else if (out instanceof MultiValuedColumnVector entries) {
      writeEntries(type, (List<?>) value, entries, at);
    } else if (out instanceof BytesColumnVector strings) {
      byte[] bytes = ByteBuffers.toByteArray((ByteBuffer) value);
      strings.setVal(at, bytes, 0, bytes.length);
    } else if (out instanceof DecimalColumnVector decimals) {
      BigInteger unscaled =
          value instanceof ByteBuffer bytes
              ? new BigInteger(ByteBuffers.toByteArray(bytes))
              : BigInteger.valueOf((Long) value);
      decimals.vector[at].set(HiveDecimal.create(unscaled, type.getScale()));
    } else {
      writeNumber(type, (Long) value, out, at);
    }
  }

  private static void writeEntries(
      TypeDescription type, List<?> items, MultiValuedColumnVector out, int at) {
    List<ColumnVector> parts =
        out instanceof MapColumnVector map
            ? List.of(map.keys, map.values)
            : List.of(((ListColumnVector) out).child);
    int first = out.childCount;
    out.offsets[at] = first;
    out.lengths[at] = items.size() / parts.size();
    out.childCount += items.size() / parts.size();
    for (ColumnVector part : parts) {
      if (part.isNull.length < out.childCount) {
        part.ensureSize(2 * out.childCount, true);
      }
    }
    for (int i = 0; i < items.size(); i++) {
      int part = i % parts.size();
      write(type.getChildren().get(part), items.get(i), parts.get(part), first + i / parts.size());
    }
  }

  private static void writeNumber(TypeDescription type, long number, ColumnVector out, int at) {
    if (out instanceof DoubleColumnVector numbers) {
      numbers.vector[at] =
          type.getCategory() == TypeDescription.Category.FLOAT
              ? Float.intBitsToFloat((int) number)
              : Double.longBitsToDouble(number);
    } else if (out instanceof TimestampColumnVector times) {
      times.time[at] = Math.floorDiv(number, 1_000);
      times.nanos[at] = Math.floorMod(number, 1_000_000) * 1_000;
    } else {
      ((LongColumnVector) out).vector[at] = number;
    }
  }
}
