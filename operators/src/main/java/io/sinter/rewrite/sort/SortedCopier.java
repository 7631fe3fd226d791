package io.sinter.rewrite.sort;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.format.FileScan;
import io.sinter.format.OutputFiles;
import io.sinter.format.column.Batches;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.row.DecodedBatches;
import io.sinter.format.row.EncodedRows;
import io.sinter.options.TablePolicy;
import io.sinter.rewrite.copy.ColumnCopier;
import io.sinter.rewrite.copy.OutputSplits;
import io.sinter.task.Candidate;
import io.sinter.task.FileSizeLimits;
import io.sinter.task.PositionBitmaps;
import io.sinter.task.RowOrdering;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.SortField;
import org.apache.iceberg.types.TypeUtil;
import org.roaringbitmap.RoaringBitmap;

/** Copies live rows through a sorter, into files of equal row counts. */
@Internal
public final class SortedCopier {
  /** A sorter takes all its memory at once, so a small task asks for what its rows may need. */
  private static final long BYTES_PER_STORED_BYTE = 8;

  public static final long SMALL_TASK_BYTES = 32 << 20;

  private final OutputFiles outputs;
  private final TableView table;
  private final Map<DataFile, RoaringBitmap> inputs;
  private final TablePolicy policy;
  private final RowOrdering ordering;
  private final Sorter.Factory sorters;

  public SortedCopier(
      OutputFiles outputs,
      Map<DataFile, RoaringBitmap> inputs,
      TablePolicy policy,
      RowOrdering ordering,
      Sorter.Factory sorters) {
    this.outputs = outputs;
    this.table = outputs.table();
    this.inputs = inputs;
    this.policy = policy;
    this.ordering = ordering;
    this.sorters = sorters;
  }

  /**
   * Writes as many files as a plain copy would.
   *
   * @param memoryBytes for the sorter; the open row groups of one input and one output come on top
   */
  public Candidate copy(long memoryBytes) {
    SchemaLeaves columns = new SchemaLeaves(table.rowSchema());
    Function<EncodedRows, byte[]> keys = keys(columns);
    long stored = inputs.keySet().stream().mapToLong(DataFile::fileSizeInBytes).sum();
    long wanted = Math.max(SMALL_TASK_BYTES, BYTES_PER_STORED_BYTE * stored);
    try (Sorter sorter = sorters.open(Math.min(memoryBytes, wanted))) {
      readLive(
          FileScan.ofWholeRows(table, List.copyOf(inputs.keySet()), policy),
          row -> sorter.add(keys.apply(row), row.toByteArray()));
      Batches sorted = new DecodedBatches(sorter.sorted().iterator(), columns);
      DataFile sibling = inputs.keySet().iterator().next();
      List<Long> rowsPerFile =
          even(OutputSplits.rowsPerFile(inputs, new FileSizeLimits(policy.targetFileBytes())));
      List<DataFile> files = ColumnCopier.copy(outputs, sibling, sorted, rowsPerFile);
      return Candidate.ofData(
          table.metadata().currentSchemaId(),
          files.stream().map(this::withSortOrder).toList(),
          PositionBitmaps.of(List.copyOf(inputs.values()), outputs::scratch));
    }
  }

  /** Sorting mixes the wide rows with the narrow. */
  private static List<Long> even(List<Long> rowsPerFile) {
    long rows = rowsPerFile.stream().mapToLong(Long::longValue).sum();
    int files = rowsPerFile.size();
    return LongStream.range(0, files).mapToObj(file -> (rows + file) / files).toList();
  }

  private Function<EncodedRows, byte[]> keys(SchemaLeaves all) {
    Function<EncodedRows, List<byte[]>> values = values(all);
    if (!ordering.interleaved()) {
      return row -> {
        ByteArrayOutputStream key = new ByteArrayOutputStream();
        values.apply(row).forEach(key::writeBytes);
        return key.toByteArray();
      };
    }
    Set<Integer> ids =
        ordering.order().fields().stream().map(SortField::sourceId).collect(Collectors.toSet());
    SchemaLeaves columns = new SchemaLeaves(TypeUtil.select(all.schema(), ids));
    Function<EncodedRows, List<byte[]>> sampled = values(columns);
    ZOrderCurve.Sampler sampler = new ZOrderCurve.Sampler();
    readLive(
        new FileScan(table, List.copyOf(inputs.keySet()), columns),
        row -> sampler.offer(sampled.apply(row)));
    return values.andThen(sampler.curve(ordering.order().fields().size())::key);
  }

  private Function<EncodedRows, List<byte[]>> values(SchemaLeaves columns) {
    List<SortKeyField> fields =
        ordering.order().fields().stream().map(field -> new SortKeyField(columns, field)).toList();
    return row -> fields.stream().map(field -> field.of(row)).toList();
  }

  private void readLive(FileScan scan, Consumer<EncodedRows> consumer) {
    try (scan) {
      EncodedRows rows = new EncodedRows(scan.columns());
      for (RoaringBitmap dead : inputs.values()) {
        scan.next(
            batches ->
                rows.read(
                    batches,
                    (position, row) -> {
                      if (!dead.contains(position)) {
                        consumer.accept(row);
                      }
                    }));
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
}
