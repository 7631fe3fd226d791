package io.sinter.parquet;

import io.sinter.Internal;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.orc.ORC;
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
  record Part(long rows, long bytes, List<Column> columns) {}

  StoredFile() {}

  public static StoredFile open(FileFormat format, Fetched file, ReadAhead reads)
      throws IOException {
    return switch (format) {
      case PARQUET -> new StoredParquet(new ParquetFile(file, reads));
      case AVRO -> {
        InputStream in = file.input().newStream();
        yield Fetched.orClose(in, () -> new StoredAvro(in));
      }
      case ORC -> {
        OrcBatches batches = new OrcBatches(file.input());
        yield Fetched.orClose(batches, () -> new StoredOrc(batches));
      }
      default -> throw new IllegalArgumentException("Format " + format + " has no rows");
    };
  }

  /** With the field ids that the file has. Other formats' types are given in Parquet's terms. */
  abstract MessageType schema();

  /**
   * The next part, which has rows, or null at the end. Columns are numbered as in {@link
   * MessageType#getColumns}. They are the same on every call, and may be repeated.
   */
  abstract @Nullable Part next(List<Integer> columns) throws IOException;
}
