package io.sinter.format.column;

import io.sinter.Internal;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** A schema as Parquet's leaves. */
@Internal
public final class SchemaLeaves {
  /** What a new file says of itself. */
  public record Footer(MessageType type, Map<String, String> metadata) {}

  private final @Nullable Footer footer;
  private final Schema schema;
  private final MessageType type;
  private final List<Leaf> leaves;

  public SchemaLeaves(Schema schema) {
    this(schema, ParquetSchemaUtil.convert(schema, "table"), null);
  }

  /**
   * For files that are not stored as Iceberg stores them.
   *
   * @param type with an id on every field
   * @param footer null for that type, with the schema beside it
   */
  public SchemaLeaves(Schema schema, MessageType type, @Nullable Footer footer) {
    this.schema = schema;
    this.type = type;
    this.footer = footer;
    this.leaves = type.getColumns().stream().map(Leaf::of).toList();
  }

  public Schema schema() {
    return schema;
  }

  public MessageType type() {
    return type;
  }

  public Footer footer() {
    return footer == null
        ? new Footer(type, Map.of("iceberg.schema", SchemaParser.toJson(schema)))
        : footer;
  }

  public int size() {
    return leaves.size();
  }

  public int indexOf(int fieldId) {
    return leaves.stream().map(Leaf::fieldId).toList().indexOf(fieldId);
  }

  /** The name by which table properties refer to a leaf. */
  public String name(int index) {
    return schema.findColumnName(leaf(index).fieldId());
  }

  public Leaf leaf(int index) {
    return leaves.get(index);
  }
}
