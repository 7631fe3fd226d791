package io.sinter.format.parquet.splice;

import io.sinter.Internal;
import io.sinter.format.bind.Binding;
import io.sinter.format.bind.BoundBatches;
import io.sinter.format.column.Batches;
import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.LeafReader;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.column.StoredFile;
import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.fetch.ReadAhead;
import io.sinter.format.metrics.ColumnSummary;
import io.sinter.format.parquet.read.ParquetFile;
import io.sinter.format.parquet.read.ParquetOpener;
import io.sinter.format.parquet.read.StoredParquet;
import io.sinter.format.parquet.write.ColumnarWriter;
import io.sinter.format.parquet.write.SplicedChunk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.shaded.org.apache.parquet.format.RowGroup;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** A Parquet file whose row groups are taken in order, each either as bytes or as rows. */
@Internal
public final class SpliceSource {
  /**
   * A row group that the rules admit.
   *
   * @param position that of its first row in the file
   */
  public record Admitted(long position, long rows, long bytes) {}

  private final DataFile entry;
  private final PartitionSpec spec;
  private final FetchedFile fetched;
  private final ParquetFile file;
  private final ReadAhead reads;
  private final SpliceRules rules;
  private final SchemaLeaves columns;
  private final Iterator<RowGroup> groups;
  private final StoredFile stored;

  SpliceSource(
      DataFile entry,
      PartitionSpec spec,
      FetchedFile fetched,
      ParquetOpener opener,
      SpliceRules rules)
      throws IOException {
    this.entry = entry;
    this.spec = spec;
    this.fetched = fetched;
    this.file = opener.open(fetched);
    this.reads = opener.reads();
    this.rules = rules;
    this.columns = rules.columns();
    this.groups = file.rowGroups().iterator();
    this.stored = new StoredParquet(file);
  }

  /** The row groups that could be spliced, if none of their rows is dead. It takes none. */
  public List<Admitted> survey() {
    List<Admitted> admitted = new ArrayList<>();
    long position = 0;
    try {
      if (!rules.admits(file)) {
        return List.of();
      }
      for (RowGroup each : file.rowGroups()) {
        StoredGroup group = new StoredGroup(fetched, each, columns);
        if (rules.admits(group)) {
          admitted.add(new Admitted(position, each.num_rows, group.bytes()));
        }
        position += each.num_rows;
      }
    } catch (ParquetDecodingException | IndexOutOfBoundsException damagedIndex) {
      // The pages may be sound, and then encoding them again mends the file.
      return List.of();
    } catch (IOException | RuntimeException e) {
      throw FetchedFile.unreadable(entry.location(), e);
    }
    return position == entry.recordCount() ? admitted : List.of();
  }

  /** Takes the next rows, which must end where a row group does, and be read to their end. */
  public Batches read(long rows) {
    List<RowGroup> taken = new ArrayList<>();
    for (long left = rows; left > 0; left -= taken.get(taken.size() - 1).num_rows) {
      taken.add(groups.next());
    }
    DataFile part = DataFiles.builder(spec).copy(entry).withRecordCount(rows).build();
    // The file stores every column, lineage included, so the manifest has nothing to supply.
    Binding binding = new Binding(columns, null, Binding.Omissions.ANY);
    return new BoundBatches(part, new NextGroups(taken.size()), binding, Map.of());
  }

  /** Takes the next row group, which the rules admitted, and appends it to a file. */
  public void spliceInto(ColumnarWriter writer) throws IOException {
    RowGroup next = groups.next();
    StoredGroup group = new StoredGroup(fetched, next, columns);
    List<SplicedChunk> chunks;
    try {
      chunks = group.chunks(rules::wantsBloomFilter);
      summarize(chunks, writer);
    } catch (IOException | RuntimeException e) {
      throw FetchedFile.unreadable(entry.location(), e);
    }
    BlockStream pages =
        new BlockStream(entry.location(), fetched, reads, group.start(), group.bytes());
    writer.splice(next.num_rows, chunks, pages.seekable());
  }

  /** Decodes only the leaves of which the manifest says more than a footer knows. */
  private void summarize(List<SplicedChunk> chunks, ColumnarWriter writer) throws IOException {
    List<Integer> decoded = new ArrayList<>();
    for (int leaf = 0; leaf < columns.size(); leaf++) {
      if (writer.summary(leaf).needsValues()) {
        decoded.add(leaf);
      } else {
        ColumnChunkMetaData chunk = chunks.get(leaf).metadata();
        writer.summary(leaf).addChunk(chunk.getValueCount(), chunk.getStatistics());
      }
    }
    StoredFile.Part part = Objects.requireNonNull(stored.next(decoded));
    ColumnSlice slice = new ColumnSlice(Batches.MAX_ROWS);
    for (int i = 0; i < decoded.size(); i++) {
      LeafReader reader = part.columns().get(i);
      ColumnSummary summary = writer.summary(decoded.get(i));
      reader.begin(0, (int) part.rows());
      while (reader.fill(slice)) {
        summary.addPage(slice.values, slice.ids, slice.present, slice.entries - slice.present);
      }
    }
  }

  /** Some row groups, as if they were a file. */
  private final class NextGroups extends StoredFile {
    private int left;

    NextGroups(int count) {
      this.left = count;
    }

    @Override
    public MessageType schema() {
      return stored.schema();
    }

    @Override
    public @Nullable Part next(List<Integer> wanted) throws IOException {
      return left-- > 0 ? stored.next(wanted) : null;
    }

    @Override
    public void close() {}
  }
}
