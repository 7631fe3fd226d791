package io.sinter.verify.read;

import io.sinter.delta.schema.DeltaColumns;
import io.sinter.error.GateRejection;
import io.sinter.error.SinterException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.Schema;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.schema.GroupType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.UnknownLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type.Repetition;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * How far one stored column leads into a wanted schema. Where the copier works down from the wanted
 * fields, this follows each stored column's own path.
 *
 * @param column numbered as in {@link MessageType#getColumns}
 * @param steps the wanted fields that it passes through
 * @param stray whether it leaves the wanted schema at a field for which {@code mayOmit} is false
 */
record ColumnRoute(int column, ColumnDescriptor descriptor, List<Step> steps, boolean stray) {
  /**
   * A field on the way, or the step from a list or map into one of its entries.
   *
   * @param id the field's, or for an entry the complement of its list's or map's
   * @param def the stored definition level from which it is there
   * @param rep the stored repetition level of the innermost list or map so far
   */
  record Step(int id, int def, int rep) {}

  /** Tells a field that may be left out by its id, which is null if it has none. */
  interface Omissions {
    boolean allows(@Nullable Integer id);
  }

  static List<ColumnRoute> all(
      MessageType file,
      Schema wanted,
      Supplier<NameMapping> mapping,
      @Nullable DeltaColumns delta,
      Omissions mayOmit) {
    List<ColumnRoute> routes = new ArrayList<>();
    for (ColumnDescriptor column : file.getColumns()) {
      Walk walk = new Walk(file, column.getPath(), mapping, delta);
      Integer leftAt = walk.follow(wanted);
      boolean stray = walk.left && !mayOmit.allows(leftAt);
      routes.add(new ColumnRoute(routes.size(), column, walk.steps, stray));
    }
    return routes;
  }

  /** How many steps it has in common with the way to a wanted leaf. */
  int shared(List<Integer> ids) {
    int count = 0;
    while (count < Math.min(ids.size(), steps.size()) && steps.get(count).id() == ids.get(count)) {
      count++;
    }
    return count;
  }

  /** The ids of the steps to each leaf of a type, in order. */
  static List<List<Integer>> toLeaves(Schema schema) {
    List<List<Integer>> leaves = new ArrayList<>();
    schema.columns().forEach(field -> addLeaves(field, List.of(), leaves));
    return leaves;
  }

  private static void addLeaves(
      NestedField field, List<Integer> above, List<List<Integer>> leaves) {
    List<Integer> ids = new ArrayList<>(above);
    ids.add(field.fieldId());
    if (!field.type().isNestedType()) {
      leaves.add(ids);
      return;
    } else if (!field.type().isStructType()) {
      ids.add(~field.fieldId());
    }
    field.type().asNestedType().fields().forEach(child -> addLeaves(child, ids, leaves));
  }

  private static final class Walk {
    private final MessageType file;
    private final String[] path;
    private final Supplier<NameMapping> mapping;
    private final @Nullable DeltaColumns delta;
    private final List<Step> steps = new ArrayList<>();

    /** How many names of the path lead to the current node. */
    private int depth;

    /** Whether the node is repeated, and still stands for its whole list rather than an element. */
    private boolean isBareList;

    private boolean left;

    Walk(
        MessageType file,
        String[] path,
        Supplier<NameMapping> mapping,
        @Nullable DeltaColumns delta) {
      this.delta = delta;
      this.file = file;
      this.path = path;
      this.mapping = mapping;
    }

    /** Returns the id of the stored field at which the path leaves the schema, if it does. */
    @Nullable Integer follow(Schema schema) {
      NestedField field = null;
      while (depth < path.length || isBareList) {
        if (field == null || field.type().isStructType()) {
          if (field != null && !isStruct()) {
            throw unlike(field);
          }
          descend();
          Integer id = id(field);
          Types.StructType struct = field == null ? schema.asStruct() : field.type().asStructType();
          field = id == null ? null : struct.field(id);
          if (field == null) {
            left = true;
            return id;
          }
        } else {
          field = enter(field);
        }
        addStep(field.fieldId(), isBareList ? depth - 1 : depth);
      }
      if (field != null && field.type().isNestedType() && !hasNullType()) {
        throw unlike(field);
      }
      return null;
    }

    /** Moves from a list or map to its element, key or value. */
    private NestedField enter(NestedField collection) {
      if (!collection.type().isNestedType()) {
        throw unlike(collection);
      }
      List<NestedField> parts = collection.type().asNestedType().fields();
      if (isBareList && parts.size() == 1) {
        isBareList = false;
        addStep(~collection.fieldId(), depth);
        return parts.get(0);
      }
      GroupType group = node(depth).asGroupType();
      Type repeated = node(++depth);
      boolean isList = group.getLogicalTypeAnnotation() instanceof ListLogicalTypeAnnotation;
      if (!repeated.isRepetition(Repetition.REPEATED) || isList != (parts.size() == 1)) {
        throw unlike(collection);
      }
      addStep(~collection.fieldId(), depth);
      // The element is either the repeated field itself, or one that is not repeated within it.
      if (isList
          && ParquetSchemaUtil.determineListElementType(group).isRepetition(Repetition.REPEATED)) {
        return parts.get(0);
      }
      descend();
      return parts.get(repeated.asGroupType().getFieldIndex(path[depth - 1]));
    }

    private boolean isStruct() {
      return !isBareList && node(depth).getLogicalTypeAnnotation() == null;
    }

    private boolean hasNullType() {
      return node(depth).getLogicalTypeAnnotation() instanceof UnknownLogicalTypeAnnotation;
    }

    private void descend() {
      isBareList = node(++depth).isRepetition(Repetition.REPEATED);
    }

    private @Nullable Integer id(@Nullable NestedField parent) {
      Type.ID own = node(depth).getId();
      if (delta != null) {
        return delta.idOf(
            parent == null ? null : parent.fieldId(),
            path[depth - 1],
            own == null ? null : own.intValue());
      } else if (own != null && own.intValue() >= 0) {
        return own.intValue();
      }
      MappedFields names = mapping.get().asMappedFields();
      if (parent != null) {
        MappedField above = mapping.get().find(parent.fieldId());
        names = above == null ? null : above.nestedMapping();
      }
      return names == null ? null : names.id(path[depth - 1]);
    }

    private void addStep(int id, int names) {
      String[] prefix = Arrays.copyOf(path, names);
      steps.add(
          new Step(id, file.getMaxDefinitionLevel(prefix), file.getMaxRepetitionLevel(prefix)));
    }

    private Type node(int names) {
      return file.getType(Arrays.copyOf(path, names));
    }

    private SinterException unlike(NestedField field) {
      return GateRejection.of(
          "column %s is not laid out as field %s".formatted(String.join(".", path), field.name()));
    }
  }
}
