package io.sinter.verify;

import io.sinter.format.Scan;
import io.sinter.parquet.Batches;
import io.sinter.parquet.Columns;
import io.sinter.parquet.RecordHashes;
import io.sinter.parquet.RowHashes;
import io.sinter.table.TableView;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.TypeUtil;

/** Hashes each row of some files to 64 bits. Equal rows hash alike whatever their file's format. */
final class HashedRows {
  /** Takes the hashes of consecutive rows, the first of which has this position in its file. */
  interface HashConsumer {
    void accept(int position, long[] hashes, int count);
  }

  private final TableView table;
  private final Columns columns;
  private final RowHashes batchHashes;
  private final RecordHashes recordHashes;
  private final boolean recordsOnly;

  /** The hashes can be compared among {@code all} the files. */
  HashedRows(TableView table, Schema projection, long seed, Stream<ContentFile<?>> all) {
    this.table = table;
    this.columns = new Columns(projection);
    this.batchHashes = new RowHashes(columns, seed);
    // Only Parquet's reader is known to keep the order of a map.
    this.recordsOnly =
        TypeUtil.find(projection, type -> type.isMapType()) != null
            && all.anyMatch(file -> file.format() != FileFormat.PARQUET);
    this.recordHashes =
        recordsOnly ? RecordHashes.ignoringMapOrder(columns, seed) : RecordHashes.of(columns, seed);
  }

  /** Reads the files in order. Each goes to the consumer for its index. */
  void read(List<? extends ContentFile<?>> files, IntFunction<HashConsumer> consumers) {
    try (Scan scan = new Scan(table, files, columns)) {
      for (int i = 0; i < files.size(); i++) {
        HashConsumer consumer = consumers.apply(i);
        if (recordsOnly) {
          scan.nextRecords(records -> hash(records, consumer));
        } else {
          scan.next(batches -> hash(batches, consumer), records -> hash(records, consumer));
        }
      }
    }
  }

  private void hash(Batches file, HashConsumer consumer) {
    int position = 0;
    for (int rows = file.next(Batches.MAX_ROWS); rows > 0; rows = file.next(Batches.MAX_ROWS)) {
      consumer.accept(position, batchHashes.of(file, rows), rows);
      position += rows;
    }
  }

  private void hash(Iterator<Record> records, HashConsumer consumer) {
    long[] hash = new long[1];
    for (int position = 0; records.hasNext(); position++) {
      hash[0] = recordHashes.hash(records.next());
      consumer.accept(position, hash, 1);
    }
  }
}
