package io.sinter.demo;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/** A change stream in which each event follows from its number, and the rows that it must leave. */
final class Upserts {
  static final Schema SCHEMA =
      new Schema(
          List.of(
              Types.NestedField.required(1, "id", Types.LongType.get()),
              Types.NestedField.required(2, "version", Types.LongType.get()),
              Types.NestedField.optional(3, "status", Types.StringType.get())),
          Set.of(1));

  private static final int KEYS = 20_000;
  private static final String[] STATUSES = {"new", "paid", "packed", "shipped"};

  private Upserts() {}

  /** Nine in ten are upserts, and the rest deletes. */
  static RowData event(long number) {
    SplittableRandom random = new SplittableRandom(number);
    long id = random.nextInt(KEYS);
    RowKind kind = random.nextInt(10) == 0 ? RowKind.DELETE : RowKind.UPDATE_AFTER;
    return GenericRowData.ofKind(
        kind, id, number, StringData.fromString(STATUSES[random.nextInt(STATUSES.length)]));
  }

  /** Each id's version and status after so many events, worked out without Flink or Iceberg. */
  static Map<Long, String> rowsAfter(long events) {
    Map<Long, String> rows = new HashMap<>();
    for (long number = 0; number < events; number++) {
      RowData event = event(number);
      if (event.getRowKind() == RowKind.DELETE) {
        rows.remove(event.getLong(0));
      } else {
        rows.put(event.getLong(0), event.getLong(1) + " " + event.getString(2));
      }
    }
    return rows;
  }
}
