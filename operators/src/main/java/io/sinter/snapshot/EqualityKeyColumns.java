package io.sinter.snapshot;

import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** The projection through which both sides of an equality delete are read. */
@Internal
public final class EqualityKeyColumns {
  private EqualityKeyColumns() {}

  /**
   * The key columns in id order, at their promoted types. A dropped column comes from the newest
   * schema that had it, because deletes written with it still apply.
   */
  public static Schema of(TableMetadata table, Collection<Integer> fieldIds) {
    if (fieldIds.isEmpty()) {
      throw new SinterException(Code.DAMAGED_TABLE, "An equality delete names no key column");
    }
    List<NestedField> columns = List.of();
    for (int id : fieldIds) {
      Schema source = newestWith(table, id);
      boolean dropped = table.schema().findField(id) == null;
      List<NestedField> path = TypeUtil.select(source, Set.of(id)).columns();
      columns = merge(columns, dropped ? List.of(asDropped(path.get(0), table.schema())) : path);
    }
    return new Schema(columns);
  }

  private static Schema newestWith(TableMetadata table, int id) {
    if (table.schema().findField(id) != null) {
      return table.schema();
    }
    return table.schemas().stream()
        .filter(schema -> schema.findField(id) != null)
        .max(Comparator.comparingInt(Schema::schemaId))
        .orElseThrow(
            () ->
                new SinterException(
                    Code.UNSUPPORTED_FILE,
                    "An equality delete uses field "
                        + id
                        + ", which is in none of the schemas. Add an old schema that has it back to the table's metadata"));
  }

  /** Newer files lack a dropped column, and its name may have gone to another. */
  private static NestedField asDropped(NestedField field, Schema current) {
    NestedField.Builder builder = NestedField.from(field);
    if (field.type().isStructType()) {
      List<NestedField> children = new ArrayList<>();
      field.type().asStructType().fields().forEach(f -> children.add(asDropped(f, current)));
      builder.ofType(StructType.of(children));
    }
    if (current.findField(field.fieldId()) == null) {
      builder.asOptional().withName("_dropped_" + field.fieldId());
    }
    return builder.build();
  }

  private static List<NestedField> merge(List<NestedField> first, List<NestedField> second) {
    Map<Integer, NestedField> byId = new TreeMap<>();
    first.forEach(field -> byId.put(field.fieldId(), field));
    second.forEach(field -> byId.merge(field.fieldId(), field, EqualityKeyColumns::merge));
    return List.copyOf(byId.values());
  }

  private static NestedField merge(NestedField first, NestedField second) {
    if (!first.type().isStructType()) {
      return first;
    }
    List<NestedField> children =
        merge(first.type().asStructType().fields(), second.type().asStructType().fields());
    return NestedField.from(first).ofType(StructType.of(children)).build();
  }
}
