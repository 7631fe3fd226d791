package io.sinter.format.parquet.read;

import io.sinter.Internal;
import io.sinter.format.column.LeafReader;
import io.sinter.format.column.StoredFile;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.shaded.org.apache.parquet.format.KeyValue;
import org.apache.iceberg.shaded.org.apache.parquet.format.RowGroup;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** A Parquet file, a row group at a time. */
@Internal
public final class StoredParquet extends StoredFile {
  private final ParquetFile file;
  private final List<RowGroup> rowGroups;
  private BitSet skipped = new BitSet();
  private int next;
  private long skippedRows;

  public StoredParquet(ParquetFile file) {
    this.file = file;
    this.rowGroups = file.rowGroups();
  }

  @Override
  public MessageType schema() {
    return file.schema();
  }

  public Map<String, String> footerMetadata() {
    Map<String, String> metadata = new HashMap<>();
    Objects.requireNonNullElse(file.footer().key_value_metadata, List.<KeyValue>of())
        .forEach(each -> metadata.put(each.key, Objects.toString(each.value, "")));
    return metadata;
  }

  public int rowGroupCount() {
    return rowGroups.size();
  }

  /** Null if the footer has none that can be relied on. */
  public @Nullable ChunkBounds bounds(int rowGroup, int column) {
    return file.hasTypeOrder(column)
        ? ChunkBounds.of(
            file.leaf(column), file.metadata(rowGroups.get(rowGroup), column).statistics)
        : null;
  }

  /** Has {@link #next} pass over these row groups. */
  public void skip(BitSet rowGroupIndexes) {
    skipped = rowGroupIndexes;
  }

  /** How many rows {@link #next} has passed over so far. */
  public long skippedRows() {
    return skippedRows;
  }

  @Override
  public @Nullable Part next(List<Integer> wanted) {
    while (skipped.get(next)) {
      skippedRows += rowGroups.get(next++).num_rows;
    }
    if (next == rowGroups.size()) {
      return null;
    }
    RowGroup group = rowGroups.get(next++);
    List<ChunkPages> chunks = file.pages(group, wanted);
    List<LeafReader> columns = new ArrayList<>(wanted.size());
    long bytes = 0;
    for (int i = 0; i < wanted.size(); i++) {
      columns.add(new StoredColumn(file.leaf(wanted.get(i)), chunks.get(i), file.createdBy()));
      bytes += chunks.get(i).metadata().total_uncompressed_size;
    }
    return new Part(group.num_rows, bytes, columns);
  }

  /** Its streams are open only while a request lasts. */
  @Override
  public void close() {}
}
