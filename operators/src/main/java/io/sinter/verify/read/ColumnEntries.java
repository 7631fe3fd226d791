package io.sinter.verify.read;

import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.jspecify.annotations.Nullable;

/** Consecutive entries of one stored column: values, nulls and empty collections. */
final class ColumnEntries {
  static final int MAX_CAPACITY = 1024;

  /** Filled only inside a list or map. */
  final int[] reps;

  /** Filled only if some entry is not a value. */
  final int[] defs;

  /** For values that are in no dictionary. */
  final DecodedValues plain;

  /** For each entry that is a value, its index in the dictionary, if there is one. */
  final int[] ids;

  @Nullable DecodedValues dictionary;
  int count;

  /** How many entries are values. */
  int present;

  boolean endsPage;

  /** For a column with so many entries in all. */
  ColumnEntries(ColumnDescriptor column, long total) {
    int capacity = (int) Math.max(1, Math.min(MAX_CAPACITY, total));
    this.reps = new int[column.getMaxRepetitionLevel() == 0 ? 0 : capacity];
    this.defs = new int[capacity];
    this.ids = new int[capacity];
    this.plain = new DecodedValues(column.getPrimitiveType(), capacity);
  }

  int capacity() {
    return ids.length;
  }
}
