package io.sinter.format.bind;

import io.sinter.Internal;
import io.sinter.error.UnsupportedFileException;
import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.SchemaLeaves;
import java.time.LocalDate;
import java.util.Map;
import org.apache.iceberg.types.Type;

/**
 * Spark reads the dates and timestamps of some files in the hybrid Julian calendar, by what their
 * footers say. The same numbers in a new file would then stand for other days.
 */
@Internal
public final class SparkCalendar {
  private static final String VERSION = "org.apache.spark.version";

  /** For a new file, without which Spark refuses an ancient value as ambiguous. */
  public static final Map<String, String> PROLEPTIC = Map.of(VERSION, "3.1.0");

  // From these on, the calendars agree in every zone.
  private static final long FIRST_SAFE_DAY = LocalDate.of(1582, 10, 15).toEpochDay();
  private static final long FIRST_SAFE_MICROS =
      LocalDate.of(1900, 1, 1).toEpochDay() * 86_400_000_000L;

  private SparkCalendar() {}

  public static boolean isHybrid(Map<String, String> footer) {
    return footer.containsKey("org.apache.spark.legacyDateTime")
        || footer.containsKey("org.apache.spark.legacyINT96")
        || footer.getOrDefault(VERSION, "").matches("([12]|3\\.0)\\..*");
  }

  /** Sets the file aside if the slice has a value on which the calendars differ. */
  static void check(SchemaLeaves columns, int leaf, ColumnSlice slice) {
    Type.TypeID type = columns.schema().findType(columns.leaf(leaf).fieldId()).typeId();
    if (type != Type.TypeID.DATE && type != Type.TypeID.TIMESTAMP) {
      return;
    }
    long first = type == Type.TypeID.DATE ? FIRST_SAFE_DAY : FIRST_SAFE_MICROS;
    for (int i = 0; i < slice.present; i++) {
      if (slice.values.numbers[slice.ids[i]] < first) {
        throw new UnsupportedFileException(
            "its column " + columns.name(leaf) + " has an ancient value in Spark's legacy calendar",
            "Rewrite it with Spark, with datetimeRebaseModeInWrite and int96RebaseModeInWrite set to CORRECTED");
      }
    }
  }
}
