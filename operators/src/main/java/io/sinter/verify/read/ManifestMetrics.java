package io.sinter.verify.read;

import io.sinter.Internal;
import io.sinter.error.GateRejection;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** Holds the metrics in an output's manifest entry against the values that were read from it. */
@Internal
public final class ManifestMetrics {
  private ManifestMetrics() {}

  /** A metric may be missing, and a bound loose, as after truncation. */
  static void check(ContentFile<?> file, Schema schema, int id, ColumnTally found) {
    if (differs(file.valueCounts(), id, found.entries())) {
      throw wrong("value count", file, schema, id);
    } else if (differs(file.nullValueCounts(), id, found.nulls())) {
      throw wrong("null count", file, schema, id);
    } else if (differs(file.nanValueCounts(), id, found.nans())) {
      throw wrong("NaN count", file, schema, id);
    }
    checkBounds(file, schema, id, found);
  }

  /**
   * Holds the bounds against some of the file's rows, and returns what the entry says of the rest.
   *
   * @param found by field id, what those rows hold
   */
  public static Metrics without(
      ContentFile<?> file, Schema schema, long rows, Map<Integer, ColumnTally> found) {
    found.forEach((id, tally) -> checkBounds(file, schema, id, tally));
    return new Metrics(
        file.recordCount() - rows,
        null,
        less(file.valueCounts(), found, ColumnTally::entries),
        less(file.nullValueCounts(), found, ColumnTally::nulls),
        less(file.nanValueCounts(), found, ColumnTally::nans),
        file.lowerBounds(),
        file.upperBounds());
  }

  private static Map<Integer, Long> less(
      @Nullable Map<Integer, Long> counts,
      Map<Integer, ColumnTally> found,
      ToLongFunction<ColumnTally> taken) {
    Map<Integer, Long> rest = counts == null ? new HashMap<>() : new HashMap<>(counts);
    found.forEach(
        (id, tally) -> rest.computeIfPresent(id, (key, all) -> all - taken.applyAsLong(tally)));
    return rest;
  }

  private static void checkBounds(ContentFile<?> file, Schema schema, int id, ColumnTally found) {
    Type type = schema.findType(id);
    Statistics<?> extremes = found.extremes();
    if (!extremes.hasNonNullValue()) {
      return;
    } else if (compare(file.lowerBounds(), id, type, extremes.genericGetMin()) > 0) {
      throw wrong("lower bound", file, schema, id);
    } else if (compare(file.upperBounds(), id, type, extremes.genericGetMax()) < 0) {
      throw wrong("upper bound", file, schema, id);
    }
  }

  private static RuntimeException wrong(String metric, ContentFile<?> file, Schema schema, int id) {
    return GateRejection.of(
        "%s is listed with a wrong %s for column %s"
            .formatted(file.location(), metric, schema.findColumnName(id)));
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
