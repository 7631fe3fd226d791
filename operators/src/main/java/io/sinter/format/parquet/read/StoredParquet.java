package io.sinter.format.parquet.read;

import io.sinter.Internal;
import io.sinter.format.column.LeafReader;
import io.sinter.format.column.StoredFile;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.iceberg.shaded.org.apache.parquet.format.RowGroup;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** A Parquet file, a row group at a time. */
@Internal
public final class StoredParquet extends StoredFile {
  private final ParquetFile file;
  private final Iterator<RowGroup> rowGroups;

  public StoredParquet(ParquetFile file) {
    this.file = file;
    this.rowGroups = file.rowGroups().iterator();
  }

  @Override
  public MessageType schema() {
    return file.schema();
  }

  @Override
  public @Nullable Part next(List<Integer> wanted) {
    if (!rowGroups.hasNext()) {
      return null;
    }
    RowGroup group = rowGroups.next();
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
