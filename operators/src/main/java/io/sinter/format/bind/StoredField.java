package io.sinter.format.bind;

import io.sinter.Internal;
import io.sinter.format.column.Leaf;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.schema.GroupType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.UnknownLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type.Repetition;
import org.jspecify.annotations.Nullable;

/**
 * A field of a file's schema, with each way of laying out a list or map reduced to one shape.
 *
 * @param id null if the file gives it none
 * @param def the definition level from which the field is not null. A list or map has an entry from
 *     the next one
 * @param children a struct's fields, a list's element, or a map's key and value
 * @param leaves the columns that it consists of
 */
@Internal
public record StoredField(
    String name,
    @Nullable Integer id,
    Shape shape,
    int def,
    List<StoredField> children,
    List<StoredLeaf> leaves) {

  public enum Shape {
    PRIMITIVE,
    STRUCT,
    LIST,
    MAP,
    /** Parquet's null type, which stands for a field of any shape that is always null. */
    NULL,
    /** Marked as something else, or as a list or map without being laid out as one. */
    UNKNOWN
  }

  /** A column, numbered as in {@link MessageType#getColumns}. */
  record StoredLeaf(int column, Leaf leaf) {}

  public static StoredField root(MessageType schema) {
    return new Parser(schema.getColumns()).once(schema, 0, false);
  }

  /** Applies the backward-compatibility rules of Parquet's LogicalTypes.md. */
  private static final class Parser {
    private final List<ColumnDescriptor> columns;
    private int nextColumn;

    Parser(List<ColumnDescriptor> columns) {
      this.columns = columns;
    }

    /** A repeated field outside a list or map is a required list of required elements. */
    private StoredField field(Type type, int defAbove) {
      if (type.isRepetition(Repetition.REPEATED)) {
        return group(type, true, Shape.LIST, defAbove, List.of(once(type, defAbove + 1, false)));
      }
      return once(type, defAbove + (type.isRepetition(Repetition.OPTIONAL) ? 1 : 0), true);
    }

    /** One occurrence of the type, whatever its own repetition. */
    StoredField once(Type type, int def, boolean keepsId) {
      LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
      if (type.isPrimitive()) {
        StoredLeaf leaf = new StoredLeaf(nextColumn, Leaf.of(columns.get(nextColumn++)));
        Shape shape =
            meaning instanceof UnknownLogicalTypeAnnotation ? Shape.NULL : Shape.PRIMITIVE;
        return new StoredField(
            type.getName(), id(type, keepsId), shape, def, List.of(), List.of(leaf));
      }
      GroupType group = type.asGroupType();
      Type repeated =
          group.getFieldCount() == 1 && group.getType(0).isRepetition(Repetition.REPEATED)
              ? group.getType(0)
              : null;
      boolean isList = meaning instanceof ListLogicalTypeAnnotation;
      boolean isMap =
          meaning instanceof MapLogicalTypeAnnotation
              || meaning instanceof MapKeyValueTypeAnnotation;
      if (isList && repeated != null) {
        List<StoredField> element =
            isElement(repeated, group)
                ? List.of(once(repeated, def + 1, true))
                : fields(repeated.asGroupType(), def + 1);
        return group(type, keepsId, Shape.LIST, def, element);
      } else if (isMap && repeated != null && isKeyValue(repeated)) {
        return group(type, keepsId, Shape.MAP, def, fields(repeated.asGroupType(), def + 1));
      }
      Shape shape = meaning == null ? Shape.STRUCT : Shape.UNKNOWN;
      return group(type, keepsId, shape, def, fields(group, def));
    }

    /** Whether a list has two levels rather than three. */
    private static boolean isElement(Type repeated, GroupType list) {
      return repeated.isPrimitive()
          || repeated.asGroupType().getFieldCount() != 1
          || repeated.asGroupType().getType(0).isRepetition(Repetition.REPEATED)
          || repeated.getName().equals("array")
          || repeated.getName().equals(list.getName() + "_tuple");
    }

    private static boolean isKeyValue(Type repeated) {
      int fields = repeated.isPrimitive() ? 0 : repeated.asGroupType().getFieldCount();
      return fields == 1 || fields == 2;
    }

    private List<StoredField> fields(GroupType group, int def) {
      List<StoredField> fields = new ArrayList<>();
      group.getFields().forEach(type -> fields.add(field(type, def)));
      return fields;
    }

    private static StoredField group(
        Type type, boolean keepsId, Shape shape, int def, List<StoredField> children) {
      List<StoredLeaf> leaves = children.stream().flatMap(child -> child.leaves.stream()).toList();
      return new StoredField(type.getName(), id(type, keepsId), shape, def, children, leaves);
    }

    /** Arrow has written -1 for a field without an id. */
    private static @Nullable Integer id(Type type, boolean keepsId) {
      return keepsId && type.getId() != null && type.getId().intValue() >= 0
          ? Integer.valueOf(type.getId().intValue())
          : null;
    }
  }
}
