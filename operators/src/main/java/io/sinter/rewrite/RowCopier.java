package io.sinter.rewrite;

import io.sinter.format.Outputs;
import io.sinter.format.RowReader;
import io.sinter.table.TableView;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericAppenderFactory;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.encryption.EncryptionUtil;
import org.apache.iceberg.io.DataWriter;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Copies live rows one at a time, in order, for tables that write Avro or ORC. */
final class RowCopier implements Closeable {
  private final Outputs outputs;
  private final TableView table;
  private final Schema schema;
  private final List<Long> rowsPerFile;
  private final List<DataFile> written = new ArrayList<>();
  private @Nullable DataWriter<Record> writer;
  private long rowsInFile;

  private RowCopier(Outputs outputs, List<Long> rowsPerFile) {
    this.outputs = outputs;
    this.table = outputs.table();
    this.schema = table.rowSchema();
    this.rowsPerFile = rowsPerFile;
  }

  static List<DataFile> copy(
      Outputs outputs, Map<DataFile, RoaringBitmap> inputs, List<Long> rowsPerFile) {
    RowReader reader = new RowReader(outputs.table());
    try (RowCopier copier = new RowCopier(outputs, rowsPerFile)) {
      inputs.forEach(
          (file, dead) ->
              reader.read(
                  file,
                  copier.schema,
                  (position, row) -> {
                    if (!dead.contains(position)) {
                      copier.write(file, row);
                    }
                  }));
      return copier.written;
    }
  }

  /** Writes as many rows as the files are to hold, in the partition of a sibling. */
  static List<DataFile> copy(
      Outputs outputs, DataFile sibling, Iterator<Record> rows, List<Long> rowsPerFile) {
    try (RowCopier copier = new RowCopier(outputs, rowsPerFile)) {
      while (copier.written.size() < rowsPerFile.size()) {
        copier.write(sibling, rows.next());
      }
      return copier.written;
    }
  }

  private void write(DataFile source, Record row) {
    DataWriter<Record> current = writer == null ? open(source) : writer;
    writer = current;
    current.write(row);
    if (++rowsInFile == rowsPerFile.get(written.size())) {
      close();
      written.add(current.toDataFile());
    }
  }

  /** In the source's spec: under another, equality deletes yet to come would miss these rows. */
  private DataWriter<Record> open(DataFile source) {
    Map<String, String> properties = new HashMap<>(table.properties());
    // The factory takes these from the table, and refuses to be told twice.
    properties.keySet().removeIf(key -> key.startsWith("write.metadata.metrics."));
    FileFormat format = outputs.dataFormat();
    return new GenericAppenderFactory(
            table.table(), schema, table.spec(source), properties, null, null, null)
        .newDataWriter(
            EncryptionUtil.plainAsEncryptedOutput(outputs.beside(source, format)),
            format,
            source.partition());
  }

  @Override
  public void close() {
    DataWriter<Record> current = writer;
    writer = null;
    rowsInFile = 0;
    if (current != null) {
      try {
        current.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
