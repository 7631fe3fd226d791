package io.sinter.verify.splice;

import io.sinter.error.GateRejection;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnChunk;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.RowGroup;

/** A row group of an input, and the one of an output that should be its copy. */
record GroupPair(OpenFile input, RowGroup original, OpenFile output, RowGroup copy) {
  static long start(ColumnChunk chunk) {
    ColumnMetaData meta = chunk.meta_data;
    return meta.dictionary_page_offset > 0 ? meta.dictionary_page_offset : meta.data_page_offset;
  }

  static long start(RowGroup group) {
    return start(group.columns.get(0));
  }

  static long size(RowGroup group) {
    return group.columns.stream().mapToLong(chunk -> chunk.meta_data.total_compressed_size).sum();
  }

  /** How far the bytes have moved. */
  long shift() {
    return start(copy) - start(original);
  }

  int columns() {
    return original.columns.size();
  }

  void require(boolean same, String what) {
    if (!same) {
      throw GateRejection.of(
          "a row group that %s took from %s differs in its %s"
              .formatted(output.location(), input.location(), what));
    }
  }

  void require(boolean same, String what, int column) {
    if (!same) {
      require(false, what + " of column " + name(column));
    }
  }

  String name(int column) {
    return String.join(".", input.parquet().column(column).getPath());
  }
}
