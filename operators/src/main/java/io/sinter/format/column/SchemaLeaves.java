package io.sinter.format.column;

import io.sinter.Internal;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;

/** A schema as Parquet's leaves. */
@Internal
public final class SchemaLeaves {
  private final Schema schema;
  private final MessageType type;
  private final List<Leaf> leaves;

  public SchemaLeaves(Schema schema) {
    this.schema = schema;
    this.type = ParquetSchemaUtil.convert(schema, "table");
    this.leaves = type.getColumns().stream().map(Leaf::of).toList();
  }

  public Schema schema() {
    return schema;
  }

  public MessageType type() {
    return type;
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
