package io.sinter.format.column;

import io.sinter.Internal;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** A file's own leaves, with the levels and types that it stores, whatever its format. */
@Internal
public abstract class StoredFile implements Closeable {
  /**
   * Consecutive rows.
   *
   * @param bytes about what the columns take once decoded
   * @param columns one for each that was asked for
   */
  public record Part(long rows, long bytes, List<LeafReader> columns) {}

  /** With the field ids that the file has. Other formats' types are given in Parquet's terms. */
  public abstract MessageType schema();

  /**
   * The next part, which has rows, or null at the end. Columns are numbered as in {@link
   * MessageType#getColumns}. They may be repeated, and except in Parquet are the same on every
   * call.
   */
  public abstract @Nullable Part next(List<Integer> columns) throws IOException;
}
