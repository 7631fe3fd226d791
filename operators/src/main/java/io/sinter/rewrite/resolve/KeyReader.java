package io.sinter.rewrite.resolve;

import io.sinter.catalog.TableView;
import io.sinter.format.FileScan;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.row.KeyEncoder;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Reads one set of key columns from data files and equality delete files, as bytes. */
final class KeyReader {
  private final TableView table;
  private final SchemaLeaves columns;
  private final KeyEncoder keys;

  KeyReader(TableView table, Schema keyColumns) {
    this.table = table;
    this.columns = new SchemaLeaves(keyColumns);
    this.keys = new KeyEncoder(columns);
  }

  /** Reads the files in order, up to the first for which there is no consumer. */
  <F extends ContentFile<?>> void read(
      List<F> files, Function<F, KeyEncoder.@Nullable KeyConsumer> consumers) {
    try (FileScan scan = new FileScan(table, files, columns)) {
      for (F file : files) {
        KeyEncoder.KeyConsumer consumer = consumers.apply(file);
        if (consumer == null) {
          return;
        }
        scan.next(batches -> keys.read(batches, consumer));
      }
    }
  }
}
