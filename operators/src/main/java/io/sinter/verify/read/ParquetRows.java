package io.sinter.verify.read;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.sinter.error.GateRejection;
import io.sinter.format.parquet.read.ChunkPages;
import io.sinter.format.parquet.read.ParquetFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnIndex;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.RowGroup;
import org.apache.iceberg.shaded.org.apache.parquet.format.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file, held against its own footer.
 *
 * <p>No input is decoded on Sinter's word alone. A chunk is read in bulk only if its writer's
 * counts and bounds can vouch for the result; otherwise, or if they disagree, Parquet's own reader
 * decides. In an output it is the statistics that are on trial, those of each page too.
 */
final class ParquetRows implements StoredRows {
  private final ParquetFile file;
  private final Role role;
  private final Deque<RowGroup> rowGroups;
  private Predicate<RowGroup> unwanted = group -> false;
  private final Map<Long, ColumnIndex> indexes;
  private final Map<Integer, ColumnTally> totals = new HashMap<>();

  ParquetRows(ParquetFile file, Role role) throws IOException {
    this.file = file;
    this.role = role;
    this.rowGroups = new ArrayDeque<>(file.rowGroups());
    this.indexes = role == Role.OUTPUT ? file.columnIndexes() : Map.of();
  }

  @Override
  public MessageType schema() {
    return file.schema();
  }

  @Override
  public ColumnTally tally(int column) {
    return totals.computeIfAbsent(
        column, each -> new ColumnTally(file.column(each).getPrimitiveType()));
  }

  /** Has {@link #skip} pass over the row groups that are excluded. Returns whether all are. */
  boolean prune(List<LeafPlan> leaves, HashedRows.Pruning pruning) {
    Predicate<RowGroup> excluded =
        group -> leaves.stream().anyMatch(leaf -> isExcluded(group, leaf, pruning));
    boolean all = rowGroups.stream().allMatch(excluded);
    if (all || pruning.skipsPartsOfFiles()) {
      unwanted = excluded;
    }
    return all;
  }

  private boolean isExcluded(RowGroup group, LeafPlan leaf, HashedRows.Pruning pruning) {
    ColumnRoute route = leaf.route();
    if (route == null || !leaf.isOrderedAsStored() || !file.hasTypeOrder(route.column())) {
      return false;
    }
    Statistics claimed = file.metadata(group, route.column()).statistics;
    if (claimed == null) {
      return false;
    }
    PrimitiveType type = route.descriptor().getPrimitiveType();
    Object min = bound(type, claimed.getMin_value());
    Object max = bound(type, claimed.getMax_value());
    boolean noNulls = claimed.isSetNull_count() && claimed.null_count == 0;
    return min != null
        && max != null
        && pruning.excludes(leaf.field().fieldId(), min, max, noNulls);
  }

  private static @Nullable Object bound(PrimitiveType type, byte @Nullable [] plain) {
    if (plain == null) {
      return null;
    }
    ByteBuffer bytes = ByteBuffer.wrap(plain).order(ByteOrder.LITTLE_ENDIAN);
    return switch (type.getPrimitiveTypeName()) {
      case INT32 -> plain.length == Integer.BYTES ? Long.valueOf(bytes.getInt()) : null;
      case INT64 -> plain.length == Long.BYTES ? Long.valueOf(bytes.getLong()) : null;
      default -> bytes;
    };
  }

  /**
   * Passes over the next row groups while they are unwanted, and returns how many rows they had.
   */
  long skip() {
    long rows = 0;
    while (!rowGroups.isEmpty() && unwanted.test(rowGroups.element())) {
      rows += rowGroups.remove().num_rows;
    }
    return rows;
  }

  @Override
  public @Nullable Part next(List<Integer> columns) throws IOException {
    RowGroup group = rowGroups.poll();
    if (group == null) {
      return null;
    }
    List<ChunkPages> chunks = file.pages(group, columns);
    List<EntryReader> readers = new ArrayList<>(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      readers.add(reader(group, columns.get(i), chunks.get(i)));
    }
    return new Part(group.num_rows, readers);
  }

  private EntryReader reader(RowGroup group, int index, ChunkPages pages) throws IOException {
    ColumnDescriptor column = file.column(index);
    ColumnMetaData meta = pages.metadata();
    boolean bulk = BulkEntryReader.canRead(column, meta.encodings);
    if (role == Role.OUTPUT) {
      ColumnIndex pageBounds = indexes.get(group.columns.get(index).column_index_offset);
      return bulk
          ? new OutputChunk(index, meta, pageBounds, new BulkEntryReader(column, pages))
          : new OutputChunk(index, meta, null, library(index, pages));
    }
    if (!bulk || !ColumnTally.canOrder(column.getPrimitiveType()) || !canCheckByFooter(meta)) {
      return library(index, pages);
    }
    EntryReader entries = new BulkEntryReader(column, pages);
    return role == Role.INPUT_AGAIN ? entries : new InputChunk(group, index, entries);
  }

  private EntryReader library(int column, ChunkPages pages) throws IOException {
    return new LibraryEntryReader(file.column(column), pages, file.createdBy());
  }

  private static boolean canCheckByFooter(ColumnMetaData meta) {
    Statistics claimed = meta.statistics;
    return claimed != null
        && claimed.isSetNull_count()
        && (claimed.null_count == meta.num_values
            || (claimed.isSetMin_value() && claimed.isSetMax_value()));
  }

  private String name(int column) {
    return String.join(".", file.column(column).getPath());
  }

  private final class InputChunk implements EntryReader {
    private final RowGroup group;
    private final int column;
    private final EntryReader entries;
    private @Nullable ColumnTally found;

    InputChunk(RowGroup group, int column, EntryReader entries) {
      this.group = group;
      this.column = column;
      this.entries = entries;
      this.found = new ColumnTally(file.column(column).getPrimitiveType());
    }

    @Override
    public @Nullable ColumnEntries read() throws IOException {
      ColumnEntries run = entries.read();
      if (found != null && run != null) {
        found.add(run);
      } else if (found != null) {
        if (!agrees(found, group.columns.get(column).meta_data.statistics)) {
          askLibrary();
        }
        found = null;
      }
      return run;
    }

    private boolean agrees(ColumnTally tally, Statistics claimed) {
      try {
        return tally.nulls() == claimed.null_count
            && (tally.nulls() == tally.entries()
                || tally.isWithin(claimed.getMin_value(), claimed.getMax_value(), true));
      } catch (RuntimeException malformedBounds) {
        return false;
      }
    }

    /** Writers have got statistics wrong, so a disagreement alone proves nothing. */
    private void askLibrary() throws IOException {
      List<ChunkPages> twice = file.pages(group, List.of(column, column));
      if (checksum(new BulkEntryReader(file.column(column), twice.get(0)))
          != checksum(library(column, twice.get(1)))) {
        throw GateRejection.of(
            "Parquet's own reader decodes an input's " + name(column) + " otherwise");
      }
    }

    private long checksum(EntryReader reader) throws IOException {
      int max = file.column(column).getMaxDefinitionLevel();
      HashStream64 sum = Hashing.komihash5_0().hashStream();
      for (ColumnEntries run = reader.read(); run != null; run = reader.read()) {
        DecodedValues values = run.dictionary == null ? run.plain : run.dictionary;
        for (int i = 0, value = 0; i < run.count; i++) {
          int def = run.present == run.count ? max : run.defs[i];
          sum.putInt(run.reps.length == 0 ? 0 : run.reps[i]).putInt(def);
          if (def == max) {
            int at = run.dictionary == null ? value++ : run.ids[value++];
            if (values.isBytes) {
              int length = values.ends[at] - values.starts[at];
              sum.putInt(length).putBytes(values.bytes, values.starts[at], length);
            } else {
              sum.putLong(values.numbers[at]);
            }
          }
        }
      }
      return sum.getAsLong();
    }
  }

  private final class OutputChunk implements EntryReader {
    private final int column;
    private final ColumnMetaData meta;
    private final @Nullable ColumnIndex pageBounds;
    private final EntryReader entries;
    private final PrimitiveType type;
    private final ColumnTally chunk;
    private ColumnTally page;
    private int pages;
    private boolean ended;

    OutputChunk(
        int column, ColumnMetaData meta, @Nullable ColumnIndex pageBounds, EntryReader entries) {
      this.column = column;
      this.meta = meta;
      this.pageBounds = pageBounds;
      this.entries = entries;
      this.type = file.column(column).getPrimitiveType();
      this.chunk = new ColumnTally(type);
      this.page = new ColumnTally(type);
    }

    @Override
    public @Nullable ColumnEntries read() throws IOException {
      ColumnEntries run = entries.read();
      if (run != null) {
        page.add(run);
        if (run.endsPage) {
          endPage();
        }
      } else if (!ended) {
        ended = true;
        chunk.add(page);
        endChunk();
      }
      return run;
    }

    private void endPage() {
      if (pageBounds != null) {
        boolean allNull = page.nulls() == page.entries();
        require(
            pages < pageBounds.null_pages.size()
                && pageBounds.null_pages.get(pages) == allNull
                && (!pageBounds.isSetNull_counts()
                    || pageBounds.null_counts.get(pages) == page.nulls())
                && (allNull
                    || page.isWithin(
                        ByteBuffers.toByteArray(pageBounds.min_values.get(pages)),
                        ByteBuffers.toByteArray(pageBounds.max_values.get(pages)),
                        false)),
            "column index");
      }
      pages++;
      chunk.add(page);
      page = new ColumnTally(type);
    }

    private void endChunk() {
      Statistics claimed = meta.statistics == null ? new Statistics() : meta.statistics;
      require(pageBounds == null || pageBounds.null_pages.size() == pages, "column index");
      require(
          (!claimed.isSetNull_count() || claimed.null_count == chunk.nulls())
              && (!claimed.isSetMin_value()
                  || chunk.isWithin(claimed.getMin_value(), claimed.getMax_value(), false))
              && (!claimed.isSetMin() || chunk.isWithin(claimed.getMin(), claimed.getMax(), false)),
          "footer");
      tally(column).add(chunk);
    }

    private void require(boolean holds, String where) {
      if (!holds) {
        throw GateRejection.of(
            "an output's %s has wrong statistics for column %s".formatted(where, name(column)));
      }
    }
  }

  @Override
  public void close() {}
}
