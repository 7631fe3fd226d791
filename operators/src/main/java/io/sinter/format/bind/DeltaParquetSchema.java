package io.sinter.format.bind;

import io.sinter.Internal;
import io.sinter.delta.schema.DeltaColumns;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Types;

/** The Parquet schema of a Delta table's new files. */
@Internal
public final class DeltaParquetSchema {
  private DeltaParquetSchema() {}

  /** With physical names, and an id on every field. */
  public static MessageType withAllIds(DeltaColumns columns) {
    return message(columns, id -> true);
  }

  /** The same, with only the ids that the table has given out. */
  public static MessageType forFooter(DeltaColumns columns) {
    return message(columns, DeltaColumns::isStored);
  }

  private static MessageType message(DeltaColumns columns, IntPredicate keepsId) {
    List<Type> fields = ParquetSchemaUtil.convert(columns.rowSchema(), "table").getFields();
    return new MessageType(
        "table", fields.stream().map(field -> stored(field, columns, keepsId)).toList());
  }

  private static Type stored(Type field, DeltaColumns columns, IntPredicate keepsId) {
    int id = field.getId() == null ? -1 : field.getId().intValue();
    Types.Builder<?, ? extends Type> stored;
    if (field.isPrimitive()) {
      PrimitiveType leaf = field.asPrimitiveType();
      Integer bits = columns.bitWidth(id);
      stored =
          Types.primitive(leaf.getPrimitiveTypeName(), field.getRepetition())
              .length(leaf.getTypeLength())
              .as(
                  bits == null
                      ? leaf.getLogicalTypeAnnotation()
                      : LogicalTypeAnnotation.intType(bits, true));
    } else {
      stored =
          Types.buildGroup(field.getRepetition())
              .as(field.getLogicalTypeAnnotation())
              .addFields(
                  field.asGroupType().getFields().stream()
                      .map(child -> stored(child, columns, keepsId))
                      .toArray(Type[]::new));
    }
    if (id >= 0 && keepsId.test(id)) {
      stored.id(id);
    }
    return stored.named(StringUtils.defaultIfEmpty(columns.physicalName(id), field.getName()));
  }
}
