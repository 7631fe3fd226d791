package io.sinter.format.parquet.read;

import io.sinter.Internal;
import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.fetch.ReadAhead;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.shaded.org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/** Opens Parquet files one after another, with what they can share. Not thread-safe. */
@Internal
public final class ParquetOpener implements AutoCloseable {
  private final ReadAhead reads;
  private final Decompressor decompressor = new Decompressor();
  private @Nullable ParquetSchema lastSchema;

  public ParquetOpener(ReadAhead reads) {
    this.reads = reads;
  }

  public ParquetFile open(FetchedFile file) throws IOException {
    return new ParquetFile(file, this);
  }

  public ReadAhead reads() {
    return reads;
  }

  /** Most files have the schema of the one before, which is then not parsed again. */
  ParquetSchema schema(List<SchemaElement> elements) throws IOException {
    if (lastSchema == null || !lastSchema.elements().equals(elements)) {
      lastSchema = ParquetSchema.of(elements);
    }
    return lastSchema;
  }

  Decompressor decompressor() {
    return decompressor;
  }

  /** Closes the reads too. */
  @Override
  public void close() {
    reads.close();
    decompressor.close();
  }
}
