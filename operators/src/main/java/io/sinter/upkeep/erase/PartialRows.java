package io.sinter.upkeep.erase;

import io.sinter.catalog.TableView;
import io.sinter.format.FileScan;
import io.sinter.format.StoredFields;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.row.EncodedRows;
import io.sinter.format.row.FieldReader;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.mutable.MutableBoolean;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.BoundPredicate;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Or;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Holds a predicate against what has only some of a row's columns: a delete file, a column's
 * bounds, a partition. It matches only if those columns are enough to satisfy the predicate.
 */
final class PartialRows {
  private final Schema schema;
  private final Expression bound;
  private final Set<Integer> ids;

  PartialRows(Expression predicate, Schema schema) {
    this.schema = schema;
    this.bound = Binder.bind(schema.asStruct(), Expressions.rewriteNot(predicate), true);
    this.ids = new HashSet<>(Binder.boundReferences(schema.asStruct(), List.of(predicate), true));
    ids.removeIf(id -> !schema.findType(id).isPrimitiveType());
  }

  /** The predicate's primitive columns. */
  Set<Integer> ids() {
    return ids;
  }

  Type type(int id) {
    return schema.findType(id);
  }

  /** Whether these values, by field id, satisfy it. */
  boolean match(Map<Integer, ? extends @Nullable Object> values) {
    return match(bound, values);
  }

  @SuppressWarnings("unchecked") // Each value has its column's type.
  private static boolean match(Expression part, Map<Integer, ? extends @Nullable Object> values) {
    if (part instanceof And both) {
      return match(both.left(), values) && match(both.right(), values);
    } else if (part instanceof Or either) {
      return match(either.left(), values) || match(either.right(), values);
    } else if (part instanceof BoundPredicate<?> test) {
      Object value = values.get(test.ref().fieldId());
      return value == null
          ? test.op() == Expression.Operation.IS_NULL && values.containsKey(test.ref().fieldId())
          : ((BoundPredicate<Object>) test).test(value);
    }
    return part.op() == Expression.Operation.TRUE;
  }

  /** Whether a file of any kind stores a matching row. No manifest need list it. */
  boolean areIn(TableView table, String location, FileFormat format) {
    // Described as a delete file, it is given no partition's values.
    DeleteFile file =
        FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
            .ofPositionDeletes()
            .withPath(location)
            .withFormat(format)
            .withFileSizeInBytes(table.io().newInputFile(location).getLength())
            .withRecordCount(StoredFields.rows(table.io(), location, format))
            .build();
    Set<Integer> stored = StoredFields.ids(table.io(), file);
    Set<Integer> known = new HashSet<>(ids);
    if (!stored.isEmpty()) {
      known.retainAll(stored);
    }
    if (known.isEmpty()) {
      return file.recordCount() > 0 && match(Map.of());
    }
    Schema columns = TypeUtil.select(schema, known);
    int rowId = MetadataColumns.DELETE_FILE_ROW_FIELD_ID;
    return read(
        table,
        file,
        stored.contains(rowId)
            ? new Schema(
                Types.NestedField.optional(
                    rowId, MetadataColumns.DELETE_FILE_ROW_FIELD_NAME, columns.asStruct()))
            : columns,
        known);
  }

  private boolean read(TableView table, DeleteFile file, Schema columns, Set<Integer> known) {
    SchemaLeaves leaves = new SchemaLeaves(columns);
    Map<Integer, FieldReader> readers = new HashMap<>();
    known.forEach(id -> readers.put(id, new FieldReader(leaves, id)));
    Map<Integer, @Nullable Object> values = new HashMap<>();
    MutableBoolean found = new MutableBoolean();
    EncodedRows.RowConsumer test =
        (position, row) -> {
          readers.forEach((id, reader) -> values.put(id, reader.value(row)));
          found.setValue(found.isTrue() || match(values));
        };
    try (FileScan scan = new FileScan(table, List.of(file), leaves)) {
      scan.next(batches -> new EncodedRows(leaves).read(batches, test));
    }
    return found.isTrue();
  }
}
