package io.sinter.rewrite;

import io.sinter.format.Outputs;
import io.sinter.format.Scan;
import io.sinter.parquet.Columns;
import io.sinter.table.TableView;
import io.sinter.work.Bitmaps;
import io.sinter.work.Candidate;
import io.sinter.work.FileSizes;
import io.sinter.work.Ordering;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortField;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.IcebergDecoder;
import org.apache.iceberg.data.avro.IcebergEncoder;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.ByteBuffers;
import org.roaringbitmap.RoaringBitmap;

/** Copies live rows through a sorter, into files of equal row counts. */
final class SortedCopier {
  /** A sorter takes all its memory at once, so a small task asks for what its rows may need. */
  private static final long BYTES_PER_STORED_BYTE = 8;

  private static final long SMALL_TASK_BYTES = 32 << 20;

  private final Outputs outputs;
  private final TableView table;
  private final Map<DataFile, RoaringBitmap> inputs;
  private final Ordering ordering;
  private final Sorter.Factory sorters;

  SortedCopier(
      Outputs outputs,
      Map<DataFile, RoaringBitmap> inputs,
      Ordering ordering,
      Sorter.Factory sorters) {
    this.outputs = outputs;
    this.table = outputs.table();
    this.inputs = inputs;
    this.ordering = ordering;
    this.sorters = sorters;
  }

  /**
   * Writes as many files as a plain copy would.
   *
   * @param memoryBytes for the sorter; the open row groups of one input and one output come on top
   */
  Candidate copy(FileSizes sizes, long memoryBytes) {
    Schema schema = table.rowSchema();
    Function<Record, byte[]> keys = keys(schema);
    // Under their own ids, Iceberg's decoder would work the lineage columns out afresh.
    Schema plain = TypeUtil.assignIncreasingFreshIds(new Schema(schema.columns()));
    IcebergEncoder<Record> encoder = new IcebergEncoder<>(plain, false);
    IcebergDecoder<Record> decoder = new IcebergDecoder<>(plain);
    long stored = inputs.keySet().stream().mapToLong(DataFile::fileSizeInBytes).sum();
    long wanted = Math.max(SMALL_TASK_BYTES, BYTES_PER_STORED_BYTE * stored);
    try (Sorter sorter = sorters.open(Math.min(memoryBytes, wanted))) {
      readLive(schema, row -> sorter.add(keys.apply(row), encode(encoder, row)));
      Iterator<Record> sorted = sorter.sorted().map(row -> decode(decoder, row)).iterator();
      DataFile sibling = inputs.keySet().iterator().next();
      List<Long> rowsPerFile = even(Cuts.rowsPerFile(inputs, sizes));
      // Iceberg's Parquet writer gives UUIDs and the floats of a null struct wrong metrics.
      List<DataFile> files =
          outputs.dataFormat() == FileFormat.PARQUET
              ? ColumnCopier.copy(outputs, sibling, sorted, rowsPerFile)
              : RowCopier.copy(outputs, sibling, sorted, rowsPerFile);
      return Candidate.ofData(
          table.metadata().currentSchemaId(),
          files.stream().map(this::withSortOrder).toList(),
          Bitmaps.of(List.copyOf(inputs.values()), outputs::scratch));
    }
  }

  /** Sorting mixes the wide rows with the narrow. */
  private static List<Long> even(List<Long> rowsPerFile) {
    long rows = rowsPerFile.stream().mapToLong(Long::longValue).sum();
    int files = rowsPerFile.size();
    return LongStream.range(0, files).mapToObj(file -> (rows + file) / files).toList();
  }

  private Function<Record, byte[]> keys(Schema schema) {
    Function<Record, List<byte[]>> values = values(schema);
    if (!ordering.interleaved()) {
      return row -> {
        ByteArrayOutputStream key = new ByteArrayOutputStream();
        values.apply(row).forEach(key::writeBytes);
        return key.toByteArray();
      };
    }
    Set<Integer> ids =
        ordering.order().fields().stream().map(SortField::sourceId).collect(Collectors.toSet());
    Schema columns = TypeUtil.select(schema, ids);
    Function<Record, List<byte[]>> sampled = values(columns);
    ZCurve.Sampler sampler = new ZCurve.Sampler();
    readLive(columns, row -> sampler.offer(sampled.apply(row)));
    return values.andThen(sampler.curve(ordering.order().fields().size())::key);
  }

  private Function<Record, List<byte[]>> values(Schema schema) {
    List<KeyField> fields =
        ordering.order().fields().stream().map(field -> new KeyField(schema, field)).toList();
    return row -> fields.stream().map(field -> field.of(row)).toList();
  }

  private void readLive(Schema projection, Consumer<Record> consumer) {
    try (Scan scan = new Scan(table, List.copyOf(inputs.keySet()), new Columns(projection))) {
      for (RoaringBitmap dead : inputs.values()) {
        scan.nextRecords(
            rows -> {
              for (int position = 0; rows.hasNext(); position++) {
                Record row = rows.next();
                if (!dead.contains(position)) {
                  consumer.accept(row);
                }
              }
            });
      }
    }
  }

  private DataFile withSortOrder(DataFile file) {
    return table.metadata().sortOrders().stream()
        .filter(order -> !ordering.interleaved() && order.sameOrder(ordering.order()))
        .findAny()
        .map(order -> DataFiles.builder(table.spec(file)).copy(file).withSortOrder(order).build())
        .orElse(file);
  }

  private static byte[] encode(IcebergEncoder<Record> encoder, Record row) {
    try {
      return ByteBuffers.toByteArray(encoder.encode(row));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Record decode(IcebergDecoder<Record> decoder, byte[] row) {
    try {
      return decoder.decode(row);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
