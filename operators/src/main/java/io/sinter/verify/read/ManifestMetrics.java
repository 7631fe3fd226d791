package io.sinter.verify.read;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** Holds the metrics in an output's manifest entry against the values that were read from it. */
final class ManifestMetrics {
  private ManifestMetrics() {}

  /** A metric may be missing, and a bound loose, as after truncation. */
  static void check(ContentFile<?> file, Schema schema, int id, ColumnTally found) {
    Type type = schema.findType(id);
    Statistics<?> extremes = found.extremes();
    String wrong = null;
    if (differs(file.valueCounts(), id, found.entries())) {
      wrong = "value count";
    } else if (differs(file.nullValueCounts(), id, found.nulls())) {
      wrong = "null count";
    } else if (differs(file.nanValueCounts(), id, found.nans())) {
      wrong = "NaN count";
    } else if (!extremes.hasNonNullValue()) {
      return;
    } else if (compare(file.lowerBounds(), id, type, extremes.genericGetMin()) > 0) {
      wrong = "lower bound";
    } else if (compare(file.upperBounds(), id, type, extremes.genericGetMax()) < 0) {
      wrong = "upper bound";
    }
    if (wrong != null) {
      throw GateRejection.of(
          "%s is listed with a wrong %s for column %s"
              .formatted(file.location(), wrong, schema.findColumnName(id)));
    }
  }

  private static boolean differs(@Nullable Map<Integer, Long> counts, int id, long found) {
    return counts != null && counts.getOrDefault(id, found) != found;
  }

  /** The bound, as the specification serializes it, against a stored value; 0 without one. */
  private static int compare(
      @Nullable Map<Integer, ByteBuffer> bounds, int id, Type type, Object value) {
    ByteBuffer bound = bounds == null ? null : bounds.get(id);
    if (bound == null) {
      return 0;
    } else if (type.typeId() == TypeID.DECIMAL) {
      return new BigInteger(ByteBuffers.toByteArray(bound))
          .compareTo(
              value instanceof Binary bytes
                  ? new BigInteger(bytes.getBytes())
                  : BigInteger.valueOf(((Number) value).longValue()));
    } else if (value instanceof Binary bytes) {
      return Arrays.compareUnsigned(ByteBuffers.toByteArray(bound), bytes.getBytes());
    }
    Object claimed = Conversions.fromByteBuffer(type, bound);
    if (value instanceof Boolean flag) {
      return ((Boolean) claimed).compareTo(flag);
    } else if (value instanceof Float || value instanceof Double) {
      return Double.compare(((Number) claimed).doubleValue(), ((Number) value).doubleValue());
    }
    return Long.compare(((Number) claimed).longValue(), ((Number) value).longValue());
  }
}
