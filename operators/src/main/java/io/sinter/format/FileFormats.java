package io.sinter.format;

import io.sinter.Internal;
import io.sinter.format.avro.StoredAvro;
import io.sinter.format.column.BatchWriter;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.column.StoredFile;
import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.orc.OrcBatches;
import io.sinter.format.orc.StoredOrc;
import io.sinter.format.parquet.read.ParquetOpener;
import io.sinter.format.parquet.read.StoredParquet;
import io.sinter.format.parquet.write.ColumnarWriter;
import io.sinter.format.parquet.write.WriteSettings;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.io.OutputFile;

/** Picks the reader or the writer of a file format. */
@Internal
public final class FileFormats {
  private FileFormats() {}

  public static StoredFile read(FileFormat format, FetchedFile file, ParquetOpener parquet)
      throws IOException {
    return switch (format) {
      case PARQUET -> new StoredParquet(parquet.open(file));
      case AVRO -> {
        InputStream in = file.input().newStream();
        yield FetchedFile.orClose(in, () -> new StoredAvro(in));
      }
      case ORC -> {
        OrcBatches batches = new OrcBatches(file.input());
        yield FetchedFile.orClose(batches, () -> new StoredOrc(batches));
      }
      default -> throw new IllegalArgumentException("Format " + format + " has no rows");
    };
  }

  public static BatchWriter write(
      FileFormat format, OutputFile file, SchemaLeaves columns, Map<String, String> tableProperties)
      throws IOException {
    return format == FileFormat.PARQUET
        ? new ColumnarWriter(file, columns, WriteSettings.forData(tableProperties))
        : new RowWriter(format, file, columns, tableProperties);
  }
}
