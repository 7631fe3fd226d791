package io.sinter.rewrite.resolve;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.sinter.catalog.TableView;
import io.sinter.format.FileScan;
import io.sinter.format.bind.RowGroupFilter;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.row.KeyEncoder;
import io.sinter.snapshot.LiveFiles;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/** Reads one set of key columns from data files and equality delete files, as bytes. */
final class KeyReader {
  private static final Hasher64 HASHER = Hashing.farmHashNa();

  /** Takes each key, in an array that later keys overwrite. */
  interface Consumer {
    /** The value is a delete's sequence number, or a data file's {@link KeyReader#row}. */
    void accept(int hash, long value, byte[] key, int start, int length);
  }

  /** All that decides the bytes of a data file's keys, beside its manifest entry. */
  record Basis(String tableUuid, String keyColumns, @Nullable String nameMapping) {}

  private final TableView table;
  private final SchemaLeaves columns;

  KeyReader(TableView table, Schema keyColumns) {
    this.table = table;
    this.columns = new SchemaLeaves(keyColumns);
  }

  /** A row, by the index of its file in some list and its position. */
  static long row(int file, int position) {
    return ((long) file << Integer.SIZE) | position;
  }

  static int file(long row) {
    return (int) (row >>> Integer.SIZE);
  }

  static int position(long row) {
    return (int) row;
  }

  Basis basis() {
    // The JSON has the columns' ids, types and defaults.
    return new Basis(
        table.uuid(),
        SchemaParser.toJson(columns.schema()),
        table.properties().get(TableProperties.DEFAULT_NAME_MAPPING));
  }

  /** Reads all keys, and returns what they allow a scan of data files to skip. */
  KeyBounds readDeletes(List<DeleteFile> files, Consumer consumer) {
    KeyBounds bounds = new KeyBounds(columns);
    KeyEncoder keys = new KeyEncoder(columns);
    try (FileScan scan = new FileScan(table, files, columns)) {
      for (DeleteFile file : files) {
        long sequenceNumber = LiveFiles.sequence(file);
        KeyEncoder.KeyConsumer each =
            (position, key, start, length) ->
                consumer.accept(hash(key, start, length), sequenceNumber, key, start, length);
        scan.next(batches -> keys.read(bounds.noting(batches), each));
      }
    }
    return bounds;
  }

  /**
   * Reads the keys of the row groups that the filter does not exclude.
   *
   * @param allOrNone whether to read every row group of a file, unless all are excluded
   * @return the files that were not excluded whole
   */
  List<DataFile> readData(
      List<DataFile> files, RowGroupFilter filter, boolean allOrNone, Consumer consumer) {
    List<DataFile> read = new ArrayList<>();
    KeyEncoder keys = new KeyEncoder(columns);
    try (FileScan scan = new FileScan(table, files, columns)) {
      for (int i = 0; i < files.size(); i++) {
        int file = i;
        boolean excluded =
            scan.next(
                filter,
                allOrNone,
                batches ->
                    keys.read(
                        batches,
                        (rowsRead, key, start, length) -> {
                          long row = row(file, rowsRead + batches.skippedRows());
                          consumer.accept(hash(key, start, length), row, key, start, length);
                        }));
        if (!excluded) {
          read.add(files.get(i));
        }
      }
    }
    return read;
  }

  private static int hash(byte[] key, int start, int length) {
    return (int) HASHER.hashBytesToLong(key, start, length);
  }
}
