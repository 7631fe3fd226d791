package io.sinter.format.bind;

import io.sinter.Internal;
import io.sinter.error.UnsupportedFileException;
import io.sinter.format.column.Batches;
import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.LeafReader;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.column.StoredFile;
import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.parquet.read.ChunkBounds;
import io.sinter.format.parquet.read.StoredParquet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.apache.iceberg.types.Type.TypeID;
import org.jspecify.annotations.Nullable;

/** The wanted leaves of one file: each is converted from a stored column, or filled in. */
@Internal
public final class BoundBatches extends Batches {
  private static final int MIN_SLICE = 256;

  /** Keeps a batch of very wide rows from filling the heap. */
  private static final int BATCH_BYTES = 8 << 20;

  private static final int ROW_ID = MetadataColumns.ROW_ID.fieldId();
  private static final int LAST_UPDATED = MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId();

  private final ContentFile<?> entry;
  private final StoredFile file;
  private final SchemaLeaves columns;
  private final Map<Integer, ?> constants;
  private final List<LeafSource> sources;
  private final ColumnSlice slice;

  /** The leaves that are read. */
  private List<Integer> leaves;

  /** Null for rows without structs, lists and maps, and when only some leaves are read. */
  private @Nullable LevelCheck levels;

  private List<LeafReader> current = List.of();
  private boolean refusesAncientTimes;
  private long position;
  private long skippedRows;
  private long leftInPart;
  private long rowsPerBatch;

  /**
   * Reading fails unless every column holds exactly the rows that the manifest entry counts.
   *
   * @param constants by field id, the values that the manifest supplies: identity partitions, and
   *     for row lineage the first row id and the data sequence number
   */
  public BoundBatches(
      ContentFile<?> entry, StoredFile file, Binding binding, Map<Integer, ?> constants) {
    this.entry = entry;
    this.file = file;
    this.columns = binding.columns();
    this.constants = constants;
    this.sources = binding.sources(file.schema());
    this.slice =
        new ColumnSlice((int) Math.max(MIN_SLICE, Math.min(MAX_ROWS, entry.recordCount())));
    this.leaves = IntStream.range(0, columns.size()).boxed().toList();
    boolean flat = columns.schema().columns().stream().noneMatch(c -> c.type().isNestedType());
    this.levels = flat ? null : new LevelCheck(columns);
    for (int i = 0; i < columns.size(); i++) {
      if (sources.get(i) instanceof LeafSource.Lacking lacking) {
        checkFill(columns.leaf(i), lacking);
      }
    }
  }

  private void checkFill(Leaf leaf, LeafSource.Lacking lacking) {
    if (entry.content() == FileContent.EQUALITY_DELETES) {
      throw new UnsupportedFileException(
          "it lacks its key column " + lacking.name(), UnsupportedFileException.REWRITE_ELSEWHERE);
    }
    boolean filled = fill(leaf, lacking) != null;
    if (filled ? lacking.field().fieldId() != leaf.fieldId() : lacking.field().isRequired()) {
      throw new UnsupportedFileException(
          "it lacks column %s, which %s"
              .formatted(
                  lacking.name(), filled ? "holds its partition value" : "the table requires"),
          filled ? UnsupportedFileException.REWRITE_ELSEWHERE : "Make the column optional");
    }
  }

  /** The partition value stands in only here, for a column that the file lacks. */
  private @Nullable Object fill(Leaf leaf, LeafSource.Lacking lacking) {
    int id = leaf.fieldId();
    if (id != ROW_ID && id != LAST_UPDATED && constants.containsKey(id)) {
      return constants.get(id);
    }
    return lacking.field().fieldId() == id ? lacking.field().initialDefault() : null;
  }

  /** For a file in {@link SparkCalendar Spark's hybrid calendar}. */
  public void refuseAncientTimes() {
    refusesAncientTimes = true;
  }

  /** Instead of reading the rows: reads only the leaves in which a value or a null may not fit. */
  public void check() {
    leaves = leaves.stream().filter(leaf -> mayRefuse(sources.get(leaf))).toList();
    levels = null;
    if (!leaves.isEmpty()) {
      drain(leaves.size());
    }
  }

  private static boolean mayRefuse(LeafSource source) {
    return source.levels().mayRefuse()
        || (source instanceof LeafSource.Stored stored
            && stored.conversion() != null
            && stored.conversion().mayRefuse());
  }

  /**
   * Before reading: leaves out the row groups that the filter excludes.
   *
   * @param allOrNone whether to read every row group, unless all are excluded
   * @return whether no row is left to read
   */
  public boolean prune(RowGroupFilter filter, boolean allOrNone) {
    if (!(file instanceof StoredParquet parquet)) {
      return false;
    }
    BitSet excluded = new BitSet();
    try {
      for (int group = 0; group < parquet.rowGroupCount(); group++) {
        for (int leaf = 0; leaf < columns.size() && !excluded.get(group); leaf++) {
          ChunkBounds bounds = bounds(parquet, group, leaf);
          excluded.set(group, bounds != null && filter.excludes(leaf, bounds));
        }
      }
    } catch (RuntimeException e) {
      throw FetchedFile.unreadable(entry.location(), e);
    }
    boolean all = excluded.cardinality() == parquet.rowGroupCount();
    if (all || !allOrNone) {
      parquet.skip(excluded);
    }
    return all;
  }

  /** Bounds say nothing of a leaf that is filled or converted. Writers order UUIDs in two ways. */
  private @Nullable ChunkBounds bounds(StoredParquet parquet, int group, int leaf) {
    return sources.get(leaf) instanceof LeafSource.Stored stored
            && stored.conversion() == null
            && columns.schema().findType(columns.leaf(leaf).fieldId()).typeId() != TypeID.UUID
        ? parquet.bounds(group, stored.from().column())
        : null;
  }

  /** How many rows before the current batch were left out. */
  public int skippedRows() {
    return (int) skippedRows;
  }

  @Override
  public int next(int maxRows) {
    try {
      return leftInPart == 0 && !nextPart() ? 0 : begin(maxRows);
    } catch (IOException | RuntimeException e) {
      throw FetchedFile.unreadable(entry.location(), e);
    }
  }

  private int begin(int maxRows) {
    int count = (int) Math.min(Math.min(maxRows, rowsPerBatch), leftInPart);
    for (LeafReader column : current) {
      column.begin(position, count);
    }
    position += count;
    leftInPart -= count;
    return count;
  }

  @Override
  public @Nullable ColumnSlice read(int leaf) {
    try {
      boolean filled = current.get(leaf).fill(slice);
      if (refusesAncientTimes && filled) {
        SparkCalendar.check(columns, leaves.get(leaf), slice);
      }
      if (levels != null && filled) {
        levels.add(leaf, slice);
      } else if (levels != null) {
        levels.end(leaf);
      }
      return filled ? slice : null;
    } catch (IOException | RuntimeException e) {
      throw FetchedFile.unreadable(entry.location(), e);
    }
  }

  private boolean nextPart() throws IOException {
    for (LeafReader column : current) {
      if (!column.isExhausted()) {
        throw new ParquetDecodingException("a column holds more rows than its row group");
      }
    }
    current = new ArrayList<>(leaves.size());
    StoredFile.Part part =
        file.next(
            leaves.stream()
                .map(leaf -> sources.get(leaf).from())
                .filter(Objects::nonNull)
                .map(StoredField.StoredLeaf::column)
                .toList());
    if (file instanceof StoredParquet parquet) {
      position += parquet.skippedRows() - skippedRows;
      skippedRows = parquet.skippedRows();
    }
    long left = entry.recordCount() - position;
    if (part == null ? left != 0 : part.rows() > left) {
      throw FetchedFile.miscounted(entry, part == null ? String.valueOf(position) : "more");
    } else if (part == null) {
      return false;
    }
    leftInPart = part.rows();
    rowsPerBatch = Math.max(1, BATCH_BYTES / Math.max(1, part.bytes() / part.rows()));
    Iterator<LeafReader> stored = part.columns().iterator();
    for (int leaf : leaves) {
      current.add(withLineage(columns.leaf(leaf), column(leaf, stored)));
    }
    return true;
  }

  private LeafReader column(int index, Iterator<LeafReader> stored) {
    Leaf leaf = columns.leaf(index);
    LeafSource source = sources.get(index);
    if (source instanceof LeafSource.Lacking lacking) {
      Object fill = fill(leaf, lacking);
      return lacking.from() == null
          ? new ConstantColumn(leaf, fill, lacking.levels().top())
          : new FilledColumn(leaf, lacking, fill, stored.next(), lacking.from().leaf());
    }
    return new ConvertedColumn(leaf, (LeafSource.Stored) source, stored.next());
  }

  private LeafReader withLineage(Leaf leaf, LeafReader column) {
    int id = leaf.fieldId();
    return (id == ROW_ID || id == LAST_UPDATED) && constants.get(id) instanceof Long base
        ? new LineageColumn(leaf, column, base, id == ROW_ID ? 1 : 0)
        : column;
  }
}
