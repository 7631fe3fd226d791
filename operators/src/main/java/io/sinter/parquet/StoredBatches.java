package io.sinter.parquet;

import io.sinter.Internal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.FileMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.RowGroup;
import org.apache.iceberg.shaded.org.apache.parquet.format.Util;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Batches decoded straight from a Parquet file's pages. */
@Internal
public final class StoredBatches extends Batches {
  private static final int MIN_SLICE = 256;

  /** Keeps a batch of very wide rows from filling the heap. */
  private static final int BATCH_BYTES = 8 << 20;

  private static final int ROW_ID = MetadataColumns.ROW_ID.fieldId();
  private static final int LAST_UPDATED = MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId();

  private final Fetched file;
  private final ReadAhead reads;
  private final Columns columns;
  private final Map<Integer, ?> constants;
  private final List<Binding.Source> sources;
  private final Iterator<RowGroup> rowGroups;
  private final long rows;
  private final Slice slice;

  private List<Column> current = List.of();
  private long position;
  private long leftInGroup;
  private long rowsPerBatch;

  private StoredBatches(
      Fetched file,
      ReadAhead reads,
      Columns columns,
      Map<Integer, ?> constants,
      FileMetaData footer)
      throws IOException {
    this.file = file;
    this.reads = reads;
    this.columns = columns;
    this.constants = constants;
    this.sources = columns.bind(footer.schema);
    this.rowGroups = footer.row_groups.iterator();
    long total = 0;
    for (RowGroup group : footer.row_groups) {
      total += group.num_rows;
    }
    this.rows = total;
    this.slice = new Slice((int) Math.max(MIN_SLICE, Math.min(MAX_ROWS, total)));
  }

  /**
   * Opens a file, or returns null if only Iceberg's row reader can give its values exactly.
   *
   * @param constants by field id, the values that the manifest supplies: identity partitions, and
   *     for row lineage the first row id and the data sequence number
   */
  public static @Nullable StoredBatches open(
      Fetched file, ReadAhead reads, Columns columns, Map<Integer, ?> constants) {
    try {
      FileMetaData footer = Util.readFileMetaData(ChunkStream.of(file, reads, Footer.of(file)));
      if (footer.isSetEncryption_algorithm()) {
        return null;
      }
      StoredBatches batches = new StoredBatches(file, reads, columns, constants, footer);
      return batches.canCarry(footer) ? batches : null;
    } catch (IOException | RuntimeException e) {
      throw Fetched.unreadable(file.location(), e);
    }
  }

  /** The rows that the footer lists. Reading fails unless every column holds exactly these. */
  public long rows() {
    return rows;
  }

  private boolean canCarry(FileMetaData footer) {
    for (int i = 0; i < columns.size(); i++) {
      NestedField root = columns.root(i);
      int id = columns.leaf(i).fieldId();
      Binding.Source source = sources.get(i);
      boolean possible;
      if (isConstant(id)) {
        possible = root.fieldId() == id && (root.isOptional() || constants.get(id) != null);
      } else if (source instanceof Binding.Stored stored) {
        possible = Footer.canDecode(footer, stored);
      } else if (source == Binding.Lacking.ABSENT) {
        possible = root.initialDefault() == null ? root.isOptional() : root.fieldId() == id;
      } else {
        possible = false;
      }
      if (!possible) {
        return false;
      }
    }
    return true;
  }

  private boolean isConstant(int id) {
    return !isLineage(id) && constants.containsKey(id);
  }

  private static boolean isLineage(int id) {
    return id == ROW_ID || id == LAST_UPDATED;
  }

  @Override
  public int next(int maxRows) {
    try {
      return advance(maxRows);
    } catch (RuntimeException e) {
      throw Fetched.unreadable(file.location(), e);
    }
  }

  private int advance(int maxRows) {
    while (leftInGroup == 0) {
      for (Column column : current) {
        if (!column.isExhausted()) {
          throw new ParquetDecodingException("a column holds more rows than its row group");
        }
      }
      current = List.of();
      if (!rowGroups.hasNext()) {
        return 0;
      }
      openGroup(rowGroups.next());
    }
    int count = (int) Math.min(Math.min(maxRows, rowsPerBatch), leftInGroup);
    for (Column column : current) {
      column.begin(position, count);
    }
    position += count;
    leftInGroup -= count;
    return count;
  }

  @Override
  @Nullable Slice read(int leaf) {
    try {
      return current.get(leaf).fill(slice) ? slice : null;
    } catch (IOException | RuntimeException e) {
      throw Fetched.unreadable(file.location(), e);
    }
  }

  private void openGroup(RowGroup group) {
    if (group.num_rows < 0) {
      throw new ParquetDecodingException("a row group has " + group.num_rows + " rows");
    }
    leftInGroup = group.num_rows;
    if (leftInGroup == 0) {
      return;
    }
    List<ChunkStream.Extent> extents = new ArrayList<>();
    long bytes = 0;
    for (int i = 0; i < columns.size(); i++) {
      if (!isConstant(columns.leaf(i).fieldId()) && sources.get(i) instanceof Binding.Stored from) {
        ColumnMetaData meta = group.columns.get(from.column()).meta_data;
        extents.add(extent(meta));
        bytes += meta.total_uncompressed_size;
      }
    }
    rowsPerBatch = Math.max(1, BATCH_BYTES / Math.max(1, bytes / leftInGroup));
    Iterator<ChunkStream> chunks = ChunkStream.open(file, reads, extents).iterator();
    current = new ArrayList<>(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      current.add(column(i, group, chunks));
    }
  }

  private static ChunkStream.Extent extent(ColumnMetaData meta) {
    long start = meta.data_page_offset;
    if (meta.dictionary_page_offset > 0 && meta.dictionary_page_offset < start) {
      start = meta.dictionary_page_offset;
    }
    return new ChunkStream.Extent(start, start + meta.total_compressed_size);
  }

  private Column column(int index, RowGroup group, Iterator<ChunkStream> chunks) {
    Leaf leaf = columns.leaf(index);
    int id = leaf.fieldId();
    if (isConstant(id)) {
      return new ConstantColumn(leaf, constants.get(id));
    }
    Column column;
    if (sources.get(index) instanceof Binding.Stored stored) {
      ColumnMetaData meta = group.columns.get(stored.column()).meta_data;
      column = new StoredColumn(stored, meta, chunks.next(), reads.decompressor());
    } else {
      column = new ConstantColumn(leaf, columns.root(index).initialDefault());
    }
    if (isLineage(id) && constants.get(id) instanceof Long base) {
      return new InheritedColumn(leaf, column, base, id == ROW_ID ? 1 : 0);
    }
    return column;
  }
}
