package io.sinter.parquet;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.schema.GroupType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type.Repetition;
import org.jspecify.annotations.Nullable;

/** Where a file with a given schema keeps each wanted leaf. */
final class Binding {
  /** What a file has for one leaf. */
  sealed interface Source {}

  /** The cases in which there is no column to read. */
  enum Lacking implements Source {
    /** The file was written without the leaf's top-level field. */
    ABSENT,
    /** Only Iceberg's row readers know how to make the wanted values of what is there. */
    FOREIGN
  }

  /**
   * A column that holds the wanted values as they are.
   *
   * @param defMap the wanted definition level for each stored one, or null if they are the same
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  record Stored(int column, Leaf leaf, int @Nullable [] defMap) implements Source {}

  private Binding() {}

  /** One source for each leaf of the wanted schema. */
  static List<Source> of(MessageType wanted, MessageType file) {
    List<ColumnDescriptor> columns = file.getColumns();
    Map<List<String>, Integer> indexes = new HashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      indexes.put(List.of(columns.get(i).getPath()), i);
    }
    // Without an id on every field, columns are found by a name mapping.
    boolean hasIds =
        indexes.size() == columns.size()
            && file.getFields().stream().allMatch(field -> field.getId() != null);
    List<Source> sources = new ArrayList<>();
    for (String[] path : wanted.getPaths()) {
      sources.add(hasIds ? find(wanted, path, file, columns, indexes) : Lacking.FOREIGN);
    }
    return sources;
  }

  private static Source find(
      MessageType wantedRoot,
      String[] path,
      MessageType fileRoot,
      List<ColumnDescriptor> columns,
      Map<List<String>, Integer> indexes) {
    Type wanted = wantedRoot;
    Type stored = fileRoot;
    List<String> storedPath = new ArrayList<>();
    // A stored level stands for the highest wanted level that it proves.
    int[] defMap = new int[path.length + 1];
    int storedDef = 0;
    for (String name : path) {
      GroupType parent = wanted.asGroupType();
      wanted = parent.getType(name);
      stored = counterpart(parent, wanted, stored.asGroupType());
      if (stored == null) {
        return storedPath.isEmpty() ? Lacking.ABSENT : Lacking.FOREIGN;
      }
      if (!fits(wanted, stored)) {
        return Lacking.FOREIGN;
      }
      storedPath.add(stored.getName());
      int wantedDef = defMap[storedDef] + (wanted.isRepetition(Repetition.REQUIRED) ? 0 : 1);
      storedDef += stored.isRepetition(Repetition.REQUIRED) ? 0 : 1;
      defMap[storedDef] = wantedDef;
    }
    int column = Objects.requireNonNull(indexes.get(storedPath));
    return new Stored(
        column, Leaf.of(columns.get(column)), defMap[storedDef] == storedDef ? null : defMap);
  }

  private static @Nullable Type counterpart(GroupType parent, Type wanted, GroupType stored) {
    // The repeated group inside a list or map has no id.
    if (wanted.isRepetition(Repetition.REPEATED)) {
      return stored.getFieldCount() == parent.getFieldCount() ? stored.getType(0) : null;
    }
    for (Type field : stored.getFields()) {
      if (wanted.getId().equals(field.getId())) {
        return field;
      }
    }
    return null;
  }

  private static boolean fits(Type wanted, Type stored) {
    boolean relaxed =
        wanted.isRepetition(Repetition.OPTIONAL) && stored.isRepetition(Repetition.REQUIRED);
    if (wanted.isPrimitive() != stored.isPrimitive()
        || (wanted.getRepetition() != stored.getRepetition() && !relaxed)) {
      return false;
    }
    if (wanted.isPrimitive()) {
      return sameValues(wanted.asPrimitiveType(), stored.asPrimitiveType());
    }
    return wanted.isRepetition(Repetition.REPEATED)
        ? wanted.asGroupType().getFieldCount() == stored.asGroupType().getFieldCount()
        : Objects.equals(wanted.getLogicalTypeAnnotation(), stored.getLogicalTypeAnnotation());
  }

  /** Integers are decoded to longs, so a promotion from int to long needs no work. */
  private static boolean sameValues(PrimitiveType wanted, PrimitiveType stored) {
    PrimitiveTypeName kind = wanted.getPrimitiveTypeName();
    boolean widened =
        kind == PrimitiveTypeName.INT64 && stored.getPrimitiveTypeName() == PrimitiveTypeName.INT32;
    if (kind != stored.getPrimitiveTypeName() && !widened) {
      return false;
    }
    if (kind == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
        && wanted.getTypeLength() != stored.getTypeLength()) {
      return false;
    }
    LogicalTypeAnnotation meaning = wanted.getLogicalTypeAnnotation();
    LogicalTypeAnnotation found = stored.getLogicalTypeAnnotation();
    if (meaning instanceof DecimalLogicalTypeAnnotation decimal
        && found instanceof DecimalLogicalTypeAnnotation narrower) {
      return decimal.getScale() == narrower.getScale()
          && decimal.getPrecision() >= narrower.getPrecision();
    }
    if (meaning == null && found instanceof IntLogicalTypeAnnotation integer) {
      return integer.isSigned();
    }
    return Objects.equals(meaning, found);
  }
}
