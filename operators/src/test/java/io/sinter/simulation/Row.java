package io.sinter.simulation;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;

/**
 * A row of the model. It knows nothing of files, positions or sequence numbers.
 *
 * @param values by field id, for the columns that the table had when the row was written
 * @param spec the partitioning under which it was written, which limits the deletes that reach it
 */
record Row(Map<Integer, Object> values, PartitionSpec spec) {
  static final int ID = 1;
  static final int REGION = 2;

  /** No two rows have the same value in this column, and it is never dropped. */
  static final int TAG = 3;

  static final int IDS_PER_PARTITION = 8;

  String tag() {
    return (String) values.get(TAG);
  }

  /** What a query with this schema must return. */
  Record in(Schema schema) {
    Record record = GenericRecord.create(schema);
    for (Types.NestedField field : schema.columns()) {
      Object value = values.getOrDefault(field.fieldId(), field.initialDefault());
      boolean promoted = value instanceof Integer && field.type().equals(Types.LongType.get());
      record.setField(field.name(), promoted ? (Object) ((Integer) value).longValue() : value);
    }
    return record;
  }

  /** Whether an equality delete of the other row's key, in its partition, reaches this row. */
  boolean isDeletedBy(Row delete, List<Integer> key) {
    boolean inScope =
        delete.spec.isUnpartitioned()
            || (delete.spec.specId() == spec.specId()
                && spec.fields().stream()
                    .allMatch(field -> Objects.equals(partition(field), delete.partition(field))));
    return inScope
        && key.stream().allMatch(id -> Objects.equals(values.get(id), delete.values.get(id)));
  }

  private Object partition(PartitionField field) {
    Object source = values.get(field.sourceId());
    if (field.transform().isVoid()) {
      return null;
    }
    return field.transform().isIdentity() ? source : (Integer) source / IDS_PER_PARTITION;
  }
}
