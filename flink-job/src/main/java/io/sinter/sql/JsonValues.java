package io.sinter.sql;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Turns Flink's values into those of JSON. Dates and times become ISO 8601, and bytes hex. */
final class JsonValues {
  private JsonValues() {}

  static List<@Nullable Object> of(Row row) {
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < row.getArity(); i++) {
      values.add(plain(row.getField(i)));
    }
    return values;
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value == null || value instanceof Number || value instanceof Boolean) {
      return value;
    } else if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    } else if (value instanceof Object[] array) {
      return Arrays.stream(array).map(JsonValues::plain).toList();
    }
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    if (value instanceof Map<?, ?> map) {
      map.forEach((key, item) -> fields.put(String.valueOf(plain(key)), plain(item)));
    } else if (value instanceof Row row) {
      row.getFieldNames(true).forEach(name -> fields.put(name, plain(row.getField(name))));
    } else {
      return value.toString();
    }
    return fields;
  }
}
