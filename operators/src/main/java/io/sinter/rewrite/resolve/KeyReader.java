package io.sinter.rewrite.resolve;

import io.sinter.catalog.TableView;
import io.sinter.format.Scan;
import io.sinter.format.column.Columns;
import io.sinter.format.row.Keys;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Reads one set of key columns from data files and equality delete files, as bytes. */
final class KeyReader {
  private final TableView table;
  private final Columns columns;
  private final Keys keys;

  KeyReader(TableView table, Schema keyColumns) {
    this.table = table;
    this.columns = new Columns(keyColumns);
    this.keys = new Keys(columns);
  }

  /** Reads the files in order, up to the first for which there is no consumer. */
  <F extends ContentFile<?>> void read(
      List<F> files, Function<F, Keys.@Nullable KeyConsumer> consumers) {
    try (Scan scan = new Scan(table, files, columns)) {
      for (F file : files) {
        Keys.KeyConsumer consumer = consumers.apply(file);
        if (consumer == null) {
          return;
        }
        scan.next(batches -> keys.read(batches, consumer));
      }
    }
  }
}
