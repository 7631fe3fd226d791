package io.sinter.verify.read;

import io.sinter.error.GateRejection;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.UnknownLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * How the words of one wanted leaf follow from a stored column, in files of one schema.
 *
 * @param route the column that leads furthest towards the leaf; null if none leads that way
 * @param depths for each stored definition level, how many steps of the way are there
 * @param maxRep entries that repeat at a higher level belong to a list that the leaf is not in
 * @param length the steps of the whole way
 * @param repeated whether the leaf is inside a list or map
 * @param meaning null unless the column holds the leaf's own values
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
record LeafPlan(
    NestedField field,
    @Nullable ColumnRoute route,
    int[] depths,
    int maxRep,
    int length,
    boolean repeated,
    ValueFingerprints.@Nullable Meaning meaning) {

  static LeafPlan of(
      Schema schema, List<Integer> way, List<ColumnRoute> routes, ValueFingerprints words) {
    NestedField field = schema.findField(way.get(way.size() - 1));
    boolean repeated = way.stream().anyMatch(id -> id < 0);
    ColumnRoute best = null;
    int shared = 0;
    for (ColumnRoute route : routes) {
      int steps = route.shared(way);
      if (steps > shared || (steps == shared && best != null && reps(route) < reps(best))) {
        best = route;
        shared = steps;
      }
    }
    if (best == null) {
      return new LeafPlan(field, null, new int[] {0}, 0, way.size(), repeated, null);
    }
    List<ColumnRoute.Step> steps = best.steps().subList(0, shared);
    int[] depths = new int[best.descriptor().getMaxDefinitionLevel() + 1];
    Arrays.setAll(depths, def -> (int) steps.stream().filter(step -> step.def() <= def).count());
    PrimitiveType stored = best.descriptor().getPrimitiveType();
    ValueFingerprints.Meaning meaning = null;
    if (shared == way.size()
        && !(stored.getLogicalTypeAnnotation() instanceof UnknownLogicalTypeAnnotation)) {
      meaning = words.meaning(stored, field.type());
      if (meaning == null) {
        throw GateRejection.of("column '" + stored + "' is no " + field.type());
      }
    }
    return new LeafPlan(
        field, best, depths, steps.get(shared - 1).rep(), way.size(), repeated, meaning);
  }

  private static int reps(ColumnRoute route) {
    return route.descriptor().getMaxRepetitionLevel();
  }

  boolean storedRepeats() {
    return route != null && reps(route) > 0;
  }

  /**
   * Whether the column holds the leaf's values in the leaf's own unit, as signed whole numbers or
   * as plain bytes. Only then do its values compare with another file's, and with its own bounds.
   */
  boolean isOrderedAsStored() {
    if (route == null || meaning == null || storedRepeats()) {
      return false;
    }
    PrimitiveTypeName kind = route.descriptor().getPrimitiveType().getPrimitiveTypeName();
    LogicalTypeAnnotation mark = route.descriptor().getPrimitiveType().getLogicalTypeAnnotation();
    if (kind == PrimitiveTypeName.INT32 || kind == PrimitiveTypeName.INT64) {
      return countsInOwnUnit(mark);
    }
    return switch (field.type().typeId()) {
      case STRING, BINARY, FIXED ->
          kind != PrimitiveTypeName.INT96
              && (mark == null || mark instanceof StringLogicalTypeAnnotation);
      default -> false;
    };
  }

  private boolean countsInOwnUnit(@Nullable LogicalTypeAnnotation mark) {
    return switch (field.type().typeId()) {
      case INTEGER, LONG -> !(mark instanceof IntLogicalTypeAnnotation each) || each.isSigned();
      case DATE -> true;
      case DECIMAL ->
          mark instanceof DecimalLogicalTypeAnnotation each
              && each.getScale() == ((Types.DecimalType) field.type()).scale();
      case TIME ->
          mark instanceof TimeLogicalTypeAnnotation each && each.getUnit() == TimeUnit.MICROS;
      case TIMESTAMP -> isTimestamp(mark, TimeUnit.MICROS);
      case TIMESTAMP_NANO -> isTimestamp(mark, TimeUnit.NANOS);
      default -> false;
    };
  }

  private static boolean isTimestamp(@Nullable LogicalTypeAnnotation mark, TimeUnit unit) {
    return mark instanceof TimestampLogicalTypeAnnotation each && each.getUnit() == unit;
  }

  /** Whether the file has the leaf's parent, but not the leaf. Only then is it filled in. */
  boolean lacksOnlyLeaf() {
    return depths[depths.length - 1] == length - 1;
  }
}
