package io.sinter.rewrite.sort;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.disk.Entries;
import io.sinter.disk.EntryOrder;
import io.sinter.disk.EntrySorter;
import io.sinter.disk.KeySpace;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.format.FileScan;
import io.sinter.format.OutputFiles;
import io.sinter.format.column.Batches;
import io.sinter.format.column.GrowingBuffer;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.row.DecodedBatches;
import io.sinter.rewrite.copy.ColumnCopier;
import io.sinter.rewrite.copy.OutputSplits;
import io.sinter.snapshot.SortedRunMark;
import io.sinter.task.Candidate;
import io.sinter.task.FileSizeLimits;
import io.sinter.task.PositionBitmaps;
import io.sinter.task.PositionMap;
import io.sinter.task.RowOrdering;
import io.sinter.task.Task;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.SortOrder;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Copies the live rows of a task's key range through a sorter, and notes where each one went. Rows
 * come out a partition at a time, so only one file is ever open, however many partitions they have.
 */
@Internal
public final class SortedCopier {
  private static final byte[] NO_KEY = {};

  private final TableView table;
  private final OutputFiles outputs;
  private final Task task;
  private final KeySpace space;
  private final Map<DataFile, RoaringBitmap> dead;
  private final SchemaLeaves columns;
  private final FileSizeLimits sizes;

  // How many rows have gone into the sorter, and how many have come out.
  private int added;
  private int placed;

  public SortedCopier(
      TableView table, Task task, Map<DataFile, RoaringBitmap> dead, KeySpace space) {
    RowOrdering ordering = task.group().ordering();
    int run = Objects.hash(task.plan().id(), task.firstOfGroup());
    String mark = ordering == null ? "" : SortedRunMark.namePart(ordering.tag(), run);
    this.table = table;
    this.outputs = new OutputFiles(table, task.plan().id() + mark);
    this.task = task;
    this.space = space;
    this.dead = dead;
    this.columns = new SchemaLeaves(table.rowSchema());
    this.sizes = new FileSizeLimits(task.plan().policy().targetFileBytes());
  }

  public Candidate copy() {
    Map<DataFile, RoaringBitmap> live = new LinkedHashMap<>();
    dead.forEach((file, rows) -> live.put(file, RoaringBitmap.flip(rows, 0, file.recordCount())));
    long liveRows = count(live.values());
    double liveBytes = OutputSplits.liveBytes(dead);
    KeySurvey survey = new KeySurvey(table, live, task);
    Map<DataFile, RoaringBitmap> taken =
        survey.rowsIn(task.range(), sizes.filesFor(Math.round(liveBytes)));
    if (count(taken.values()) > Integer.MAX_VALUE) {
      throw SinterException.badInput(
          "Cannot sort over two billion rows in one task. Lower max-file-group-size-bytes");
    }
    try (EntrySorter places = space.newSorter()) {
      List<DataFile> files =
          sort(survey.keys(columns), taken, liveBytes / Math.max(1, liveRows), places);
      Entries inInputOrder = places.sorted();
      PositionMap map =
          PositionMap.write(
              List.copyOf(taken.values()), () -> (int) next(inInputOrder).value, outputs::scratch);
      return Candidate.ofSorted(
          table.metadata().currentSchemaId(),
          files,
          task.range().number() == 0
              ? PositionBitmaps.of(List.copyOf(dead.values()), outputs::scratch)
              : PositionBitmaps.NONE,
          List.of(map));
    } catch (IOException e) {
      throw diskFailure(e);
    }
  }

  private static long count(Collection<RoaringBitmap> rows) {
    return rows.stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
  }

  private List<DataFile> sort(
      SortKeys keys, Map<DataFile, RoaringBitmap> taken, double rowBytes, EntrySorter places)
      throws IOException {
    NewPartitions partitions = new NewPartitions(table, task.group(), keys);
    try (EntrySorter sorter = space.newSorter(EntryOrder.BY_PREFIX)) {
      fill(sorter, keys, taken, partitions);
      Entries sorted = sorter.sorted();
      List<DataFile> files = new ArrayList<>();
      for (NewPartitions.Rows partition : partitions.all()) {
        long end = placed + partition.count;
        Batches rows =
            new DecodedBatches(() -> placed == end ? null : place(sorted, places), columns);
        // Sorting mixes the wide rows with the narrow, so the files get equal counts.
        int count =
            (int) Math.min(partition.count, sizes.filesFor(Math.round(partition.count * rowBytes)));
        List<Long> rowsPerFile =
            LongStream.range(0, count).mapToObj(file -> (partition.count + file) / count).toList();
        files.addAll(ColumnCopier.copy(outputs, partition.sibling, rows, rowsPerFile, sortOrder()));
      }
      return files;
    }
  }

  private void fill(
      EntrySorter sorter,
      SortKeys keys,
      Map<DataFile, RoaringBitmap> taken,
      NewPartitions partitions) {
    Map<DataFile, RoaringBitmap> wanted = new LinkedHashMap<>(taken);
    // A file with no live row is in no range, but must be fit to be dropped all the same.
    wanted
        .entrySet()
        .removeIf(input -> input.getValue().isEmpty() && !isLeftToThis(input.getKey()));
    GrowingBuffer entry = new GrowingBuffer();
    ChosenRows.read(
        FileScan.ofWholeRows(table, List.copyOf(wanted.keySet()), task.plan().policy()),
        wanted,
        (file, position, row) -> {
          int partitionBytes = keys.write(row, entry);
          partitions.add(file, row, entry.bytes, partitionBytes);
          int keyBytes = entry.size;
          row.appendTo(entry);
          sorter.add(keyBytes, added++, entry.bytes, 0, entry.size);
          try {
            sorter.checkDisk();
          } catch (IOException e) {
            throw diskFailure(e);
          }
        });
  }

  private boolean isLeftToThis(DataFile file) {
    return task.range().number() == 0
        && Objects.requireNonNull(dead.get(file)).getLongCardinality() == file.recordCount();
  }

  /** The next row in order, whose place it notes. */
  private ByteBuffer place(Entries sorted, EntrySorter places) {
    Entries row = next(sorted);
    places.add((int) row.value, placed++, NO_KEY, 0, 0);
    return ByteBuffer.wrap(row.bytes, row.start + row.hash, row.length - row.hash);
  }

  private Entries next(Entries entries) {
    try {
      if (!entries.next()) {
        throw new EOFException("Rows that were spilled did not come back");
      }
      return entries;
    } catch (IOException e) {
      throw diskFailure(e);
    }
  }

  private SinterException diskFailure(IOException cause) {
    return new SinterException(
        Code.FAILED,
        "Cannot sort rows with room in %s: %s"
            .formatted(space.spillDirectory(), Problem.cause(cause)),
        cause);
  }

  /** The table's name for the order, if it has one. */
  private @Nullable SortOrder sortOrder() {
    RowOrdering ordering = task.group().ordering();
    return table.metadata().sortOrders().stream()
        .filter(
            order ->
                ordering != null && !ordering.interleaved() && order.sameOrder(ordering.order()))
        .findAny()
        .orElse(null);
  }
}
