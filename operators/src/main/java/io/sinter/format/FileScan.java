package io.sinter.format;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.format.bind.Binding;
import io.sinter.format.bind.BoundBatches;
import io.sinter.format.bind.RowGroupFilter;
import io.sinter.format.bind.SparkCalendar;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.column.StoredFile;
import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.fetch.ReadAhead;
import io.sinter.format.parquet.read.ParquetOpener;
import io.sinter.format.parquet.read.StoredParquet;
import io.sinter.io.IoParallelism;
import io.sinter.options.TablePolicy;
import io.sinter.snapshot.LiveFiles;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.lang3.mutable.MutableBoolean;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/**
 * Reads whole files in order, ahead of their use, a leaf at a time. It applies no deletes.
 *
 * <p>A consumer must read its file to the end. It fails unless the file yields exactly the rows
 * that its manifest entry counts.
 */
@Internal
public final class FileScan implements Closeable {
  private final TableView table;
  private final Binding binding;
  private final Iterator<? extends ContentFile<?>> files;
  private final ReadAhead reads;
  private final ParquetOpener parquet;

  /** For some of the files' columns. */
  public FileScan(TableView table, List<? extends ContentFile<?>> files, SchemaLeaves columns) {
    this(table, files, columns, Binding.Omissions.ANY);
  }

  private FileScan(
      TableView table,
      List<? extends ContentFile<?>> files,
      SchemaLeaves columns,
      Binding.Omissions omissions) {
    this.table = table;
    this.binding =
        new Binding(
            columns,
            table.properties().get(TableProperties.DEFAULT_NAME_MAPPING),
            table.deltaColumns(),
            omissions);
    this.files = files.iterator();
    this.reads = new ReadAhead(table.io(), files, IoParallelism.of(table.io()));
    this.parquet = new ParquetOpener(reads);
  }

  /**
   * For rows that are to replace the files, in {@link TableView#rowSchema}. A file may store no
   * other column than those that the table has dropped, unless the policy allows it.
   */
  public static FileScan ofWholeRows(TableView table, List<DataFile> files, TablePolicy policy) {
    IntPredicate dropped = DroppedColumns.ids(table);
    return new FileScan(
        table,
        files,
        new SchemaLeaves(table.rowSchema()),
        policy.dropsUnmappedColumns()
            ? Binding.Omissions.ANY
            : id -> id != null && dropped.test(id));
  }

  /** Fails unless the file has the rows that its manifest entry counts. It binds no column. */
  public static void countRows(TableView table, ContentFile<?> file) {
    try (FileScan scan = new FileScan(table, List.of(file), new SchemaLeaves(new Schema()))) {
      scan.next(batches -> batches.drain(0));
    }
  }

  public SchemaLeaves columns() {
    return binding.columns();
  }

  /** Reads the next file. */
  public void next(Consumer<? super BoundBatches> consumer) {
    ContentFile<?> file = files.next();
    FetchedFile fetched = reads.next();
    try (StoredFile stored =
        reading(file, () -> FileFormats.read(file.format(), fetched, parquet))) {
      BoundBatches batches =
          reading(file, () -> new BoundBatches(file, stored, binding, constants(file)));
      if (table.isDelta()
          && stored instanceof StoredParquet spark
          && SparkCalendar.isHybrid(spark.footerMetadata())) {
        batches.refuseAncientTimes();
      }
      consumer.accept(batches);
    } catch (IOException e) {
      throw FetchedFile.unreadable(file.location(), e);
    }
  }

  /**
   * Reads the next file, without the row groups that the filter excludes.
   *
   * @param allOrNone whether to read every row group, unless all are excluded
   * @return whether all were
   */
  public boolean next(
      RowGroupFilter filter, boolean allOrNone, Consumer<? super BoundBatches> consumer) {
    MutableBoolean excluded = new MutableBoolean();
    reads.expectPruning();
    next(
        batches -> {
          excluded.setValue(batches.prune(filter, allOrNone));
          reads.pruned(excluded.isTrue());
          consumer.accept(batches);
        });
    return excluded.isTrue();
  }

  /** In place of {@link #next}: fails if the next file must be set aside, and reads little. */
  public void checkNext() {
    reads.fetchOnlyEnds();
    next(BoundBatches::check);
  }

  /** The next file, which is a deletion vector, as its bytes. */
  public byte[] nextVector() {
    files.next();
    return reads.next().vector();
  }

  private Map<Integer, ?> constants(ContentFile<?> file) {
    Map<Integer, @Nullable Object> constants = new HashMap<>();
    List<PartitionField> fields = file instanceof DataFile ? table.spec(file).fields() : List.of();
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).transform().isIdentity()) {
        constants.put(fields.get(i).sourceId(), file.partition().get(i, Object.class));
      }
    }
    if (file.firstRowId() != null) {
      constants.put(MetadataColumns.ROW_ID.fieldId(), file.firstRowId());
      constants.put(
          MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId(), LiveFiles.sequence(file));
    }
    return constants;
  }

  /** Blames the file for a failure to open it, but not for what the consumer does with its rows. */
  private static <T> T reading(ContentFile<?> file, IOSupplier<T> step) {
    try {
      return step.get();
    } catch (IOException | RuntimeException e) {
      throw FetchedFile.unreadable(file.location(), e);
    }
  }

  @Override
  public void close() {
    parquet.close();
  }
}
