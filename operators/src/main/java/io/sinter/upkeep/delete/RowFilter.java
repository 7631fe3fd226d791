package io.sinter.upkeep.delete;

import io.sinter.catalog.TableView;
import io.sinter.format.FileScan;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.row.EncodedRows;
import io.sinter.format.row.FieldReader;
import io.sinter.io.PackedList;
import io.sinter.snapshot.ManifestCache;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Finds the rows of data files that match a predicate, deleted or not. */
final class RowFilter implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Writers disagree on the order of these, or Iceberg on their unit, so bounds may mislead. */
  private static final Set<Type.TypeID> UNRELIABLE_BOUNDS =
      EnumSet.of(
          Type.TypeID.FLOAT, Type.TypeID.DOUBLE, Type.TypeID.UUID, Type.TypeID.TIMESTAMP_NANO);

  private final Expression predicate;
  private final Schema columns;
  private final boolean trustsBounds;

  RowFilter(Expression predicate, Schema schema) {
    Set<Integer> ids = Binder.boundReferences(schema.asStruct(), List.of(predicate), true);
    this.predicate = predicate;
    this.columns = TypeUtil.select(schema, ids);
    this.trustsBounds =
        ids.stream().noneMatch(id -> UNRELIABLE_BOUNDS.contains(schema.findType(id).typeId()));
  }

  /** The files of a data manifest that may have a match. */
  PackedList<DataFile> candidates(TableView table, ManifestFile manifest) {
    PackedList<DataFile> found = new PackedList<>();
    try (var reader = ManifestCache.open(table, manifest)) {
      Expression filter = trustsBounds ? predicate : Expressions.alwaysTrue();
      // An imported file's bounds may be in its own unit, or unsigned.
      boolean imports = table.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING);
      (imports
              ? reader.filterPartitions(Projections.inclusive(reader.spec()).project(filter))
              : reader.filterRows(filter))
          .forEach(file -> found.add((DataFile) file.copyWithoutStats()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return found.packed();
  }

  /** Whether the file's partition shows that every row matches, so that it need not be read. */
  boolean matchesAll(TableView table, DataFile file) {
    PartitionSpec spec = table.spec(file);
    return trustsBounds
        && new Evaluator(spec.partitionType(), Projections.strict(spec).project(predicate))
            .eval(file.partition());
  }

  RoaringBitmap read(TableView table, DataFile file) {
    if (matchesAll(table, file)) {
      return RoaringBitmap.bitmapOfRange(0, file.recordCount());
    }
    Evaluator evaluator = new Evaluator(columns.asStruct(), predicate);
    RoaringBitmap rows = new RoaringBitmap();
    SchemaLeaves leaves = new SchemaLeaves(columns);
    EncodedRows encoded = new EncodedRows(leaves);
    StructLike current = new CurrentRow(columns.asStruct(), leaves, encoded);
    try (FileScan scan = new FileScan(table, List.of(file), leaves)) {
      scan.next(
          batches ->
              encoded.read(
                  batches,
                  (position, row) -> {
                    if (evaluator.eval(current)) {
                      rows.add(position);
                    }
                  }));
    }
    rows.runOptimize();
    return rows;
  }

  /** The row being read, or a struct in it, as expressions see it. */
  private static final class CurrentRow implements StructLike {
    private final List<Supplier<@Nullable Object>> fields = new ArrayList<>();

    CurrentRow(Types.StructType type, SchemaLeaves leaves, EncodedRows row) {
      for (NestedField field : type.fields()) {
        FieldReader reader = new FieldReader(leaves, field.fieldId());
        if (field.type().isNestedType()) {
          // All that an expression can ask of a list or map is whether it is null.
          Object nested =
              field.type().isStructType()
                  ? new CurrentRow(field.type().asStructType(), leaves, row)
                  : field.type().isListType() ? List.of() : Map.of();
          fields.add(() -> reader.isNull(row) ? null : nested);
        } else {
          fields.add(() -> reader.value(row));
        }
      }
    }

    @Override
    public int size() {
      return fields.size();
    }

    @Override
    public <T> @Nullable T get(int position, Class<T> javaClass) {
      return javaClass.cast(fields.get(position).get());
    }

    @Override
    public <T> void set(int position, T value) {
      throw new UnsupportedOperationException("A stored row cannot change");
    }
  }
}
