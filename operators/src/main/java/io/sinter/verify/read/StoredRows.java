package io.sinter.verify.read;

import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.orc.OrcBatches;
import io.sinter.format.parquet.read.ParquetOpener;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** A file's own columns, whatever its format. */
interface StoredRows extends Closeable {
  /** Consecutive rows, with a reader for each column that was asked for. */
  record Part(long rows, List<EntryReader> readers) {}

  /** Why a file is read. */
  enum Role {
    /** Its statistics only vouch for its decoding. */
    INPUT,
    /** The same columns were vouched for in an earlier pass, and decode as they did then. */
    INPUT_AGAIN,
    /** Its statistics must be right. */
    OUTPUT
  }

  static StoredRows open(FileFormat format, FetchedFile file, ParquetOpener parquet, Role role)
      throws IOException {
    return switch (format) {
      case PARQUET -> new ParquetRows(parquet.open(file), role);
      case AVRO -> {
        InputStream in = file.input().newStream();
        yield FetchedFile.orClose(in, () -> new AvroRows(in, role == Role.OUTPUT));
      }
      case ORC -> {
        OrcBatches batches = new OrcBatches(file.input());
        yield FetchedFile.orClose(batches, () -> new OrcRows(batches, role == Role.OUTPUT));
      }
      default -> throw new IllegalArgumentException("Format " + format + " has no rows");
    };
  }

  /** With the field ids that the file has. Other formats' types are given in Parquet's terms. */
  MessageType schema();

  /**
   * The next part, which has rows, or null at the end. Columns are numbered as in {@link
   * MessageType#getColumns}. They are the same on every call, and may be repeated.
   */
  @Nullable Part next(List<Integer> columns) throws IOException;

  /** What a column of an output held, once the file has been read. */
  ColumnTally tally(int column);
}
