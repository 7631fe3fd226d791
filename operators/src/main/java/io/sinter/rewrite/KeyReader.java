package io.sinter.rewrite;

import io.sinter.format.RowReader;
import io.sinter.table.TableView;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Schema;

/** Reads the keys of a data file or an equality delete file, encoded by {@link KeyBytes}. */
final class KeyReader {
  /** Takes each key in the first bytes of a buffer that the next key overwrites. */
  interface KeyConsumer {
    void accept(int position, byte[] key, int length);
  }

  private final RowReader rows;

  KeyReader(TableView table) {
    this.rows = new RowReader(table);
  }

  void read(ContentFile<?> file, Schema keyColumns, KeyConsumer consumer) {
    KeyBytes key = new KeyBytes();
    rows.read(
        file,
        keyColumns,
        (position, row) -> {
          key.encode(keyColumns.asStruct(), row);
          consumer.accept(position, key.bytes(), key.length());
        });
  }
}
