package io.sinter.delta.schema;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.zip.CRC32;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Turns a Delta schema into an Iceberg one, and notes how each field is stored. */
final class SchemaReader {
  static final String ID = "delta.columnMapping.id";
  static final String PHYSICAL_NAME = "delta.columnMapping.physicalName";
  static final String NESTED_IDS = "delta.columnMapping.nested.ids";

  /** Ids that the table does not give are drawn from here up, far above those that it does. */
  static final int FIRST_MADE_UP_ID = 1 << 29;

  private static final Map<String, Type> PRIMITIVES =
      Map.ofEntries(
          Map.entry("boolean", Types.BooleanType.get()),
          Map.entry("byte", Types.IntegerType.get()),
          Map.entry("short", Types.IntegerType.get()),
          Map.entry("integer", Types.IntegerType.get()),
          Map.entry("long", Types.LongType.get()),
          Map.entry("float", Types.FloatType.get()),
          Map.entry("double", Types.DoubleType.get()),
          Map.entry("string", Types.StringType.get()),
          Map.entry("binary", Types.BinaryType.get()),
          Map.entry("date", Types.DateType.get()),
          Map.entry("timestamp", Types.TimestampType.withZone()),
          Map.entry("timestamp_ntz", Types.TimestampType.withoutZone()));

  /** Of each struct field. */
  final Map<Integer, String> physicalNames = new HashMap<>();

  /** Of the integers that are narrower than Iceberg's. */
  final Map<Integer, Integer> bitWidths = new HashMap<>();

  private final Set<Integer> taken = new HashSet<>();
  private final String table;
  private final boolean mapped;

  SchemaReader(String table, boolean mapped) {
    this.table = table;
    this.mapped = mapped;
  }

  /**
   * Every field is optional, as in the files that Spark writes. A void one is left out, since it is
   * never stored.
   */
  Types.StructType struct(JsonNode struct, String parent) {
    List<NestedField> fields = new ArrayList<>();
    for (JsonNode field : struct.path("fields")) {
      if (!field.path("type").asText().equals("void")) {
        String name = field.path("name").asText();
        JsonNode metadata = field.path("metadata");
        String physical = mapped ? metadata.path(PHYSICAL_NAME).asText(name) : name;
        int id = id(metadata.path(ID), parent + name);
        physicalNames.put(id, physical);
        fields.add(
            NestedField.optional(
                id,
                name,
                type(field.path("type"), id, parent + name, physical, metadata.path(NESTED_IDS))));
      }
    }
    return Types.StructType.of(fields);
  }

  /** The key is that of this place among the nested ids of the nearest struct field. */
  private Type type(JsonNode type, int id, String path, String key, JsonNode nestedIds) {
    BiFunction<String, String, NestedField> part =
        (name, typeField) -> {
          int partId = id(nestedIds.path(key + "." + name), path + "." + name);
          return NestedField.optional(
              partId,
              name,
              type(type.path(typeField), partId, path + "." + name, key + "." + name, nestedIds));
        };
    return switch (type.path("type").asText(type.asText())) {
      case "struct" -> struct(type, path + ".");
      case "array" -> {
        NestedField element = part.apply("element", "elementType");
        yield Types.ListType.ofOptional(element.fieldId(), element.type());
      }
      case "map" -> {
        NestedField keys = part.apply("key", "keyType");
        NestedField values = part.apply("value", "valueType");
        yield Types.MapType.ofOptional(
            keys.fieldId(), values.fieldId(), keys.type(), values.type());
      }
      case "udt" -> type(type.path("sqlType"), id, path, key, nestedIds);
      default -> primitive(type.asText(), id, path);
    };
  }

  private Type primitive(String name, int id, String path) {
    if (name.equals("byte") || name.equals("short")) {
      bitWidths.put(id, name.equals("byte") ? Byte.SIZE : Short.SIZE);
    }
    Type type =
        name.startsWith("decimal(") ? Types.fromPrimitiveString(name) : PRIMITIVES.get(name);
    if (type == null) {
      throw new SinterException(
          Code.UNSUPPORTED_TABLE,
          "Cannot maintain %s: column %s has type %s, which is not supported"
              .formatted(table, path, name));
    }
    return type;
  }

  /** One that is made up follows from the path, so that it outlasts the adding of other columns. */
  private int id(JsonNode given, String path) {
    if (mapped && given.isIntegralNumber()) {
      return given.asInt();
    }
    CRC32 checksum = new CRC32();
    checksum.update(path.getBytes(StandardCharsets.UTF_8));
    int id = FIRST_MADE_UP_ID + (int) (checksum.getValue() % FIRST_MADE_UP_ID);
    while (!taken.add(id)) {
      id++;
    }
    return id;
  }
}
