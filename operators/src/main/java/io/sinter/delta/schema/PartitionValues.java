package io.sinter.delta.schema;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.lang3.BooleanUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.DateTimeUtil;

/**
 * Reads a file's partition values. They are never written from the result: a new file gets the very
 * strings of a file that it replaces.
 *
 * <p>Readers take a timestamp without an offset to be in their own zone. So the files whose
 * timestamps have one are shown in a second spec, and never share a rewrite with the others.
 */
@Internal
public final class PartitionValues {
  private static final Pattern OFFSET = Pattern.compile(".*:\\d\\d(\\.\\d+)?(Z|[+-]\\d\\d:\\d\\d)");

  private final DeltaColumns columns;
  private final List<PartitionSpec> specs = new ArrayList<>();

  public PartitionValues(DeltaColumns columns) {
    this.columns = columns;
    long zoned = columns.partition().stream().filter(PartitionValues::isZoned).count();
    for (int id = 0; id <= Math.min(1, zoned); id++) {
      PartitionSpec.Builder spec = PartitionSpec.builderFor(columns.schema()).withSpecId(id);
      columns.partition().forEach(column -> spec.identity(column.name()));
      specs.add(spec.build());
    }
  }

  private static boolean isZoned(NestedField column) {
    return column.type().equals(Types.TimestampType.withZone());
  }

  public List<PartitionSpec> specs() {
    return specs;
  }

  public PartitionSpec specOf(JsonNode add) {
    return specs.get(offsets(add).contains(true) ? 1 : 0);
  }

  /** Which of its timestamps have an offset. */
  public List<Boolean> offsets(JsonNode add) {
    return columns.partition().stream()
        .filter(PartitionValues::isZoned)
        .map(column -> OFFSET.matcher(text(add, column)).matches())
        .toList();
  }

  public PartitionData of(JsonNode add) {
    PartitionData tuple = new PartitionData(specs.get(0).partitionType());
    for (int i = 0; i < columns.partition().size(); i++) {
      NestedField column = columns.partition().get(i);
      String text = text(add, column);
      try {
        tuple.set(i, text.isEmpty() ? null : parse(text, column.type()));
      } catch (DateTimeException | IllegalArgumentException | ArithmeticException e) {
        throw new SinterException(
            Code.DAMAGED_TABLE,
            "The log gives %s the partition value '%s', which is no %s"
                .formatted(
                    add.path("path").asText(), StringUtils.abbreviate(text, 80), column.type()));
      }
    }
    return tuple;
  }

  private String text(JsonNode add, NestedField column) {
    String name = columns.physicalName(column.fieldId());
    JsonNode values = add.path("partitionValues");
    return values.has(name)
        ? values.path(name).asText("")
        : values
            .propertyStream()
            .filter(each -> each.getKey().equalsIgnoreCase(name))
            .map(each -> each.getValue().asText(""))
            .findAny()
            .orElse("");
  }

  private static Object parse(String text, Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> BooleanUtils.toBoolean(text.toLowerCase(Locale.ROOT), "true", "false");
      case INTEGER -> Integer.valueOf(text);
      case LONG -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text.replaceFirst("inf$", "Infinity"));
      case DOUBLE -> Double.valueOf(text.replaceFirst("inf$", "Infinity"));
      case DECIMAL -> new BigDecimal(text).setScale(((Types.DecimalType) type).scale());
      case DATE -> DateTimeUtil.daysFromDate(LocalDate.parse(text));
      case TIMESTAMP -> micros(text.replace(' ', 'T'));
      case BINARY -> ByteBuffer.wrap(text.getBytes(StandardCharsets.UTF_8));
      default -> text;
    };
  }

  private static long micros(String text) {
    return DateTimeUtil.microsFromTimestamptz(
        OFFSET.matcher(text).matches()
            ? OffsetDateTime.parse(text)
            : LocalDateTime.parse(text).atOffset(ZoneOffset.UTC));
  }
}
