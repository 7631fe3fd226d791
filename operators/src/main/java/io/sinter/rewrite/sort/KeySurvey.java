package io.sinter.rewrite.sort;

import io.sinter.catalog.TableView;
import io.sinter.format.FileScan;
import io.sinter.format.column.GrowingBuffer;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.task.RowOrdering;
import io.sinter.task.Task;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.SortField;
import org.apache.iceberg.types.TypeUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * What a sort learns from its key columns before it reads whole rows: the curve of a z-order, and
 * the rows of its key range. The tasks of one sort draw the same sample, and so agree on both.
 */
final class KeySurvey {
  private static final int SAMPLE_ROWS = 8192;

  private final TableView table;
  private final Map<DataFile, RoaringBitmap> live;
  private final List<PartitionField> partition;
  private final List<SortField> order;
  private final SchemaLeaves columns;
  private final List<SortKeys.Sampled> sample = new ArrayList<>();
  private final @Nullable ZOrderCurve curve;

  KeySurvey(TableView table, Map<DataFile, RoaringBitmap> live, Task task) {
    RowOrdering ordering = task.group().ordering();
    boolean interleaved = ordering != null && ordering.interleaved();
    this.table = table;
    this.live = live;
    this.partition = NewPartitions.fields(table, task.group());
    this.order = ordering == null ? List.of() : ordering.order().fields();
    Set<Integer> ids = new HashSet<>();
    partition.forEach(field -> ids.add(field.sourceId()));
    order.forEach(field -> ids.add(field.sourceId()));
    this.columns = new SchemaLeaves(TypeUtil.select(table.rowSchema(), ids));
    if (!ids.isEmpty() && (interleaved || task.range().count() > 1)) {
      drawSample();
    }
    this.curve =
        interleaved
            ? new ZOrderCurve(sample.stream().map(SortKeys.Sampled::fields).toList(), order.size())
            : null;
  }

  /** The gaps between sampled rows vary, so that no period in the data can hide from them. */
  private void drawSample() {
    long rows = live.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
    long maxGap = Math.max(1, 2 * rows / SAMPLE_ROWS - 1);
    SplittableRandom random = new SplittableRandom(0);
    SortKeys keys = new SortKeys(columns, partition, order, null);
    Map<DataFile, RoaringBitmap> drawn = new LinkedHashMap<>();
    long next = 0;
    for (Map.Entry<DataFile, RoaringBitmap> input : live.entrySet()) {
      RoaringBitmap positions = new RoaringBitmap();
      long count = input.getValue().getLongCardinality();
      for (; next < count; next += 1 + random.nextLong(maxGap)) {
        positions.add(input.getValue().select((int) next));
      }
      next -= count;
      if (!positions.isEmpty()) {
        drawn.put(input.getKey(), positions);
      }
    }
    ChosenRows.read(scan(drawn), drawn, (file, position, row) -> sample.add(keys.sample(row)));
  }

  private FileScan scan(Map<DataFile, RoaringBitmap> files) {
    return new FileScan(table, List.copyOf(files.keySet()), columns);
  }

  SortKeys keys(SchemaLeaves rows) {
    return new SortKeys(rows, partition, order, curve);
  }

  /**
   * The live rows of each input that are in the range. Ranges end where files would.
   *
   * @param files how many the whole sort should write
   */
  Map<DataFile, RoaringBitmap> rowsIn(Task.KeyRange range, int files) {
    Map<DataFile, RoaringBitmap> rows = new LinkedHashMap<>();
    live.keySet().forEach(file -> rows.put(file, new RoaringBitmap()));
    if (range.count() == 1 || sample.isEmpty()) {
      return range.number() == 0 ? live : rows;
    }
    SortKeys keys = keys(columns);
    List<byte[]> sorted = sample.stream().map(keys::keyOf).sorted(Arrays::compareUnsigned).toList();
    IntFunction<byte[]> start =
        number -> sorted.get((int) ((long) number * files / range.count() * sorted.size() / files));
    byte[] from = range.number() == 0 ? new byte[0] : start.apply(range.number());
    byte[] to = range.number() + 1 == range.count() ? null : start.apply(range.number() + 1);
    GrowingBuffer key = new GrowingBuffer();
    ChosenRows.read(
        scan(live),
        live,
        (file, position, row) -> {
          keys.write(row, key);
          if (!isBefore(key, from) && (to == null || isBefore(key, to))) {
            Objects.requireNonNull(rows.get(file)).add(position);
          }
        });
    rows.values().forEach(RoaringBitmap::runOptimize);
    return rows;
  }

  private static boolean isBefore(GrowingBuffer key, byte[] bound) {
    return Arrays.compareUnsigned(key.bytes, 0, key.size, bound, 0, bound.length) < 0;
  }
}
