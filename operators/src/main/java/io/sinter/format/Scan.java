package io.sinter.format;

import io.sinter.Internal;
import io.sinter.parquet.Batches;
import io.sinter.parquet.Columns;
import io.sinter.parquet.Fetched;
import io.sinter.parquet.ReadAhead;
import io.sinter.parquet.ShreddedBatches;
import io.sinter.parquet.StoredBatches;
import io.sinter.table.LiveFiles;
import io.sinter.table.Overlap;
import io.sinter.table.TableView;
import java.io.Closeable;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.data.Record;
import org.jspecify.annotations.Nullable;

/**
 * Reads whole files in order, ahead of their use, and applies no deletes. Each file is decoded a
 * column at a time if that gives its values exactly, and by Iceberg's row readers if not.
 *
 * <p>A consumer must read its file to the end. It fails unless the file yields exactly the rows
 * that its manifest entry counts.
 */
@Internal
public final class Scan implements Closeable {
  private final TableView table;
  private final Columns columns;
  private final Iterator<? extends ContentFile<?>> files;
  private final ReadAhead reads;
  private final RowReader rows;

  public Scan(TableView table, List<? extends ContentFile<?>> files, Columns columns) {
    this.table = table;
    this.columns = columns;
    this.files = files.iterator();
    this.reads = new ReadAhead(table.io(), files, Overlap.of(table.io()));
    this.rows = new RowReader(table);
  }

  /** Reads the next file as batches, whatever its format. */
  public void next(Consumer<Batches> consumer) {
    next(consumer, records -> consumer.accept(new ShreddedBatches(records, columns)));
  }

  /** Gives the next file to one of the consumers. */
  public void next(Consumer<Batches> columnar, Consumer<Iterator<Record>> otherwise) {
    ContentFile<?> file = files.next();
    Fetched fetched = reads.next();
    StoredBatches batches =
        file.format() == FileFormat.PARQUET
            ? StoredBatches.open(fetched, reads, columns, constants(file))
            : null;
    if (batches == null
        && file instanceof org.apache.iceberg.DataFile data
        && !table.properties().containsKey("schema.name-mapping.default")
        && io.sinter.parquet.StoredFields.ids(table.io(), data).isEmpty()) {
      throw new io.sinter.table.SinterException(
          io.sinter.table.SinterException.Code.UNSUPPORTED_FILE,
          "Set aside "
              + file.location()
              + ": it has no field ids. Set the table property schema.name-mapping.default");
    }
    if (batches == null) {
      rows.iterate(file, fetched.input(), columns.schema(), otherwise);
    } else if (batches.rows() == file.recordCount()) {
      columnar.accept(batches);
    } else {
      throw RowReader.miscounted(
          file, batches.rows() > file.recordCount() ? "more" : String.valueOf(batches.rows()));
    }
  }

  /** Reads the next file as records, whatever its format. */
  public void nextRecords(Consumer<Iterator<Record>> consumer) {
    rows.iterate(files.next(), reads.next().input(), columns.schema(), consumer);
  }

  /** The next file, which is a deletion vector, as its bytes. */
  byte[] nextVector() {
    files.next();
    return reads.next().vector();
  }

  private Map<Integer, ?> constants(ContentFile<?> file) {
    Map<Integer, @Nullable Object> constants = RowReader.identityValues(table, file);
    if (file.firstRowId() != null) {
      constants.put(MetadataColumns.ROW_ID.fieldId(), file.firstRowId());
      constants.put(
          MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId(), LiveFiles.sequence(file));
    }
    return constants;
  }

  @Override
  public void close() {
    reads.close();
  }
}
