package io.sinter.delta.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.delta.log.LogJson;
import io.sinter.delta.log.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;

/** Gives a table's fields the ids that Iceberg's readers need. */
@Internal
public final class ColumnMapping {
  private int lastId;

  private ColumnMapping(int lastId) {
    this.lastId = lastId;
  }

  /**
   * With column mapping on, and an id for every field, element, key and value. Names stay as the
   * files store them, so no file has to change for the sake of Delta's readers.
   */
  public static TableDefinition complete(TableDefinition table) {
    boolean mapped = !table.mappingMode().equals("none");
    JsonNode schema = table.schema();
    if (!mapped) {
      schema
          .findValues("metadata")
          .forEach(
              stale ->
                  ((ObjectNode) stale)
                      .remove(
                          List.of(
                              SchemaReader.ID,
                              SchemaReader.PHYSICAL_NAME,
                              SchemaReader.NESTED_IDS)));
    }
    int highest =
        Stream.concat(
                schema.findValues(SchemaReader.ID).stream(),
                schema.findValues(SchemaReader.NESTED_IDS).stream().flatMap(JsonNode::valueStream))
            .mapToInt(JsonNode::asInt)
            .reduce(NumberUtils.toInt(table.property(TableDefinition.MAX_COLUMN_ID)), Math::max);
    ColumnMapping ids = new ColumnMapping(highest);
    ids.assign(schema, "", LogJson.object());
    Map<String, String> configuration = table.configuration();
    configuration.put(TableDefinition.MAPPING_MODE, mapped ? table.mappingMode() : "name");
    configuration.put(TableDefinition.MAX_COLUMN_ID, String.valueOf(ids.lastId));
    return table.withSchema(schema).withConfiguration(configuration);
  }

  /** The metadata is that of the nearest struct field, and the key leads from it to this type. */
  private void assign(JsonNode type, String key, ObjectNode metadata) {
    for (JsonNode field : type.path("fields")) {
      ObjectNode own = field.withObjectProperty("metadata");
      own.putIfAbsent(SchemaReader.PHYSICAL_NAME, field.path("name"));
      if (!own.has(SchemaReader.ID)) {
        own.put(SchemaReader.ID, ++lastId);
      }
      assign(field.path("type"), own.path(SchemaReader.PHYSICAL_NAME).asText(), own);
    }
    for (String part : List.of("element", "key", "value")) {
      if (type.has(part + "Type")) {
        ObjectNode nested = metadata.withObjectProperty(SchemaReader.NESTED_IDS);
        if (!nested.has(key + "." + part)) {
          nested.put(key + "." + part, ++lastId);
        }
        assign(type.path(part + "Type"), key + "." + part, metadata);
      }
    }
  }
}
