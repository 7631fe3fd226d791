package io.sinter.rewrite.sort;

import io.sinter.format.column.GrowingBuffer;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.row.EncodedRows;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.SortField;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** The keys by which a task sorts: a row's new partition, if it gets one, and then its order. */
final class SortKeys {
  /** Longer values are sampled by their start, which keeps a column's sample near a megabyte. */
  static final int SAMPLED_BYTES = 128;

  private final List<SortKeyField> partition;
  private final List<SortKeyField> order;
  private final @Nullable ZOrderCurve curve;
  private final GrowingBuffer value = new GrowingBuffer();

  /**
   * For rows of these columns.
   *
   * @param curve null unless the fields of the order are interleaved
   */
  SortKeys(
      SchemaLeaves columns,
      List<PartitionField> partition,
      List<SortField> order,
      @Nullable ZOrderCurve curve) {
    this.partition = partition.stream().map(field -> new SortKeyField(columns, field)).toList();
    this.order = order.stream().map(field -> new SortKeyField(columns, field)).toList();
    this.curve = curve;
  }

  /** A row's partition, and the start of each field of its order. */
  record Sampled(ByteBuffer partition, List<byte[]> fields) {}

  /** Replaces the buffer's content by the row's key, and returns the length of its partition. */
  int write(EncodedRows row, GrowingBuffer key) {
    key.size = 0;
    for (int i = 0; i < partition.size(); i++) {
      partition.get(i).write(row, key);
    }
    int start = curve == null ? key.size : curve.begin(key);
    for (int i = 0; i < order.size(); i++) {
      if (curve == null) {
        order.get(i).write(row, key);
      } else {
        value.size = 0;
        order.get(i).write(row, value);
        curve.fill(key, start, i, value.bytes, value.size);
      }
    }
    return start;
  }

  Sampled sample(EncodedRows row) {
    List<byte[]> fields = new ArrayList<>();
    for (SortKeyField field : order) {
      value.size = 0;
      field.write(row, value);
      fields.add(Arrays.copyOf(value.bytes, Math.min(value.size, SAMPLED_BYTES)));
    }
    value.size = 0;
    partition.forEach(field -> field.write(row, value));
    return new Sampled(ByteBuffer.wrap(Arrays.copyOf(value.bytes, value.size)), fields);
  }

  /** About the key that the sampled row has. */
  byte[] keyOf(Sampled row) {
    GrowingBuffer key = new GrowingBuffer();
    key.put(ByteBuffers.toByteArray(row.partition()), 0, row.partition().remaining());
    int start = curve == null ? key.size : curve.begin(key);
    for (int i = 0; i < order.size(); i++) {
      byte[] field = row.fields().get(i);
      if (curve == null) {
        key.put(field, 0, field.length);
      } else {
        curve.fill(key, start, i, field, field.length);
      }
    }
    return Arrays.copyOf(key.bytes, key.size);
  }

  /** The values of the row's new partition. */
  List<@Nullable Object> partitionOf(EncodedRows row) {
    List<@Nullable Object> values = new ArrayList<>();
    partition.forEach(field -> values.add(field.value(row)));
    return values;
  }

  /** Engines would disagree on the partition of a string that is not UTF-8. */
  boolean hasPartition(EncodedRows row) {
    for (int i = 0; i < partition.size(); i++) {
      if (partition.get(i).isMalformed(row)) {
        return false;
      }
    }
    return true;
  }
}
