package io.sinter.delta.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.delta.log.LogJson;
import io.sinter.delta.log.TableDefinition;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** Turns the {@code stats} of an {@code add} into Iceberg's metrics, and back. */
@Internal
public final class FileStatistics {
  /** Strings' bounds are cut to as many characters as Spark cuts them to. */
  public static final String METRICS_MODE = "truncate(32)";

  private static final int DEFAULT_COLUMNS = 32;
  private static final DateTimeFormatter MILLIS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);

  /** A field outside any list or map, and the physical names that lead to it. */
  private record Column(NestedField field, List<String> path) {
    JsonNode in(JsonNode values) {
      JsonNode value = values;
      for (String name : path) {
        value = value.path(name);
      }
      return value;
    }

    ObjectNode parentIn(ObjectNode stats, String kind) {
      ObjectNode parent = stats.withObjectProperty(kind);
      for (String name : path.subList(0, path.size() - 1)) {
        parent = parent.withObjectProperty(name);
      }
      return parent;
    }
  }

  private final DeltaColumns columns;
  private final List<Column> all = new ArrayList<>();

  public FileStatistics(DeltaColumns columns) {
    this.columns = columns;
    columns.schema().columns().stream()
        .filter(column -> !columns.partition().contains(column))
        .forEach(column -> add(column, List.of()));
  }

  private void add(NestedField field, List<String> above) {
    List<String> path =
        Stream.concat(above.stream(), Stream.of(columns.physicalName(field.fieldId()))).toList();
    if (field.type().isStructType()) {
      field.type().asStructType().fields().forEach(child -> add(child, path));
    } else {
      all.add(new Column(field, path));
    }
  }

  /** An empty object if it has none that can be read. */
  public static ObjectNode of(JsonNode add) {
    try {
      return LogJson.parse(add.path("stats").asText("")) instanceof ObjectNode stats
          ? stats
          : LogJson.object();
    } catch (UncheckedIOException optional) {
      return LogJson.object();
    }
  }

  /** Only whole numbers and dates get bounds. Writers cut or round all others, each in its way. */
  public Metrics toMetrics(JsonNode stats, long rows) {
    return new Metrics(
        rows,
        null,
        null,
        null,
        null,
        bounds(stats.path("minValues")),
        bounds(stats.path("maxValues")));
  }

  private Map<Integer, ByteBuffer> bounds(JsonNode values) {
    Map<Integer, ByteBuffer> bounds = new HashMap<>();
    for (Column column : all) {
      JsonNode value = column.in(values);
      Type type = column.field().type();
      Object exact =
          switch (type.typeId()) {
            case INTEGER -> value.isInt() ? Integer.valueOf(value.asInt()) : null;
            case LONG -> value.isInt() || value.isLong() ? Long.valueOf(value.asLong()) : null;
            case DATE -> days(value.asText(""));
            default -> null;
          };
      if (exact != null) {
        bounds.put(column.field().fieldId(), Conversions.toByteBuffer(type, exact));
      }
    }
    return bounds;
  }

  private static @Nullable Integer days(String date) {
    try {
      return date.isEmpty() ? null : DateTimeUtil.daysFromDate(LocalDate.parse(date));
    } catch (DateTimeException optional) {
      return null;
    }
  }

  /**
   * Of the columns that the table's properties ask statistics of.
   *
   * @param clustering the physical paths of columns that must have them too
   */
  public ObjectNode toStats(DataFile file, TableDefinition table, Set<List<String>> clustering) {
    ObjectNode stats = LogJson.object().put("numRecords", file.recordCount());
    List<String> named =
        Arrays.stream(StringUtils.split(table.property("delta.dataSkippingStatsColumns"), ','))
            .map(name -> name.strip().replace("`", "").toLowerCase(Locale.ROOT) + ".")
            .toList();
    int first =
        NumberUtils.toInt(table.property("delta.dataSkippingNumIndexedCols"), DEFAULT_COLUMNS);
    for (int i = 0; i < all.size(); i++) {
      Column column = all.get(i);
      String name =
          columns.schema().findColumnName(column.field().fieldId()).toLowerCase(Locale.ROOT) + ".";
      boolean asked =
          named.isEmpty() ? first < 0 || i < first : named.stream().anyMatch(name::startsWith);
      if (asked || clustering.contains(column.path())) {
        describe(file, column, stats);
      }
    }
    return stats;
  }

  private static void describe(DataFile file, Column column, ObjectNode stats) {
    int id = column.field().fieldId();
    String name = column.path().get(column.path().size() - 1);
    entry(file.nullValueCounts(), id)
        .ifPresent(nulls -> column.parentIn(stats, "nullCount").put(name, nulls));
    Type type = column.field().type();
    Optional<JsonNode> min = entry(file.lowerBounds(), id).map(bound -> value(bound, type, false));
    Optional<JsonNode> max = entry(file.upperBounds(), id).map(bound -> value(bound, type, true));
    // Iceberg's bounds leave NaN out, whereas Spark takes it for the greatest number.
    if (min.isPresent() && max.isPresent() && entry(file.nanValueCounts(), id).orElse(0L) == 0) {
      column.parentIn(stats, "minValues").set(name, min.get());
      column.parentIn(stats, "maxValues").set(name, max.get());
    }
  }

  private static <V> Optional<V> entry(@Nullable Map<Integer, V> metric, int id) {
    return Optional.ofNullable(metric).map(values -> values.get(id));
  }

  /** Null for what JSON, or some reader of it, cannot express. */
  private static @Nullable JsonNode value(ByteBuffer bound, Type type, boolean isUpper) {
    ObjectNode nodes = LogJson.object();
    if (type.typeId() == Type.TypeID.STRING) {
      return nodes.textNode(text(bound));
    }
    Object value = Conversions.fromByteBuffer(type, bound);
    return switch (type.typeId()) {
      case INTEGER, LONG -> nodes.numberNode(((Number) value).longValue());
      case FLOAT, DOUBLE ->
          Double.isFinite(((Number) value).doubleValue())
              ? nodes.numberNode(((Number) value).doubleValue())
              : null;
      case DECIMAL -> nodes.numberNode((BigDecimal) value);
      case DATE ->
          nodes.textNode(
              StringUtils.left(
                  time(DateTimeUtil.dateFromDays((Integer) value).atStartOfDay(), ""),
                  "2000-01-01".length()));
      case TIMESTAMP -> {
        LocalDateTime exact = DateTimeUtil.timestampFromMicros((Long) value);
        // Not every reader allows for an upper bound that was cut to milliseconds.
        yield nodes.textNode(
            time(
                isUpper ? exact.plusNanos(999_000) : exact,
                ((Types.TimestampType) type).shouldAdjustToUTC() ? "Z" : ""));
      }
      default -> null;
    };
  }

  private static @Nullable String text(ByteBuffer bound) {
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(bound.duplicate()).toString();
    } catch (CharacterCodingException notUtf8) {
      return null;
    }
  }

  private static @Nullable String time(LocalDateTime time, String zone) {
    return time.getYear() < 1 || time.getYear() > 9999 ? null : MILLIS.format(time) + zone;
  }
}
